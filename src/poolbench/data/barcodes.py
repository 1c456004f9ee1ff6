"""Readers for BOLD's exports, and for FASTA files with the label in each header."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pandas as pd

from poolbench.config.datasets import Bold, Fasta
from poolbench.data.records import Records, split_columns
from poolbench.data.species import curate, drop
from poolbench.data.text import (
    EMPTY,
    LINES_ABOVE_A_HEADER,
    MissingColumns,
    columns,
    fasta,
    lines,
    plain,
)
from poolbench.errors import InputError

_REQUIRED = {
    "label": ["species", "species_name", "scientific_name", "name"],
    "sequence": [
        "sequence",
        "nuc",
        "nucleotides",
        "sequences",
        "nucleotide_sequence",
        "dna_sequence",
        "seq",
        "dna",
        "barcode",
    ],
}
_OPTIONAL = {
    "id": ["processid", "id"],
    "specimen": ["processid"],
    "marker": ["marker_code", "marker"],
    "genus": ["genus", "genus_name"],
}
_STABLE_COLUMNS = 76  # of a large v5 export
_HEADER_FIELDS = ["processid", "species", "marker", "accession"]

Row = dict[str, str]


def read_bold(source: Bold) -> Records:
    start = islice(lines(source.file), LINES_ABOVE_A_HEADER)
    is_fasta = any(line.lstrip().startswith(">") for _, line in start)
    table = _table(_bold_fasta(source) if is_fasta else _bold_table(source), source)
    notes: dict[str, Any] = {"path": str(source.file), "read": len(table)}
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
    inosine = str.maketrans("Ii", "NN")  # from primers, and an unknown base like any other
    table = table.assign(sequence=table["sequence"].str.translate(inosine), label=_species(table))
    return curate(table, source, notes)


def read_fasta(source: Fasta) -> Records:
    table = _table(_labelled_fasta(source), source)
    notes: dict[str, Any] = {"path": str(source.path), "read": len(table)}
    if not table["label"].any():
        raise InputError(
            f"label_pattern finds no label in any header of {source.path}, such as that of "
            f"{table['where'][0]}."
        )
    return curate(drop(table, table["sequence"] == "", notes, "no_sequence"), source, notes)


def _species(table: pd.DataFrame) -> pd.Series:
    """Among full names, one word is a genus or family. A column of epithets needs its genus."""
    names = table["label"]
    full = names.str.contains(r"[^\s_][\s_]+[^\s_]")
    if "genus" in table and 2 * full.sum() < (names != "").sum():
        return names.where(full | (names == ""), table["genus"] + " " + names)
    return names.where(full, "") if 4 * full.sum() >= (names != "").sum() else names


def _table(rows: Iterator[Row], source: Bold | Fasta) -> pd.DataFrame:
    table = pd.DataFrame(rows).fillna("")
    if table.empty:
        raise InputError(f"{source.file} has no sequences. Check the path and the format.")
    return table.assign(sequence=["".join(text.split()) for text in table["sequence"]])


def _bold_table(source: Bold) -> Iterator[Row]:
    optional = _OPTIONAL | split_columns(source.split)
    try:
        for number, row in columns(source.file, _REQUIRED, optional, _STABLE_COLUMNS):
            yield row | {"where": f"line {number}"}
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
        yield _from_header(header, sequence, fields, source) | {
            "id": fields["processid"],
            "specimen": fields["processid"],
            "label": fields["species"],
            "marker": fields.get("marker", ""),
        }


def _labelled_fasta(source: Fasta) -> Iterator[Row]:
    pattern = re.compile(source.label_pattern)
    unnamed = sorted(set(range(1, pattern.groups + 1)) - set(pattern.groupindex.values()))
    label = pattern.groupindex.get("label", unnamed[0] if unnamed else min(pattern.groups, 1))
    for header, sequence in fasta(source.path):
        found = pattern.search(header.strip()) or pattern.search(f">{header}")
        yield _from_header(header, sequence, found.groupdict("") if found else {}, source) | {
            "id": "".join(header.split()[:1]),
            "label": (found and found[label]) or "",
        }


def _from_header(header: str, sequence: str, fields: Row, source: Bold | Fasta) -> Row:
    by_name = {plain(name): value for name, value in fields.items()}
    return {"sequence": sequence, "where": f"record {header!r:.120}"} | {
        key: by_name[plain(name)]
        for key, names in split_columns(source.split).items()
        for name in names
        if plain(name) in by_name
    }
