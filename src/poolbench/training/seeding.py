"""Starts some kernels from the words that best tell the classes apart in the training records.

In long sequences, the gradient of a random kernel is mostly noise, and training can sit at chance
for dozens of epochs. A kernel that already matches part of a motif has no such wait.
"""

import numba
import numpy as np

from poolbench.data.dataset import TRAIN, Dataset
from poolbench.data.sequences import BLANK, ONE_HOT

WORD = 6
STRENGTH = 1.0  # a match's score above a mismatch's


def enriched_words(data: Dataset, length: int, both_strands: bool) -> np.ndarray:
    """(words, length) of bases, by their excess in any class over the rest, in standard errors."""
    words = np.indices([4] * length).reshape(length, -1).T
    counts = np.zeros((len(data.classes), len(words)))
    _count(data.sequences.bases, data.sequences.offsets, data.rows(TRAIN), data.labels, length, counts)
    if both_strands:
        mirrors = (3 - words[:, ::-1]) @ 4 ** np.arange(length)[::-1]
        first = np.arange(len(words)) <= mirrors
        words, counts = words[first], (counts + counts[:, mirrors])[:, first]
    share = counts.sum(axis=1, keepdims=True) / max(counts.sum(), 1)
    expected = share * counts.sum(axis=0)
    excess = (counts - expected) / np.sqrt(expected * (1 - share) + 1)
    scores = excess[1] if len(excess) == 2 else excess.max(axis=0)
    return words[np.argsort(-scores, kind="stable")]


def seeded(kernel: np.ndarray, words: np.ndarray) -> np.ndarray:
    """`kernel` with a word added to the middle of each of its first filters."""
    start, kernel = (len(kernel) - words.shape[1]) // 2, kernel.copy()
    pattern = STRENGTH * (ONE_HOT[words] - 0.25)
    kernel[start : start + words.shape[1], :, : len(words)] += pattern.transpose(1, 2, 0)
    return kernel


@numba.njit(cache=True)
def _count(
    bases: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    length: int,
    counts: np.ndarray,
) -> None:
    for row in rows:
        word = known = 0
        for base in bases[offsets[row] : offsets[row + 1]]:
            word = (4 * word + base % 4) % counts.shape[1]
            known = 0 if base == BLANK else known + 1
            counts[labels[row], word] += known >= length
