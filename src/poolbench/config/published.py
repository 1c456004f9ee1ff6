"""A table of published AUCs, to show beside an experiment's own."""

import re
from collections.abc import Mapping, Sequence

from poolbench.config.datasets import Source
from poolbench.config.fields import File, Section
from poolbench.errors import InputError
from poolbench.text import EMPTY, at_line, columns

_NAME_COLUMNS = ["dataset", "name", "TF_CellLine_Antibody_Lab"]  # the last is DeepBind's


class PublishedTable(Section):
    path: File
    column: str = "auc"
    name_column: str | None = None


def published_aucs(
    tables: Sequence[PublishedTable], datasets: Mapping[str, Source]
) -> dict[str, float]:
    """A data set's row has its name, else the name that its training file came with."""
    found: dict[str, float] = {}
    for table in tables:
        rows = _read(table)
        matched = {
            name: rows[known[0]]
            for name, source in datasets.items()
            if (known := [n for n in map(str.casefold, [name, *source.aliases()]) if n in rows])
        }
        found = matched | found
    if tables and not found:
        raise InputError(f"{tables[0].path} has an AUC for none of the experiment's data sets.")
    return found


def _read(table: PublishedTable) -> dict[str, float]:
    if not table.path.is_file():
        raise InputError(f"there is no file {str(table.path)!r}.")
    names = [table.name_column] if table.name_column else _NAME_COLUMNS
    aucs: dict[str, float] = {}
    for number, row in columns(table.path, {"name": names, "auc": [table.column]}, {}):
        text = row["auc"].replace(",", ".").lower()
        if text in [*EMPTY, "-"]:
            continue
        if not re.fullmatch(r"\d*\.?\d+(e[+-]?\d+)?", text) or float(text) > 1:
            raise at_line(table.path, number, f"{row['auc']!r} is not an AUC between 0 and 1.")
        if aucs.setdefault(row["name"].casefold(), float(text)) != float(text):
            raise at_line(table.path, number, f"{row['name']!r} has another AUC further up.")
    return aucs
