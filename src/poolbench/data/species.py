"""From named sequences to classes, with a count of all that is dropped or cut."""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from poolbench.config.datasets import BARCODE_LENGTH, Bold, Fasta
from poolbench.data.frame import Framed, frame, known_bases, share_aligned, without_gaps
from poolbench.data.records import Records
from poolbench.data.sequences import BLANK, either_strand, encode
from poolbench.errors import InputError

# All capitals count only before a full stop, so that a class named after the factor SP1 stays.
_QUALIFIER = "spp?|cf|aff|nr"
_UNCERTAIN = re.compile(
    rf"(?<![^\W_])(?i:{_QUALIFIER})\.|[ _](?:{_QUALIFIER}|Spp?|Cf)(?![^\W\d_])|^cf[ _]"
)
_NO_NAME = {"", "unidentified"}


def drop(table: pd.DataFrame, unwanted: pd.Series, notes: dict[str, Any], why: str) -> pd.DataFrame:
    notes[f"dropped_{why}"] = int(unwanted.sum())
    return table[~unwanted]


def curate(table: pd.DataFrame, source: Bold | Fasta, notes: dict[str, Any]) -> Records:
    """`table` has text columns: `label`, `sequence`, `where`, and perhaps `id` and `specimen`."""
    numbered = "record_" + (table.index.to_series() + 1).astype(str)
    ids = table["id"].mask(table["id"] == "", numbered) if "id" in table else numbered
    table = table.assign(id=ids, label=_one_spelling(table["label"]))
    table = drop(table, table["label"].str.casefold().isin(_NO_NAME), notes, "unnamed")
    if source.uncertain_names == "drop":
        unsure = table["label"].map(_UNCERTAIN.search).astype(bool)
        notes["uncertain_names"] = sorted(set(table["label"][unsure]))
        table = drop(table, unsure, notes, "uncertain_name")

    table = table.assign(whole=_whole(table, source))
    length, target = _length_and_target(table["sequence"].tolist(), source)
    table = table.join(_framed(table["sequence"], length, target))
    table = drop(table, table["codes"].map(known_bases) == 0, notes, "no_known_base")
    if target and source.unaligned == "drop":
        table = drop(table, ~table["aligned"], notes, "not_aligned")

    sizes = table["label"].value_counts().sort_index()
    small = sizes[sizes < source.min_class_size]
    table = drop(table, table["label"].isin(small.index), notes, "small_class")
    shuffled = table.sample(frac=1, random_state=np.random.default_rng([source.split.seed, 3]))
    turn = shuffled.groupby("label").cumcount().loc[table.index]
    table = drop(table, turn >= (source.max_class_size or np.inf), notes, "over_max_class_size")

    classes = sorted(set(table["label"]))
    if len(classes) < 2:
        losses = [
            f"{n} {key.removeprefix('dropped_')}"
            for key, n in notes.items()
            if key.startswith("dropped") and n
        ]
        raise InputError(
            f"{source.file} leaves {len(classes)} classes, and two are needed. Of "
            f"{notes['read']} records, these were dropped: {', '.join(losses) or 'none'}."
        )
    notes |= _changes(table, length, target) | {"small_classes": small.to_dict()}
    records = table.filter(["id", "codes", "specimen", "whole", "group", "chromosome"]).assign(
        label=pd.Categorical(table["label"], classes).codes.astype(int),
        family=np.arange(len(table)),
        held_out=False,
        unaligned=table["sequence"].map(without_gaps).mask(table["aligned"], ""),
    )
    return Records(
        records.reset_index(drop=True), classes, {"files": {"path": notes}}, length, target
    )


def _one_spelling(names: pd.Series) -> pd.Series:
    """Names that differ only in letter case, underscores or spacing take their commonest form."""
    spellings: dict[str, str] = {}
    chosen = {}
    for name in names.value_counts().sort_index().sort_values(ascending=False, kind="stable").index:
        tidy = " ".join(unicodedata.normalize("NFC", name).split())
        chosen[name] = spellings.setdefault(
            " ".join(tidy.replace("_", " ").casefold().split()), tidy
        )
    return names.map(chosen).astype(str)


def _whole(table: pd.DataFrame, source: Bold | Fasta) -> list[bytes]:
    keys = []
    for text, where in zip(table["sequence"], table["where"], strict=True):
        try:
            encode(text)
        except InputError as error:
            raise InputError(f"{source.file}, {where}: {error}") from None
        keys.append(either_strand(encode(without_gaps(text))))
    return keys


def _length_and_target(texts: list[str], source: Bold | Fasta) -> tuple[int | None, str | None]:
    """A file that is mostly of another marker is not aligned at all, so that it has one frame."""
    if target := source.align_to:
        usual = BARCODE_LENGTH if target == "coi" else len(target)
        if share_aligned(texts, usual, target) > 0.5:
            return source.length or usual, target
    return source.length, None


def _framed(texts: pd.Series, length: int | None, target: str | None) -> pd.DataFrame:
    done = {t: frame(t, length, target) if length else Framed(encode(t)) for t in set(texts)}
    return pd.DataFrame([done[text] for text in texts], texts.index, Framed._fields)


def _changes(table: pd.DataFrame, length: int | None, target: str | None) -> dict[str, int]:
    texts = table["sequence"]
    gaps = sum(len(text) - len(without_gaps(text)) for text in texts)
    whole = table["codes"].map(known_bases) + table["bases_cut"]
    counts = {"gaps": gaps, "unknown_bases": texts.str.len().sum() - whole.sum() - gaps}
    if target:
        counts |= table[["aligned", "reversed", "gaps_closed"]].sum().to_dict()
        counts["not_aligned"] = len(table) - counts["aligned"]
    if length:
        counts["bases_cut"] = table["bases_cut"].sum()
        counts["records_cut"] = np.count_nonzero(table["bases_cut"])
        counts["records_padded"] = sum(
            len(c.strip(bytes([BLANK]))) < length for c in table["codes"]
        )
    return {name: int(count) for name, count in counts.items()}
