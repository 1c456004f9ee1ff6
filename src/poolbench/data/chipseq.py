"""Readers for the ChIP-seq files of Zeng et al. 2016 and of DeepBind (Alipanahi et al. 2015)."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from poolbench.config.datasets import Split, TrainAndTestFiles
from poolbench.data.records import Records, split_columns
from poolbench.data.sequences import BLANK, encode
from poolbench.errors import InputError
from poolbench.text import at_line, columns, lines, words

Row = tuple[int, dict[str, str]]  # a line's number, and its sequence, label and other columns

_LABELS = {"0": 0, "false": 0, "no": 0, "1": 1, "true": 1, "yes": 1}


def read_chipseq(source: TrainAndTestFiles) -> Records:
    assert source.train and source.test
    rng = np.random.default_rng([source.split.seed, 1])
    tables, notes = [], {}
    for role, path in ("train", source.train), ("test", source.test):
        rows = _zeng(path) if source.format == "zeng" else _deepbind(path, source.split)
        table, counts = _read(path, rows)
        table = table.assign(
            held_out=role == "test", origin=role + table.index.astype(str), file=path
        )
        if source.format == "deepbind" and table["label"].all():
            counts["shuffles_added"] = len(table)
            table = with_shuffles(table, rng)
        if table["label"].nunique() < 2:
            raise InputError(f"{path} has only the label {table['label'][0]}; it needs 0 and 1.")
        tables.append(table)
        notes[role] = {"path": str(path)} | counts
    table = pd.concat(tables, ignore_index=True)
    # DeepBind's ids are serial numbers, which mean nothing outside their own file.
    scope = table["held_out"].astype(str) if source.format == "deepbind" else ""
    table["family"] = _families(scope + table["id"], table.pop("origin"))
    table["shuffled"] = table["id"].str.lower().str.endswith("_shuf") & (table["label"] == 0)
    return Records(table, ["0", "1"], {"files": notes})


def _zeng(path: Path) -> Iterator[Row]:
    started = False
    for number, line in lines(path):
        fields = words(line)
        # Lines above the first record are a title or a header.
        started |= fields[0].startswith(">") or any(
            re.fullmatch(r"(?i)[ACGTUN]{12,}", f) for f in fields
        )
        if started and len(fields) != 3:
            raise at_line(
                path, number, f"expected '>id SEQUENCE label', not {line.strip()[:60]!r}."
            )
        if started:
            yield (
                number,
                {"id": fields[0].removeprefix(">"), "codes": fields[1], "label": fields[2]},
            )


def _deepbind(path: Path, split: Split) -> Iterator[Row]:
    optional = {"id": ["EventID"]} | split_columns(split)
    return columns(path, {"codes": ["seq"], "label": ["Bound"]}, optional)


def _read(path: Path, rows: Iterator[Row]) -> tuple[pd.DataFrame, dict[str, int]]:
    kept = defaultdict(list)
    counts = Counter(read=0, dropped_no_known_base=0, unknown_bases=0)
    for number, row in rows:
        try:
            codes, value = encode(row["codes"]), _label(row["label"])
        except InputError as error:
            raise at_line(path, number, error) from None
        blanks = codes.count(BLANK)
        counts["read"] += 1
        if blanks == len(codes):
            counts["dropped_no_known_base"] += 1
        else:
            counts["unknown_bases"] += blanks
            name = row.get("id") or f"record_{counts['read']}"
            read = {"id": name, "codes": codes, "label": value, "line": number}
            for column, cell in (row | read).items():
                kept[column].append(cell)
    if not kept:
        raise InputError(f"{path} holds no sequences. Check the path and the format.")
    return pd.DataFrame(kept), dict(counts)


@cache
def _label(text: str) -> int:
    value = _LABELS.get(re.sub(r"([.,]0+)?(e\+0+)?$", "", text.lower()))
    if value is None:
        raise InputError(f"the label {text!r} should be 1 (bound) or 0 (not bound).")
    return value


def _families(ids: pd.Series, origins: pd.Series) -> np.ndarray:
    """`X_shuf` joins every `X` and `X_peak`, and a shuffle made here joins its origin."""
    ids = ids.str.lower()
    stems = ids.str.replace(r"_(peak|shuf)$", "", regex=True)
    made_here = origins.duplicated()
    paired_by_name = stems.isin(stems[ids.str.endswith("_shuf") & ~made_here])
    # The prefix keeps a record's name from ever equalling another's origin.
    return pd.factorize(("name " + stems).where(paired_by_name, origins))[0]


def with_shuffles(peaks: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """`peaks`, and then a shuffle of each as a negative."""
    from poolbench.data.shuffle import dinucleotide_shuffles  # Numba is slow to import

    shuffles = peaks.assign(
        id=peaks["id"].str.replace(r"(?i)_peak$", "", regex=True) + "_shuf",
        codes=dinucleotide_shuffles(peaks["codes"].tolist(), rng),
        label=0,
    )
    return pd.concat([peaks, shuffles], ignore_index=True)
