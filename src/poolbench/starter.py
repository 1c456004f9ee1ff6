"""A first config for a user's own files."""

import re
from collections.abc import Callable, Sequence
from os.path import relpath
from pathlib import Path
from typing import Any

import yaml
from pydantic import TypeAdapter, ValidationError

from poolbench.config.datasets import Definition
from poolbench.config.load import invalid
from poolbench.data.labels import negative_first
from poolbench.data.prepare import prepare
from poolbench.errors import InputError
from poolbench.text import is_fasta

_ROLES = {
    "train": "train|training",
    "validation": "val|valid|validation|dev",
    "test": "test|testing",
}
_ENDINGS = r"(?i)(\.(gz|bz2|xz|zst|fa|fas|fna|fasta|txt|csv|tsv|xlsx))+$"
_HEADER = "# Every key is described in README.md, beside this file.\n\n"


def starter_config(
    folder: Path, files: Sequence[Path], columns: dict[str, str]
) -> tuple[bytes, dict[str, Any]]:
    """The config's text, and the data's audit: they are read now, so that a fault shows at once."""
    for path in files:
        if not path.is_file():
            raise InputError(f"there is no file {str(path)!r}.")
    audit = prepare(_checked(_definition(files, str) | columns)).audit
    definition = (
        _definition(files, lambda path: relpath(path.resolve(), folder.resolve())) | columns
    )
    experiment: dict[str, Any] = {"name": "pooling", "datasets": ["mine"]}
    experiment |= {"pooling": ["max", "average", "expectation"], "seeds": [1, 2, 3, 4, 5]}
    if audit["files"]["path"].get("aligned"):
        experiment |= {"model": "barcode_cnn", "balance": "class_weight"}
        experiment["baselines"] = ["nearest_neighbour"]
    else:
        experiment |= {"kernels": [64], "kernel_length": min(24, max(audit["length"]["min"], 8))}
        experiment["baselines"] = ["logistic"]
    if audit["length"]["min"] < 8:
        definition["min_length"] = 8
    config = {"datasets": {"mine": definition}, "experiments": [experiment]}
    text = yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None)
    return (_HEADER + text).encode(), audit


def _checked(definition: dict[str, Any]) -> Definition:
    try:
        return TypeAdapter(Definition).validate_python(definition)
    except ValidationError as error:
        raise invalid(error) from None


def _names(role: str, stem: str) -> bool:
    return bool(re.search(f"(?i)(?<![a-z])({_ROLES[role]})(?![a-z])", stem))


def _definition(files: Sequence[Path], spell: Callable[[Path], str]) -> dict[str, Any]:
    stems, fastas = [re.sub(_ENDINGS, "", path.name) for path in files], list(map(is_fasta, files))
    if all(fastas):
        if len(files) < 2 or len(set(stems)) < len(stems):
            raise InputError(
                "give a FASTA file for each class, named after it. For labels in the headers, run "
                "init without --data, and see `label_pattern` in config/README.md."
            )
        if any(_names(role, stem) for role in _ROLES for stem in stems):
            raise InputError(
                "each FASTA file becomes a class, but these are named like splits. Join them into "
                "a file for each class, or give ready-made splits as tables."
            )
        paths = dict(zip(stems, files, strict=True))
        # Of two, the last is the positive one, unless the names say otherwise.
        return {"format": "fasta", "classes": {n: spell(paths[n]) for n in negative_first(stems)}}
    if any(fastas):
        raise InputError("give either FASTA files or tables, not both.")
    if len(files) == 1:
        return {"format": "table", "path": spell(files[0])}
    roles = {
        role: spell(path)
        for role in _ROLES
        for path, stem in zip(files, stems, strict=True)
        if _names(role, stem)
    }
    if "train" not in roles or len(roles) != len(set(roles.values())) or len(roles) != len(files):
        raise InputError("several tables need train, and validation or test, in their names.")
    return {"format": "table"} | roles
