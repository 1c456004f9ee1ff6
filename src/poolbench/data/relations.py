"""The ways in which records are related, such that one would give away another's label."""

import numpy as np
import pandas as pd

from poolbench.data.copies import chains, copies, shifted_copies
from poolbench.data.records import CHROMOSOME_COLUMNS
from poolbench.data.sequences import either_strand
from poolbench.errors import InputError
from poolbench.text import EMPTY, plain


def relations(
    table: pd.DataFrame, group_by: str | None = None, framed: bool = False
) -> pd.DataFrame:
    """A column per way of being related, in which related records share a number."""
    ways = {
        "sequence": pd.factorize(table["codes"].map(either_strand))[0],
        "family": table["family"],
        "locus": _loci(table["id"]),
    }
    if "whole" in table:
        ways["whole"] = pd.factorize(table["whole"])[0]
    if framed:
        ways["copy"] = copies(table["codes"], table["label"])
    if "unaligned" in table:
        ways["shifted_copy"] = shifted_copies(table["unaligned"], table["label"])
    if "specimen" in table:
        ways["specimen"] = numbered(table["specimen"])
    if group_by:
        ways["group"] = numbered(_group(table, group_by))
    return pd.DataFrame(ways)


def groups(related: pd.DataFrame) -> np.ndarray:
    """Numbers the sets of records that any chain of relations connects."""
    rows, links = np.arange(len(related)), []
    for way in related:
        first = pd.Series(rows).groupby(related[way].to_numpy()).transform("first").to_numpy()
        later = first < rows  # False where a record has no value
        links.append([rows[later], first[later].astype(int)])
    left, right = np.hstack(links)
    return chains(left, right, len(rows))


def chromosomes(table: pd.DataFrame) -> pd.Series:
    """Each record's, from its column or else its id; empty where neither tells."""
    names = _places(table["id"])["chrom"].reindex(table.index)
    if "chromosome" in table:
        names = table["chromosome"].mask(table["chromosome"] == "").fillna(names)
    return names.fillna("").map(chromosome_name)


def chromosome_name(text: str) -> str:
    """`8`, `chr8` and `Chr8` are one chromosome, and so are `MT` and `chrM`."""
    bare = text.strip().lower().removeprefix("chr")
    return text.strip() and "chr" + ("m" if bare == "mt" else bare)


def _group(table: pd.DataFrame, column: str) -> pd.Series:
    if "group" in table:
        values = table["group"].fillna("")
    elif plain(column) in CHROMOSOME_COLUMNS:
        values = chromosomes(table)
    else:
        values = table["id"] if plain(column) == "id" else pd.Series("", table.index)
    if (values == "").all():
        raise InputError(
            f"split.group_by is {column!r}, but no record has a value for that. Name a column of "
            "the table, a named group of label_pattern, id, or chromosome."
        )
    return values


def numbered(values: pd.Series) -> np.ndarray:
    """Records with no value stand alone."""
    values = values.str.strip().str.casefold()
    numbers = pd.factorize(values.mask(values.isin(EMPTY)))[0]
    return np.where(numbers < 0, len(values) + np.arange(len(values)), numbers)


def _places(ids: pd.Series) -> pd.DataFrame:
    ids = ids[[":" in name for name in ids.tolist()]]  # far quicker than the pattern
    placed = ids.str.extract(r"^(?P<chrom>[^:]+):(?P<start>\d{1,15})-(?P<end>\d{1,15})").dropna()
    return placed.astype({"start": int, "end": int}).assign(chrom=placed["chrom"].str.lower())


def _loci(ids: pd.Series) -> np.ndarray:
    """Numbers the stretches of overlapping `chrom:start-end` ids; other ids stand alone."""
    loci, placed = np.arange(len(ids)), _places(ids).sort_values(["chrom", "start"])
    reached = placed.groupby("chrom")["end"].cummax().groupby(placed["chrom"]).shift()
    loci[placed.index] = len(ids) + np.cumsum(~(placed["start"] <= reached))
    return loci
