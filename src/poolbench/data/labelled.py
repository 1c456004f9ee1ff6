"""Readers for users' own labelled sequences: tables, and FASTA files."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from poolbench.config.datasets import Bold, Fasta, Table
from poolbench.data.curate import curate
from poolbench.data.dataset import SPLITS
from poolbench.data.records import Records, split_columns
from poolbench.errors import InputError
from poolbench.text import MissingColumns, columns, fasta, plain

SEQUENCE_COLUMNS = ["sequence", "seq", "dna", "sequences", "dna_sequence", "nucleotide_sequence"]
SEQUENCE_COLUMNS += ["nuc", "nucleotides"]
LABEL_COLUMNS = ["label", "class", "labels", "target", "y", "category", "bound", "species"]
ID_COLUMNS = ["id", "name", "sequence_id", "seq_id", "accession"]

Row = dict[str, str | int]


def read_labelled_table(source: Table) -> Records:
    required = {
        "sequence": [source.sequence] if source.sequence else SEQUENCE_COLUMNS,
        "label": [source.label] if source.label else LABEL_COLUMNS,
    } | ({"id": [source.id]} if source.id else {})
    optional = {"id": ID_COLUMNS} | split_columns(source.split) | required
    tables = []
    for role in "path", *SPLITS:
        if path := getattr(source, role):
            try:
                rows = (row | {"line": n} for n, row in columns(path, required, optional))
                table = as_table(rows, path)
            except MissingColumns as error:
                keys = " and ".join(f"`{key}`" for key in error.keys)
                raise InputError(f"{error} Name yours with {keys} in the config.") from None
            tables.append(table.assign(role=role))
    return curate(_joined(tables), source, {}, source.classes)


def read_fasta(source: Fasta) -> Records:
    if source.path:
        table = as_table(_by_header(source.path, source), source.path)
        if not table["label"].any():
            raise InputError(
                f"label_pattern finds no label in any header of {source.path}, such as "
                f"{table['header'][0]!r:.120}."
            )
        return curate(table, source, {})
    tables = []
    for label, paths in source.classes.items():
        for path in paths:
            table = pd.DataFrame(fasta(path), columns=["header", "sequence"], dtype=object)
            ids = [record_id(header) for header in table["header"].tolist()]
            tables.append(as_table(table.assign(id=ids, label=label), path))
    named_by_user = source.model_copy(update={"uncertain_names": "keep"})
    return curate(_joined(tables), named_by_user, {}, list(source.classes))


def as_table(rows: Iterator[Row] | pd.DataFrame, path: Path) -> pd.DataFrame:
    """A file's rows, as `curate` takes them."""
    table = rows if isinstance(rows, pd.DataFrame) else _by_column(rows)
    if table.empty:
        raise InputError(f"{path} has no sequences. Check the path and the format.")
    return table.assign(
        sequence=["".join(text.split()) for text in table["sequence"].tolist()], file=path
    )


def _by_column(rows: Iterator[Row]) -> pd.DataFrame:
    """A list of rows would take several times the memory."""
    cells: dict[str, list] = {}
    for number, row in enumerate(rows):
        for name in row.keys() - cells.keys():
            cells[name] = [""] * number
        for name, column in cells.items():
            column.append(row.get(name, ""))
    return pd.DataFrame(cells, dtype=object)


def _joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    names = list(dict.fromkeys(name for table in tables for name in table))
    return pd.concat([t.reindex(columns=names, fill_value="") for t in tables], ignore_index=True)


def record_id(header: str) -> str:
    return "".join(header.split(maxsplit=1)[:1])


def _by_header(path: Path, source: Fasta) -> Iterator[Row]:
    pattern = re.compile(source.label_pattern or "")
    unnamed = sorted(set(range(1, pattern.groups + 1)) - set(pattern.groupindex.values()))
    label = pattern.groupindex.get("label", unnamed[0] if unnamed else min(pattern.groups, 1))
    for header, sequence in fasta(path):
        found = pattern.search(header.strip()) or pattern.search(f">{header}")
        yield from_header(header, sequence, found.groupdict("") if found else {}, source) | {
            "id": record_id(header),
            "label": (found and found[label]) or "",
        }


def from_header(header: str, sequence: str, fields: dict[str, str], source: Bold | Fasta) -> Row:
    """With those of the header's `fields` that the split needs."""
    row: Row = {"sequence": sequence, "header": header}
    by_name = {plain(name): value for name, value in fields.items()}
    for key, names in split_columns(source.split).items() if fields else ():
        if found := [name for name in map(plain, names) if name in by_name]:
            row[key] = by_name[found[0]]
    return row
