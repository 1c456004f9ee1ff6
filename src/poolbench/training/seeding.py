"""Starts kernels from the words that best tell the classes apart in the training records.

In long sequences, the gradient of a random kernel is mostly noise, and training can sit at chance
for dozens of epochs. A kernel that already matches part of a motif has no such wait.
"""

import keras
import numba
import numpy as np

from poolbench.data.dataset import TRAIN, Dataset
from poolbench.data.sequences import BLANK, ONE_HOT

WORD_LENGTH = 6


def start_from_words(model: keras.Model, data: Dataset, both_strands: bool) -> None:
    """Adds a word to the middle of each kernel: a match then scores 1 above a mismatch."""
    scan = model.get_layer("scan").kernel
    kernel = scan.numpy()
    width, _, filters = kernel.shape
    length = min(WORD_LENGTH, width)
    words, first = enriched_words(data, length, both_strands)[:filters], (width - length) // 2
    kernel[first : first + length, :, : len(words)] += (ONE_HOT[words] - 0.25).transpose(1, 2, 0)
    scan.assign(kernel)
    # An output weight of the wrong sign would make its kernel unlearn the word.
    for weights in model.get_layer("logits").weights:
        weights.assign(np.zeros(weights.shape, np.float32))


def enriched_words(data: Dataset, length: int, both_strands: bool) -> np.ndarray:
    """(words, length) of bases, by their excess in any class over the rest, in standard errors."""
    words = np.indices([4] * length).reshape(length, -1).T
    counts = np.zeros((len(data.classes), len(words)))
    _count(
        data.sequences.bases, data.sequences.offsets, data.rows(TRAIN), data.labels, length, counts
    )
    if both_strands:
        mirrors = (3 - words[:, ::-1]) @ 4 ** np.arange(length)[::-1]
        first = np.arange(len(words)) <= mirrors
        words, counts = words[first], (counts + counts[:, mirrors])[:, first]
    share = counts.sum(axis=1, keepdims=True) / max(counts.sum(), 1)
    expected = share * counts.sum(axis=0)
    excess = (counts - expected) / np.sqrt(expected * (1 - share) + 1)
    scores = excess[1] if len(excess) == 2 else excess.max(axis=0)
    return words[np.argsort(-scores, kind="stable")]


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
