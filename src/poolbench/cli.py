"""The arguments of the `poolbench` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from poolbench import __version__, commands
from poolbench.config.datasets import ENCODE_FILES, ENCODE_FOLDER
from poolbench.config.load import (
    CONFIG_FILE,
)
from poolbench.errors import InputError


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="poolbench", description="Find out which CNN pooling method is best on your DNA data."
    )
    parser.add_argument("--version", action="version", version=__version__)
    parsers = parser.add_subparsers(required=True, metavar="COMMAND")

    command = parsers.add_parser("init", help="start a project: a Snakefile, config and profiles")
    command.add_argument("folder", type=Path, metavar="DIR")
    command.add_argument(
        "--data", nargs="+", type=Path, metavar="FILE", help="tables, or a FASTA file per class"
    )
    for column in "sequence", "label":
        command.add_argument(f"--{column}", metavar="COLUMN", help=f"a table's {column}s")
    command.set_defaults(run=commands.start_project)

    command = parsers.add_parser("predict", help="score new records with a stored model")
    command.add_argument("model", type=Path, metavar="MODEL", help="a model_path of runs.tsv")
    command.add_argument("input", type=Path, metavar="INPUT", help="FASTA, a table or genotypes")
    command.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: print")
    for column in "sequence", "id":
        command.add_argument(f"--{column}", metavar="COLUMN", help=f"a table's {column}s")
    command.add_argument(
        "--plugin",
        action="append",
        default=[],
        metavar="FILE",
        help="the file of the model's method",
    )
    command.add_argument(
        "--cores",
        type=int,
        default=min(os.cpu_count() or 1, 4),
        metavar="N",
        help="default: up to 4",
    )
    command.set_defaults(run=commands.predict)

    for name, run, summary in [
        ("plan", commands.plan, "count the models to train, and guess their cost"),
        ("report", commands.report, "report what has finished so far"),
    ]:
        command = parsers.add_parser(name, help=summary)
        command.add_argument("--configfile", type=Path, metavar="FILE", help="as for snakemake")
        command.set_defaults(run=run)

    command = parsers.add_parser("verify", help="find damaged models, for the next run to retrain")
    command.set_defaults(run=commands.verify)

    command = parsers.add_parser("prune", help="list the models that no config uses")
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
    command.set_defaults(run=commands.prune)

    command = parsers.add_parser("list", help="show pooling methods, models and presets")
    command.add_argument(
        "plugins",
        nargs="*",
        type=Path,
        metavar="FILE",
        help=f"plug-ins; default: those of {CONFIG_FILE}",
    )
    command.set_defaults(run=commands.list_methods)

    command = parsers.add_parser("check", help="test pooling methods against the contract")
    command.add_argument(
        "methods",
        nargs="*",
        metavar="FILE",
        help="a plug-in, or a method's name; default: all",
    )
    command.set_defaults(run=commands.check)

    command = parsers.add_parser("encode-names", help="list ENCODE's ChIP-seq sets in a file")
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
    command.set_defaults(run=commands.encode_names)

    arguments = parser.parse_args(argv)
    try:
        arguments.run(arguments)
    except (InputError, OSError) as error:
        sys.exit(f"poolbench: {error}")
