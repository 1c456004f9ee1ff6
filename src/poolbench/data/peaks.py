"""The `peaks` format: windows of a genome around summits, and negatives for them."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from poolbench.config.datasets import Peaks
from poolbench.data.bed import read_bed
from poolbench.data.chipseq import with_shuffles
from poolbench.data.genome import chromosomes
from poolbench.data.records import Records
from poolbench.data.relations import chromosome_name
from poolbench.data.sequences import BLANK, encode
from poolbench.errors import InputError
from poolbench.text import at_line

MOST_UNKNOWN = 0.1  # share of a window
_BLOCK = 2**22  # bases of a chromosome that are counted at a time


def read_peaks(source: Peaks) -> Records:
    assert source.path and source.genome
    files = {1: source.path} | ({0: source.negatives} if isinstance(source.negatives, Path) else {})
    beds = {label: read_bed(path) for label, path in files.items()}
    counts = {
        label: Counter(read=len(bed), centred_on_midpoint=int((~bed["has_summit"]).sum()))
        for label, bed in beds.items()
    }
    waiting = {label: dict(list(bed.groupby("chromosome"))) for label, bed in beds.items()}
    rows, names = [], []
    for name, sequence in chromosomes(source.genome):
        names.append(name)
        here = {label: found.pop(chromosome_name(name), None) for label, found in waiting.items()}
        if any(bed is not None for bed in here.values()):
            rows += _on_chromosome(source, name, sequence, here, files, counts)
        if not any(waiting.values()):
            break
    for label, absent in waiting.items():
        counts[label]["dropped_chromosome_not_in_genome"] = lost = sum(map(len, absent.values()))
        if lost > len(beds[label]) / 2:
            raise InputError(
                f"{source.genome} lacks the chromosomes of {lost:,} of the {len(beds[label]):,} "
                f"lines of {files[label]}, such as {next(iter(absent))}. It has "
                f"{', '.join(names[:3]) or 'none'}. Name the genome that they were called on."
            )
    return _records(source, rows, {label: (files[label], counts[label]) for label in files})


def _on_chromosome(
    source: Peaks,
    name: str,
    sequence: Any,
    beds: dict[int, pd.DataFrame | None],
    files: dict[int, Path],
    counts: dict[int, Counter],
) -> list[dict[str, Any]]:
    length, peaks, windows = source.length, beds[1], {}
    for label, bed in beds.items():
        if bed is None:
            continue
        if len(beyond := bed[bed["centre"] >= len(sequence)]):
            problem = (
                f"this lies past the end of {name} in {source.genome}. Is it another assembly?"
            )
            raise at_line(files[label], beyond["line"].iloc[0], problem)
        starts = np.unique(bed["centre"]) - length // 2
        counts[label]["dropped_repeated"] += len(bed) - len(starts)
        if label == 0 and peaks is not None:
            clear = _clear_of(peaks, starts, length)
            counts[label]["dropped_overlapping_a_peak"] += int(np.sum(~clear))
            starts = starts[clear]
        windows[label] = dict(_cut(name, sequence, starts, length))
        counts[label]["dropped_off_the_end_or_unknown"] += len(starts) - len(windows[label])
    if source.negatives == "genomic" and peaks is not None:
        rng = np.random.default_rng([source.split.seed, 1, *chromosome_name(name).encode()])
        wanted = list(map(_gc_count, windows[1].values()))
        starts = _gc_matched(name, sequence, peaks, wanted, length, rng)
        windows[0] = dict(_cut(name, sequence, starts, length))
        counts[1]["without_a_negative"] += len(wanted) - len(windows[0])
    return [
        {"chromosome": name, "start": start, "codes": codes, "label": label}
        for label, cut in windows.items()
        for start, codes in cut.items()
    ]


def _codes(name: str, sequence: Any, start: int, end: int) -> bytes:
    try:
        return encode(str(sequence[start:end]))
    except InputError as error:
        raise InputError(f"in the genome, counting from {name}:{start + 1}: {error}") from None


def _gc_count(codes: bytes) -> int:
    return codes.count(1) + codes.count(2)


def _cut(name: str, sequence: Any, starts: Any, length: int) -> Iterator[tuple[int, bytes]]:
    for start in map(int, starts):
        if 0 <= start <= len(sequence) - length:
            codes = _codes(name, sequence, start, start + length)
            if codes.count(BLANK) <= MOST_UNKNOWN * length:
                yield start, codes


def _clear_of(peaks: pd.DataFrame, starts: np.ndarray, length: int) -> np.ndarray:
    """Whether each window touches neither a peak nor the window around its summit."""
    first = peaks["centre"] - length // 2
    begins = np.sort(np.minimum(peaks["start"], first))
    ends = np.sort(np.maximum(peaks["end"], first + length))
    return np.searchsorted(begins, starts + length) == np.searchsorted(ends, starts, "right")


def _gc_matched(
    name: str,
    sequence: Any,
    peaks: pd.DataFrame,
    wanted: list[int],
    length: int,
    rng: np.random.Generator,
) -> list[int]:
    """For each count of G and C, the start of an unused tile of the chromosome that is nearest."""
    tiled, block = len(sequence) // length * length, _BLOCK // length * length
    strong, known = [np.zeros(0, int)], [np.zeros(0, bool)]
    for at in range(0, tiled, block):
        codes = _codes(name, sequence, at, min(at + block, tiled))
        tiles = np.frombuffer(codes, np.uint8).reshape(-1, length)
        strong.append(np.sum((tiles == 1) | (tiles == 2), axis=1))
        known.append(np.mean(tiles == BLANK, axis=1) <= MOST_UNKNOWN)
    starts = np.arange(0, tiled, length)
    usable = rng.permutation(np.flatnonzero(np.hstack(known) & _clear_of(peaks, starts, length)))
    by_count = pd.Series(starts[usable]).groupby(np.hstack(strong)[usable])
    pools = {count: pool.iloc[: len(wanted)].tolist() for count, pool in by_count}
    chosen = []
    for count in rng.permutation(wanted)[: len(usable)]:
        nearest = count if count in pools else min(pools, key=lambda other: abs(other - count))
        chosen.append(pools[nearest].pop())
        if not pools[nearest]:
            del pools[nearest]
    return chosen


def _records(source: Peaks, rows: list[dict], counts: dict[int, tuple[Path, Counter]]) -> Records:
    table = pd.DataFrame(rows, columns=["chromosome", "start", "codes", "label"])
    for label in [1] if source.negatives == "shuffles" else [1, 0]:
        if label not in table["label"].to_numpy():
            raise InputError(
                f"no window of {source.length} bases is left for the "
                f"{['negatives', 'peaks'][label]}: all are unknown, off the end or on a peak."
            )
    # In one order, whichever the files had.
    table["order"] = table["chromosome"].map(chromosome_name)
    table = table.sort_values(["order", "start", "label"], ignore_index=True)
    places = (table["start"] + 1).astype(str) + "-" + (table["start"] + source.length).astype(str)
    table = table[["codes", "label"]].assign(
        id=table["chromosome"] + ":" + places, family=table.index, held_out=False, shuffled=False
    )
    if source.negatives == "shuffles":
        table = with_shuffles(table, np.random.default_rng([source.split.seed, 1]))
        table["shuffled"] = table["label"] == 0
    gc = table["codes"].map(_gc_count) / source.length
    notes = {
        "files": {
            ["negatives", "peaks"][label]: {"path": str(path)} | dict(count)
            for label, (path, count) in counts.items()
        },
        "gc_content": {str(k): round(v, 3) for k, v in gc.groupby(table["label"]).mean().items()},
    }
    return Records(table, ["0", "1"], notes)
