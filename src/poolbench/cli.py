"""The `poolbench` command."""

import argparse
import os
import shlex
import sys
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from tabulate import tabulate

from poolbench import __version__, inventory
from poolbench.config.datasets import ENCODE_FILES, ENCODE_FOLDER
from poolbench.config.load import (
    CONFIG_FILE,
    configured_mirrors,
    configured_plugins,
    project_settings,
)
from poolbench.errors import InputError, unknown
from poolbench.files import whole_or_nothing, write_table
from poolbench.pooling.registry import methods
from poolbench.project import init
from poolbench.terminal.catalogue import catalogue
from poolbench.terminal.notices import of_dataset
from poolbench.training import runtime, store


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="poolbench", description="Find out which CNN pooling method is best on your DNA data."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("init", help="start a project: a Snakefile, config and profiles")
    command.add_argument("folder", type=Path, metavar="DIR")
    command.add_argument(
        "--data", nargs="+", type=Path, metavar="FILE", help="tables, or a FASTA file per class"
    )
    for column in "sequence", "label":
        command.add_argument(f"--{column}", metavar="COLUMN", help=f"a table's {column}s")
    command.set_defaults(run=_init)

    command = commands.add_parser("predict", help="score new records with a stored model")
    command.add_argument("model", type=Path, metavar="MODEL", help="a model_path of runs.tsv")
    command.add_argument("input", type=Path, metavar="INPUT", help="FASTA, a table or genotypes")
    command.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: print")
    for column in "sequence", "id":
        command.add_argument(f"--{column}", metavar="COLUMN", help=f"a table's {column}s")
    command.add_argument("--plugin", action="append", default=[], metavar="FILE")
    command.add_argument("--cores", type=int, default=min(os.cpu_count() or 1, 4), metavar="N")
    command.set_defaults(run=_predict)

    for name, run, summary in [
        ("plan", _plan, "count the models to train, and guess their cost"),
        ("report", _report, "report what has finished so far"),
    ]:
        command = commands.add_parser(name, help=summary)
        command.add_argument("--configfile", type=Path, metavar="FILE", help="as for snakemake")
        command.set_defaults(run=run)

    command = commands.add_parser("verify", help="find damaged models, for the next run to retrain")
    command.set_defaults(run=_verify)

    command = commands.add_parser("prune", help="list the models that no config uses")
    command.add_argument(
        "--configfile",
        action="extend",
        nargs="+",
        default=[],
        type=Path,
        metavar="FILE",
        help="other configs whose models to keep",
    )
    command.add_argument("--delete", action="store_true", help="remove them")
    command.set_defaults(run=_prune)

    command = commands.add_parser("list", help="show pooling methods, models and presets")
    command.add_argument(
        "plugins",
        nargs="*",
        type=Path,
        metavar="FILE",
        help=f"plug-ins; default: those of {CONFIG_FILE}",
    )
    command.set_defaults(run=_list)

    command = commands.add_parser("check", help="test pooling methods against the contract")
    command.add_argument(
        "methods",
        nargs="*",
        metavar="FILE",
        help="a plug-in, or a method's name; default: all",
    )
    command.set_defaults(run=_check)

    command = commands.add_parser("encode-names", help="list ENCODE's ChIP-seq sets in a file")
    command.add_argument("source", choices=list(ENCODE_FILES), help="whose listing to read")
    command.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path(ENCODE_FOLDER, "names.txt"),
        metavar="FILE",
        help="default: %(default)s",
    )
    command.add_argument("--mirror", metavar="URL", help=f"default: that of {CONFIG_FILE}")
    command.set_defaults(run=_encode_names)

    arguments = parser.parse_args(argv)
    try:
        arguments.run(arguments)
    except (InputError, OSError) as error:
        sys.exit(f"poolbench: {error}")


