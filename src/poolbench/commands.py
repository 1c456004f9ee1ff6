"""What each subcommand of `poolbench` does with its arguments."""

import argparse
import shlex
import sys
import warnings
from contextlib import nullcontext
from pathlib import Path

from tabulate import tabulate

from poolbench import inventory, store
from poolbench.config.load import (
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
from poolbench.training import runtime


def start_project(arguments: argparse.Namespace) -> None:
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


def predict(arguments: argparse.Namespace) -> None:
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


def plan(arguments: argparse.Namespace) -> None:
    settings = project_settings(arguments.configfile)
    rows = [(each.name, *inventory.plan(settings, each)) for each in settings.experiments]
    headings = "experiment", "models", "to train", "jobs", "core-hours"
    print(tabulate(rows, headings, floatfmt=",.2f", intfmt=",", disable_numparse=[0]))
    print("\nHours are for training on CPUs, and can be out by a factor of three.")


def report(arguments: argparse.Namespace) -> None:
    from poolbench.report.partial import write_partial

    path, missing = write_partial(project_settings(arguments.configfile))
    print(*(f"{name}: {what}" for name, what in missing.items()), f"wrote {path}", sep="\n")


def verify(_: argparse.Namespace) -> None:
    if not store.ROOT.parent.is_dir():
        raise InputError(
            f"there is no folder {store.ROOT.parent}. Run this in the project's folder."
        )
    for path, problem in (problems := inventory.verify()).items():
        print(f"{path}: {problem}")
    if problems:
        sys.exit("poolbench: damage found. The next run trains again what it needs.")
    print(f"All {len(inventory.stored_cells()):,} models are whole.")


def prune(arguments: argparse.Namespace) -> None:
    folders = inventory.unused([*map(project_settings, [None, *arguments.configfile])])
    size = sum(path.stat().st_size for folder in folders for path in folder.iterdir())
    summary = f"{len(folders):,} models ({size / 1e6:,.1f} MB)"
    if arguments.delete:
        inventory.remove(folders)
        print(f"Removed {summary}.")
    else:
        print(*folders, f"{summary} are unused. Add --delete to remove them.", sep="\n")


def list_methods(arguments: argparse.Namespace) -> None:
    print(*catalogue(methods(arguments.plugins or configured_plugins())), sep="\n")


def encode_names(arguments: argparse.Namespace) -> None:
    from poolbench.downloads.encode import list_names

    address = arguments.mirror or getattr(configured_mirrors(), arguments.source)
    names = list_names(arguments.source, address)
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    arguments.output.write_text("\n".join(names) + "\n")
    print(f"wrote {len(names)} names to {arguments.output}")


def check(arguments: argparse.Namespace) -> None:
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
