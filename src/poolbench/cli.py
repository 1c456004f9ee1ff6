"""The `poolbench` command."""

import argparse
import shlex
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from poolbench.config.datasets import ENCODE_FILES, ENCODE_FOLDER
from poolbench.config.load import CONFIG_FILE, configured_mirrors, configured_plugins
from poolbench.errors import InputError, unknown
from poolbench.pooling.registry import methods
from poolbench.project import init
from poolbench.terminal.catalogue import catalogue
from poolbench.training import runtime


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="poolbench", description="Find out which CNN pooling method is best on your DNA data."
    )
    parser.add_argument("--version", action="version", version=version("poolbench"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("init", help="start a project: a Snakefile, config and profiles")
    command.add_argument("folder", type=Path, metavar="DIR")
    command.set_defaults(run=_init)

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
    for path in init(arguments.folder):
        print(f"wrote {path}")
    print(f"\nNext: cd {shlex.quote(str(arguments.folder))} && snakemake --cores all")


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