def _init(arguments: argparse.Namespace) -> None:
    config = None
    if arguments.data:
        from poolbench.starter import starter_config

        columns = {key: name for key in ("sequence", "label") if (name := getattr(arguments, key))}
        config, audit = starter_config(arguments.folder, arguments.data, columns)
        print(
            f"Read {audit['records']:,} records in {len(audit['classes']):,} classes.",
            *of_dataset(audit),
        )
    for path in init(arguments.folder, config):
        print(f"wrote {path}")
    print(f"\nNext: cd {shlex.quote(str(arguments.folder))} && snakemake --cores all")


def _predict(arguments: argparse.Namespace) -> None:
    from poolbench.scoring.scores import scores

    warnings.formatwarning = lambda message, *_, **__: f"poolbench: {message}\n"
    if (output := arguments.output) and output.exists() and output.samefile(arguments.input):
        raise InputError("the output would replace the input. Name another file.")
    runtime.configure(threads=1)
    columns, threads = (arguments.sequence, arguments.id), max(arguments.cores, 1)
    blocks = scores(arguments.model, arguments.input, *columns, arguments.plugin, threads)
    with whole_or_nothing(output) if output else nullcontext(sys.stdout) as file:
        for number, block in enumerate(blocks):
            write_table(file, block, header=not number)


def _plan(arguments: argparse.Namespace) -> None:
    settings = project_settings(arguments.configfile)
    rows = [(each.name, *inventory.plan(settings, each)) for each in settings.experiments]
    headings = "experiment", "models", "to train", "jobs", "core-hours"
    print(tabulate(rows, headings, floatfmt=",.2f", intfmt=",", disable_numparse=[0]))
    print("\nHours are for training on CPUs, and can be out by a factor of three.")


def _report(arguments: argparse.Namespace) -> None:
    from poolbench.report.partial import write_partial

    path, missing = write_partial(project_settings(arguments.configfile))
    print(*(f"{name}: {what}" for name, what in missing.items()), f"wrote {path}", sep="\n")


def _verify(_: argparse.Namespace) -> None:
    if not store.ROOT.parent.is_dir():
        raise InputError(
            f"there is no folder {store.ROOT.parent}. Run this in the project's folder."
        )
    for path, problem in (problems := inventory.verify()).items():
        print(f"{path}: {problem}")
    if problems:
        sys.exit(f"poolbench: {len(problems):,} are damaged. The next run trains those it needs.")
    print(f"All {len(inventory.stored_cells()):,} models are whole.")


def _prune(arguments: argparse.Namespace) -> None:
    folders = inventory.unused([*map(project_settings, [None, *arguments.configfile])])
    size = sum(path.stat().st_size for folder in folders for path in folder.iterdir())
    summary = f"{len(folders):,} models ({size / 1e6:,.1f} MB)"
    if arguments.delete:
        inventory.remove(folders)
        print(f"Removed {summary}.")
    else:
        print(*folders, f"{summary} are unused. Add --delete to remove them.", sep="\n")


def _list(arguments: argparse.Namespace) -> None:
    print(*catalogue(methods(arguments.plugins or configured_plugins())), sep="\n")


def _encode_names(arguments: argparse.Namespace) -> None:
    from poolbench.data.encode import list_names

    address = arguments.mirror or getattr(configured_mirrors(), arguments.source)
    names = list_names(arguments.source, address)
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    arguments.output.write_text("\n".join(names) + "\n")
    print(f"wrote {len(names)} names to {arguments.output}")


def _check(arguments: argparse.Namespace) -> None:
    files = [text for text in arguments.methods if Path(text).suffix]
    known = methods(files or configured_plugins())
    names = [Path(text).stem.lower() for text in arguments.methods] or list(known)
    for name in names:
        if name not in known:
            raise unknown("pooling method", name, known)
    runtime.configure(threads=1)
    from poolbench.contract.subject import subjects
    from poolbench.contract.suite import run_suite

    failures = 0
    for subject, problems in run_suite([s for name in names for s in subjects(known[name])]):
        passed = [check for check, problem in problems.items() if not problem]
        print(f"{subject}: passed {', '.join(passed) or 'nothing'}", flush=True)
        for check, problem in problems.items():
            if problem:
                print(f"  FAILED {check}: {problem}")
                failures += 1
    if failures:
        sys.exit(f"poolbench: {failures} of the checks failed.")
