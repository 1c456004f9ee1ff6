"""From named sequences to classes, with a count of all that is dropped or cut."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from poolbench.config.datasets import BARCODE_LENGTH, LabelledFile
from poolbench.data.frame import Framed, frame, known_bases, share_aligned, without_gaps
from poolbench.data.labels import as_spelt, in_order, key, one_spelling, unlabelled
from poolbench.data.losses import losses
from poolbench.data.records import Records, place
from poolbench.data.sequences import BLANK, either_strand, encode
from poolbench.errors import InputError
from poolbench.text import EMPTY

# All capitals count only before a full stop, so that a class named after the factor SP1 stays.
_QUALIFIER = "spp?|cf|aff|nr"
_UNCERTAIN = re.compile(
    rf"(?<![^\W_])(?i:{_QUALIFIER})\.|[ _](?:{_QUALIFIER}|Spp?|Cf)(?![^\W\d_])|^cf[ _]"
)
_NO_SEQUENCE = {
    "NaN",
    *(case(mark) for mark in EMPTY for case in (str.lower, str.title, str.upper)),
}
MOST_CLASSES = 10_000


def drop(table: pd.DataFrame, unwanted: pd.Series, notes: dict[str, Any], why: str) -> pd.DataFrame:
    notes[f"dropped_{why}"] = int(unwanted.sum())
    return table[~unwanted] if unwanted.any() else table


def curate(
    table: pd.DataFrame, source: LabelledFile, notes: dict[str, Any], wanted: Sequence[str] = ()
) -> Records:
    """`table` has `label`, `sequence`, `file`, a `line` or `header`, and perhaps `id`, `specimen`
    and the `role` of its file. `wanted` are the classes to keep, in order, if the config says.
    """
    files = ", ".join(map(str, source.files() + source.downloads()))
    notes = {"path": files, "read": len(table)} | notes
    roles = set(table["role"].unique()) if "role" in table else set()
    table = table.assign(id=_ids(table), label=one_spelling(table["label"]))
    if "dropped_no_sequence" not in notes:
        table = drop(table, table["sequence"].isin(_NO_SEQUENCE), notes, "no_sequence")
    table = _with_usable_labels(table, source, notes, wanted)
    table = table.assign(codes=_encoded(table))
    length, target = _length_and_target(table["sequence"].tolist(), source)
    if length:
        table = _framed(table, length, target)
    table = table.assign(known=[known_bases(codes) for codes in table["codes"].tolist()])
    table = drop(table, table["known"] == 0, notes, "no_known_base")
    if target and source.unaligned == "drop":
        table = drop(table, ~table["aligned"], notes, "not_aligned")
    table = _within_class_sizes(table, source, notes)

    present = set(table["label"].unique())
    if len(present) < 2:
        raise _too_few_classes(present, notes)
    if wanted and notes["small_classes"]:
        raise InputError(
            f"these classes are smaller than `min_class_size`: {notes['small_classes']}."
        )
    if "role" in table and (emptied := roles - set(table["role"].unique())):
        raise InputError(f"the {min(emptied)} file has no record with a sequence and a label.")
    classes = as_spelt(wanted, present) if wanted else in_order(present)
    notes |= _changes(table, length, target)
    carried = ["id", "codes", "specimen", "whole", "group", "chromosome", "file", "line"]
    role = table.get("role", "path")
    records = table.filter(carried).assign(
        label=pd.Index(classes).get_indexer(table["label"]),
        family=np.arange(len(table)),
        held_out=role == "test",
        validates=role == "validation",
        unaligned=table["sequence"].mask(table["aligned"], "") if target else table["sequence"],
    )
    if notes["gaps"]:
        records["unaligned"] = records["unaligned"].map(without_gaps)
        if not length:
            records["whole"] = _whole(table["sequence"])
    return Records(
        records.reset_index(drop=True), classes, {"files": {"path": notes}}, length, target
    )


def _ids(table: pd.DataFrame) -> list[str]:
    given = table["id"].tolist() if "id" in table else [""] * len(table)
    return [
        name or f"record_{row + 1}" for row, name in zip(table.index.tolist(), given, strict=True)
    ]


def _with_usable_labels(
    table: pd.DataFrame, source: LabelledFile, notes: dict[str, Any], wanted: Sequence[str]
) -> pd.DataFrame:
    def where(test: Callable[[str], Any]) -> pd.Series:
        return table["label"].isin(list(filter(test, table["label"].unique())))

    if wanted:
        kept = as_spelt(wanted, table["label"].unique())
        return drop(table, ~table["label"].isin(kept), notes, "in_other_classes")
    unnamed = unlabelled(table["label"]) | where(lambda label: key(label) == "unidentified")
    table = drop(table, unnamed, notes, "unnamed")
    if source.uncertain_names == "drop":
        unsure = where(_UNCERTAIN.search)
        notes["uncertain_names"] = sorted(set(table["label"][unsure]))
        table = drop(table, unsure, notes, "uncertain_name")
    return table


def _within_class_sizes(
    table: pd.DataFrame, source: LabelledFile, notes: dict[str, Any]
) -> pd.DataFrame:
    sizes = table["label"].value_counts().sort_index()
    small = sizes[sizes < source.min_class_size]
    if len(sizes) - len(small) > MOST_CLASSES:
        raise InputError(
            f"{notes['path']} has {len(sizes) - len(small):,} classes, and the limit is "
            f"{MOST_CLASSES:,}. Check which column is the label, or raise `min_class_size`."
        )
    if len(sizes) > 20 and sizes.index.str.fullmatch(r"[+-]?\d*[.,]\d+(e.*)?").mean() > 0.5:
        raise InputError(
            f"the labels of {notes['path']}, such as {sizes.index[-1]!r}, are measurements. "
            "poolbench compares classifiers: turn them into classes, such as low and high."
        )
    notes["small_classes"] = small.to_dict()
    table = drop(table, table["label"].isin(small.index), notes, "small_class")
    turn = pd.Series(0, table.index)
    if source.max_class_size:
        shuffled = table.sample(frac=1, random_state=np.random.default_rng([source.split.seed, 3]))
        turn = shuffled.groupby("label").cumcount().loc[table.index]
    return drop(table, turn >= (source.max_class_size or 1), notes, "over_max_class_size")


def _too_few_classes(classes: set[str], notes: dict[str, Any]) -> InputError:
    left = f"only the class {min(classes)!r}" if classes else "no class"
    return InputError(
        f"{notes['path']} leaves {left}, and two are needed. Of {notes['read']} records, these "
        f"were dropped: {losses(notes) or 'none'}. Check the labels and `min_class_size`."
    )


def _encoded(table: pd.DataFrame) -> list[bytes]:
    records: list[bytes] = []
    try:
        records.extend(map(encode, table["sequence"].tolist()))
    except InputError as error:
        raise InputError(f"{place(table.iloc[len(records)])}: {error}") from None
    return records


def _whole(texts: pd.Series) -> list[bytes]:
    return [either_strand(encode(without_gaps(text))) for text in texts]


def _length_and_target(texts: list[str], source: LabelledFile) -> tuple[int | None, str | None]:
    """A file that is mostly of another marker is not aligned at all, so that it has one frame."""
    if target := source.align_to:
        usual = BARCODE_LENGTH if target == "coi" else len(target)
        if share_aligned(texts, usual, target) > 0.5:
            return source.length or usual, target
    return source.length, None


def _framed(table: pd.DataFrame, length: int, target: str | None) -> pd.DataFrame:
    texts = table["sequence"]
    done = {text: frame(text, length, target) for text in set(texts)}
    framed = pd.DataFrame([done[text] for text in texts], texts.index, Framed._fields)
    return table.drop(columns="codes").join(framed).assign(whole=_whole(texts))


def _changes(table: pd.DataFrame, length: int | None, target: str | None) -> dict[str, int]:
    letters = "".join(table["sequence"].tolist())
    gaps, cut = len(letters) - len(without_gaps(letters)), table["bases_cut"].sum() if length else 0
    counts = {"gaps": gaps, "unknown_bases": len(letters) - table["known"].sum() - cut - gaps}
    if target:
        counts |= table[["aligned", "reversed", "gaps_closed"]].sum().to_dict()
        counts["not_aligned"] = len(table) - counts["aligned"]
    if length:
        counts["bases_cut"] = cut
        counts["records_cut"] = np.count_nonzero(table["bases_cut"])
        counts["records_padded"] = sum(
            len(c.strip(bytes([BLANK]))) < length for c in table["codes"]
        )
    return {name: int(count) for name, count in counts.items()}
