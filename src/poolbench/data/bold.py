"""Reads BOLD's exports."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from poolbench.config.datasets import Bold
from poolbench.data.curate import curate, drop
from poolbench.data.labelled import SEQUENCE_COLUMNS, Row, as_table, from_header
from poolbench.data.records import Records, split_columns
from poolbench.errors import InputError
from poolbench.text import (
    EMPTY,
    MissingColumns,
    columns,
    fasta,
    is_fasta,
    plain,
)

_REQUIRED = {
    "label": ["species", "species_name", "scientific_name", "name"],
    "sequence": ["sequence", "nuc", "nucleotides", *SEQUENCE_COLUMNS, "barcode"],
}
_OPTIONAL = {
    "id": ["processid", "id"],
    "specimen": ["processid"],
    "marker": ["marker_code", "marker"],
    "genus": ["genus", "genus_name"],
}
_STABLE_COLUMNS = 76  # of a large v5 export
_HEADER_FIELDS = ["processid", "species", "marker", "accession"]


def read_bold(source: Bold) -> Records:
    table = as_table(
        _bold_fasta(source) if is_fasta(source.file) else _bold_table(source), source.file
    )
    notes: dict[str, Any] = {"read": len(table)}
    for column in {"label", "sequence", "marker", "id"} & set(table):
        table[column] = table[column].mask(table[column].str.lower().isin(EMPTY), "")
    table = drop(table, table["sequence"] == "", notes, "no_sequence")
    if table.empty:
        raise _no_sequences(source)
    if source.marker and "marker" in table and table["marker"].any():
        wanted = table["marker"].map(plain) == plain(source.marker)
        if not wanted.any():
            found = ", ".join(filter(None, table["marker"].value_counts().index[:10]))
            raise InputError(
                f"{source.file} has no {source.marker} record. Set `marker` to one of: {found}."
            )
        table = drop(table, ~wanted & (table["marker"] != ""), notes, "other_marker")
        table = drop(table, table["marker"] == "", notes, "no_marker")
    return curate(table.assign(label=_species(table)), source, notes)


def _species(table: pd.DataFrame) -> pd.Series:
    """Among full names, one word is a genus or family. A column of epithets needs its genus."""
    names = table["label"]
    full = names.str.contains(r"[^\s_][\s_]+[^\s_]")
    if "genus" in table and 2 * full.sum() < (names != "").sum():
        return names.where(full | (names == ""), table["genus"] + " " + names)
    return names.where(full, "") if 4 * full.sum() >= (names != "").sum() else names


def _bold_table(source: Bold) -> Iterator[Row]:
    optional = _OPTIONAL | split_columns(source.split)
    try:
        for number, row in columns(source.file, _REQUIRED, optional, _STABLE_COLUMNS):
            yield row | {"line": number}
    except MissingColumns as error:
        raise (_no_sequences(source) if error.keys == ["sequence"] else error) from None


def _no_sequences(source: Bold) -> InputError:
    return InputError(
        f"{source.file} has no sequences: it needs a filled column named nuc, nucleotides or "
        "sequence. Rename yours, or export from BOLD with sequences, not specimens alone."
    )


def _bold_fasta(source: Bold) -> Iterator[Row]:
    for header, sequence in fasta(source.file):
        fields = dict(zip(_HEADER_FIELDS, map(str.strip, header.split("|")), strict=False))
        if "species" not in fields:
            raise InputError(
                f"{source.file}: the header {header!r:.80} is not BOLD's processid|species|marker. "
                "For other headers, use `format: fasta` with a label_pattern."
            )
        yield from_header(header, sequence, fields, source) | {
            "id": fields["processid"],
            "specimen": fields["processid"],
            "label": fields["species"],
            "marker": fields.get("marker", ""),
        }
