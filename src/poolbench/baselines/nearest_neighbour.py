"""Gives a record the class of the training record whose 6-mer counts are nearest by cosine."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from poolbench.baselines.chances import fitted_softmax
from poolbench.data.dataset import TEST, TRAIN, VALIDATION, Dataset
from poolbench.data.sequences import BLANK, Sequences

K = 6
_BLOCK = 2048


def nearest_neighbour(data: Dataset) -> np.ndarray:
    validation, test = data.rows(VALIDATION), data.rows(TEST)
    best = _best_per_class(data, np.concatenate([validation, test]))
    # Where classes share a sequence, the larger class wins.
    sizes = np.bincount(data.labels[data.rows(TRAIN)], minlength=len(data.classes))
    return fitted_softmax(best.round(5) + 1e-6 * sizes / sizes.sum(), data.labels[validation])


def _best_per_class(data: Dataset, rows: np.ndarray) -> np.ndarray:
    distinct = {(data.labels[row], data.sequences[row]): row for row in data.rows(TRAIN)}
    train = np.array([distinct[key] for key in sorted(distinct)])
    queries = [kmer_profiles(data.sequences, block) for block in _blocks(rows)]
    best = np.zeros((len(rows), len(data.classes)))
    for block in _blocks(train):
        known = kmer_profiles(data.sequences, block).toarray().T
        classes, firsts = np.unique(data.labels[block], return_index=True)
        here = [np.maximum.reduceat(each.toarray() @ known, firsts, axis=1) for each in queries]
        best[:, classes] = np.maximum(best[:, classes], np.concatenate(here))
    return best


def kmer_profiles(sequences: Sequences, rows: np.ndarray) -> sparse.csr_array:
    """Counts of the k-mers that have no unknown base, scaled to unit length."""
    gap = bytes([BLANK]) * K
    bases = np.frombuffer(gap.join(sequences[row] for row in rows) + gap, np.uint8)
    starts = len(bases) - K + 1
    owners = np.repeat(np.arange(len(rows)), sequences.lengths[rows] + K)[:starts]
    shifted = [bases[i : i + starts] for i in range(K)]
    whole = np.max(shifted, axis=0) < BLANK
    kmers = np.ravel_multi_index([each[whole] for each in shifted], (4,) * K)
    ones = np.ones(len(kmers), np.float32)
    return normalize(sparse.csr_array((ones, (owners[whole], kmers)), (len(rows), 4**K)))


def _blocks(rows: np.ndarray) -> Iterator[np.ndarray]:
    return (rows[first : first + _BLOCK] for first in range(0, len(rows), _BLOCK))
