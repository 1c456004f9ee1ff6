"""Shuffles that keep each dinucleotide's count (Altschul and Erickson 1985).

A sequence is a walk through a graph with a node per letter and an edge per dinucleotide, and a
shuffle is another walk over the same edges. A walk uses them all exactly when its last exits
from each letter form a tree towards the final letter. Drawing that tree uniformly, then the
order of the other exits, makes every possible shuffle equally likely (Kandel et al. 1996).
"""

from collections.abc import Sequence
from itertools import pairwise

import numba
import numpy as np

LETTERS = 5  # a blank is shuffled like a fifth base


def dinucleotide_shuffles(records: Sequence[bytes], rng: np.random.Generator) -> list[bytes]:
    offsets = np.cumsum([0, *map(len, records)])
    bases = np.frombuffer(bytearray().join(records), np.uint8)
    shuffle_in_place(bases, offsets, np.arange(len(records)), rng)
    return [bases[start:end].tobytes() for start, end in pairwise(offsets)]


@numba.njit
def _draw(counts: np.ndarray, rng: np.random.Generator) -> int:
    """A letter, in proportion to its count."""
    ticket, letter = int(rng.random() * counts.sum()), 0
    while ticket >= counts[letter]:
        ticket -= counts[letter]
        letter += 1
    return letter


@numba.njit
def _last_exits(edges: np.ndarray, final: int, rng: np.random.Generator) -> np.ndarray:
    """A uniform tree towards `final`, by Wilson's loop-erased walks."""
    exits = np.full(LETTERS, -1)
    in_tree = np.zeros(LETTERS, np.bool_)
    in_tree[final] = True
    for start in range(LETTERS):
        if edges[start].sum() == 0:
            continue
        letter = start
        while not in_tree[letter]:
            exits[letter] = _draw(edges[letter], rng)
            letter = exits[letter]
        letter = start
        while not in_tree[letter]:
            in_tree[letter] = True
            letter = exits[letter]
    return exits


@numba.njit(cache=True)
def shuffle_in_place(
    bases: np.ndarray, offsets: np.ndarray, rows: np.ndarray, rng: np.random.Generator
) -> None:
    for record in rows:
        walk = bases[offsets[record] : offsets[record + 1]]
        if len(walk) < 3:
            continue
        edges = np.zeros((LETTERS, LETTERS), np.int64)
        for i in range(len(walk) - 1):
            edges[walk[i], walk[i + 1]] += 1
        exits = _last_exits(edges, walk[-1], rng)
        for letter in range(LETTERS):
            if exits[letter] >= 0:
                edges[letter, exits[letter]] -= 1
        for i in range(len(walk) - 1):
            if edges[walk[i]].sum() == 0:
                walk[i + 1] = exits[walk[i]]
            else:
                walk[i + 1] = _draw(edges[walk[i]], rng)
                edges[walk[i], walk[i + 1]] -= 1
