"""The `poolbench` command."""

import argparse
import shlex
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from poolbench.errors import InputError
from poolbench.project import init


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="poolbench", description="Find out which CNN pooling method is best on your DNA data."
    )
    parser.add_argument("--version", action="version", version=version("poolbench"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    command = commands.add_parser("init", help="start a project: a Snakefile, config and profiles")
    command.add_argument("folder", type=Path, metavar="DIR")
    command.set_defaults(run=_init)
    arguments = parser.parse_args(argv)
    try:
        arguments.run(arguments)
    except (InputError, OSError) as error:
        sys.exit(f"poolbench: {error}")


def _init(arguments: argparse.Namespace) -> None:
    for path in init(arguments.folder):
        print(f"wrote {path}")
    print(f"\nNext: cd {shlex.quote(str(arguments.folder))} && snakemake --cores all")
