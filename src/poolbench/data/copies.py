"""Finds records that are one sequence, read over different stretches or with unknown bases."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from poolbench.data.frame import frame, share_aligned
from poolbench.data.sequences import BLANK, ONE_HOT

FEWEST_SHARED = 50  # known bases that two records need in common
_FEWEST_ALIKE = 0.02  # under this share, a class is of unrelated DNA and not worth lining up
_BLOCK, _SAMPLE = 512, 20_000


def chains(left: np.ndarray, right: np.ndarray, count: int) -> np.ndarray:
    """Numbers the sets of `count` items that links from `left` to `right` connect."""
    links = coo_array((np.ones(len(left), bool), (left, right)), shape=(count, count))
    return connected_components(links, directed=False)[1]


def copies(codes: pd.Series, labels: pd.Series) -> np.ndarray:
    """Numbers the chains of records of a class that agree at every position that both know."""
    numbers, count = np.zeros(len(codes), int), 0
    for rows in codes.groupby(labels.to_numpy()).indices.values():
        which, distinct = pd.factorize(codes.iloc[rows])
        length = max(map(len, distinct))
        padded = b"".join(record.ljust(length, bytes([BLANK])) for record in distinct)
        bases = np.frombuffer(padded, np.uint8).reshape(-1, length)
        one, other = np.hstack(
            [pairs for part in _parts(bases) for pairs in _agreeing(bases, part)]
        )
        chain = chains(one, other, len(bases))
        numbers[rows], count = count + chain[which], count + chain.max() + 1
    return numbers


def shifted_copies(texts: pd.Series, labels: pd.Series) -> np.ndarray:
    """As `copies`, with each class lined up on a long record of its own. Skips empty texts."""
    lined_up = pd.Series(b"", texts.index, object)
    for _, members in texts[texts != ""].groupby(labels):
        distinct = members.unique().tolist()
        sample = sorted(distinct[:: len(distinct) // _SAMPLE + 1])
        usual = np.median(list(map(len, sample)))
        target = max((text for text in sample if len(text) <= 2 * usual), key=len)
        if share_aligned(sample, len(target), target) > _FEWEST_ALIKE:
            framed = {text: frame(text, len(target), target) for text in distinct}
            lined_up[members.index] = [
                framed[t].codes if framed[t].aligned else b"" for t in members
            ]
    numbers, placed = np.arange(len(texts)), (lined_up != b"").to_numpy()
    numbers[placed] = len(texts) + copies(lined_up[placed], labels[placed])
    return numbers


def _parts(bases: np.ndarray) -> Iterator[np.ndarray]:
    """Sets of rows, such that two that agree share one. This spares comparing all pairs."""
    pending = [np.arange(len(bases))]
    while pending:
        rows = pending.pop()
        part = bases[rows]
        counts = np.stack([np.count_nonzero(part == code, axis=0) for code in range(BLANK + 1)])
        commonest, blanks = counts[:BLANK].max(axis=0), counts[BLANK]
        gains = np.minimum(commonest, len(rows) - blanks - commonest) - blanks
        at = gains.argmax()
        if len(rows) <= _BLOCK // 4 or gains[at] <= len(rows) / 20:
            yield rows
        else:
            usual = part[:, at] == counts[:BLANK, at].argmax()
            pending += [rows[usual | (part[:, at] == BLANK)], rows[~usual]]


def _agreeing(bases: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    """Pairs of rows, as (2, pairs)."""
    blocks = np.split(rows, range(_BLOCK, len(rows), _BLOCK))
    fewest = min(FEWEST_SHARED, bases.shape[1] // 2)
    for number, left in enumerate(blocks):
        one_hot, known = _vectors(bases[left])
        for right in blocks[number:]:
            other_one_hot, other_known = _vectors(bases[right])
            shared = known @ other_known.T
            i, j = np.nonzero((one_hot @ other_one_hot.T == shared) & (shared >= fewest))
            yield np.stack([left[i], right[j]])


def _vectors(bases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return ONE_HOT.take(bases, axis=0).reshape(len(bases), -1), (bases != BLANK).astype(np.float32)
