"""Turns a model's kernels into motifs, as DeepBind does (Alipanahi et al. 2015)."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from poolbench.data.dataset import TEST, Dataset
from poolbench.data.matrices import bits, from_counts
from poolbench.data.sequences import BLANK
from poolbench.training import scan

MOST_RECORDS, MOST_BASES = 5000, 5_000_000
FEWEST_SITES = 10  # a handful would make a sharp logo of noise
PSEUDOCOUNT = 1e-4
_AT_A_TIME = 2**21  # positions, or scores


class Learned(NamedTuple):
    kernel: int  # counted from 1
    label: str  # the class that it scores highest
    auc: float  # of its best score in each record, for that class against the rest
    sites: int
    motif: np.ndarray


def sample_rows(data: Dataset) -> np.ndarray:
    """The records that motifs are made from: never test records, and not more than they need."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(data.splits != TEST))[:MOST_RECORDS]
    before = np.cumsum(data.sequences.lengths[rows]) - data.sequences.lengths[rows]
    rows = rows[before < MOST_BASES]
    return rows[np.argsort(data.sequences.lengths[rows], kind="stable")]


def learned_motifs(
    data: Dataset,
    rows: np.ndarray,
    kernel: np.ndarray,
    bias: np.ndarray,
    strands: int,
    floor: float,
) -> list[Learned]:
    """The kernels that give a motif, best first. A score up to `floor` is no site."""
    labels, found = data.labels[rows], []
    step = max(_AT_A_TIME // len(rows), 1)
    for first in range(0, len(bias), step):
        some = slice(first, first + step)
        scores, sites = _best_sites(data, rows, kernel[:, :, some].copy(), bias[some], strands)
        aucs = _aucs(scores, labels, len(data.classes))
        for k, label in enumerate(aucs.argmax(axis=0)):
            kept = sites[(labels == label) & (scores[:, k] > floor), k]
            motif = _trimmed(_matrix(kept))
            if len(motif) and len(kept) >= FEWEST_SITES:
                auc = float(aucs[label, k])
                found.append(Learned(first + k + 1, data.classes[label], auc, len(kept), motif))
    return sorted(found, key=lambda learned: -learned.auc)


def _best_sites(
    data: Dataset, rows: np.ndarray, kernel: np.ndarray, bias: np.ndarray, strands: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each kernel's best score in each record, and the bases under it: (records, kernels, ...)."""
    width, filters, scores, sites = len(kernel), len(bias), [], []
    weights = np.vstack([*kernel, bias])
    positions = len(rows) * data.sequences.lengths[rows].max()
    for part in np.array_split(rows, min(positions // _AT_A_TIME + 1, len(rows))):
        starts, lengths = data.sequences.offsets[part], data.sequences.lengths[part]
        longest = int(lengths.max())
        padding = (width - 1) // 2, longest + width + 1
        bases = scan.gather(data.sequences.bases, starts, lengths, *padding, strands)
        whole = scan.Windows(longest, 1)
        best, where = scan.window_max(bases, lengths.repeat(strands), weights, whole)
        best = best.reshape(len(part), strands, filters)
        row = strands * np.arange(len(part))[:, None] + best.argmax(axis=1)
        position = where.reshape(len(bases), -1)[row, np.arange(filters)].astype(int)
        scores.append(best.max(axis=1))
        sites.append(np.lib.stride_tricks.sliding_window_view(bases, width, axis=1)[row, position])
    return np.concatenate(scores), np.concatenate(sites)


def _aucs(scores: np.ndarray, labels: np.ndarray, classes: int) -> np.ndarray:
    """(classes, kernels), from rank sums. Of two classes only the positive one has motifs."""
    sums, sizes = np.zeros((classes, scores.shape[1])), np.bincount(labels, minlength=classes)
    np.add.at(sums, labels, pd.DataFrame(scores).rank().to_numpy())
    sizes = sizes[:, None]
    aucs = (sums - sizes * (sizes + 1) / 2) / np.maximum(sizes * (len(labels) - sizes), 1)
    if classes == 2:
        aucs[0] = -1
    return aucs


def _matrix(sites: np.ndarray) -> np.ndarray:
    """A blank, such as the padding that a kernel overhangs, counts a quarter for each base."""
    counts = np.array([np.bincount(column, minlength=BLANK + 1) for column in sites.T])
    return from_counts(counts[:, :BLANK] + counts[:, BLANK:] / 4 + PSEUDOCOUNT)


def _trimmed(motif: np.ndarray) -> np.ndarray:
    information = bits(motif)
    kept = np.flatnonzero(information >= max(0.1, information.max() / 10))
    return motif[kept[0] : kept[-1] + 1] if len(kept) else motif[:0]
