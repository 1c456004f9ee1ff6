"""A dense layer over features that are rows of a small table, as Numba kernels.

Linked variants form few patterns, so the people of a batch share some ten rows at a position.
Each row is multiplied by the position's weights once, and not once for each person.

Shapes, each after a first axis of networks: `patterns` is (people, positions), `table`
(PATTERNS, channels), `weights` (positions, channels, UNITS) and `sums` (people, UNITS).
"""

import numba
import numpy as np

from poolbench.training.simd import load, splat, store

PATTERNS = 256
LANES = 32
UNITS = 5 * LANES  # the layer's 148, filled up with zeros

_entry = numba.njit(nogil=True, cache=True, error_model="numpy", fastmath={"reassoc", "contract"})
_inner = numba.njit(error_model="numpy", forceinline=True)


@_inner
def _distinct(column: np.ndarray, slots: np.ndarray, seen: np.ndarray) -> int:
    """Lists a position's patterns in `seen`, and gives each its place there in `slots`."""
    count = 0
    for pattern in column:
        if slots[pattern] >= count or seen[slots[pattern]] != pattern:
            slots[pattern], seen[count] = count, pattern
            count += 1
    return count


@_entry
def tally(codes: np.ndarray, size: int) -> np.ndarray:
    """How often each network's batch has each of `size` codes."""
    counts = np.zeros((len(codes), size), np.int32)
    for net in range(len(codes)):
        for code in codes[net].ravel():
            counts[net, code] += 1
    return counts.astype(np.float32)


@_entry
def pattern_sums(patterns: np.ndarray, table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    nets, people, positions = patterns.shape
    channels, sums = table.shape[2], np.empty((nets, people, UNITS), np.float32)
    slots, seen = np.zeros((2, PATTERNS), np.intp)
    products = np.empty((positions * min(people, PATTERNS), UNITS), np.float32)
    places = np.empty((people, positions), np.intp)
    for net in range(nets):
        used = 0
        for position in range(positions):
            count, own = _distinct(patterns[net, :, position], slots, seen), weights[net, position]
            for person in range(people):
                places[person, position] = (used + slots[patterns[net, person, position]]) * UNITS
            for slot in range(count):
                for first in range(0, UNITS, LANES):
                    total = splat(0.0, LANES)
                    for c in range(channels):
                        feature = splat(table[net, seen[slot], c], LANES)
                        total = total + feature * load(own, c * UNITS + first, LANES)
                    store(products, (used + slot) * UNITS + first, total)
            used += count
        for first in range(0, UNITS, LANES):
            for person in range(people):
                total = splat(0.0, LANES)
                for position in range(positions):
                    total = total + load(products, places[person, position] + first, LANES)
                store(sums, (net * people + person) * UNITS + first, total)
    return sums


@_entry
def descend(
    patterns: np.ndarray, table: np.ndarray, weights: np.ndarray, upstream: np.ndarray, rate: float
) -> np.ndarray:
    """Moves `weights` one step down the gradient, and returns the gradient of `table`."""
    nets, people, positions = patterns.shape
    channels, d_table = table.shape[2], np.zeros_like(table)
    slots, seen = np.zeros((2, PATTERNS), np.intp)
    totals = np.empty((PATTERNS, UNITS), np.float32)
    for net in range(nets):
        for position in range(positions):
            count, own = _distinct(patterns[net, :, position], slots, seen), weights[net, position]
            totals[:count] = 0
            for person in range(people):
                at = slots[patterns[net, person, position]] * UNITS
                for first in range(0, UNITS, LANES):
                    more = load(upstream, (net * people + person) * UNITS + first, LANES)
                    store(totals, at + first, load(totals, at + first, LANES) + more)
            for c in range(channels):
                for slot in range(count):
                    slope = np.float32(0)
                    for unit in range(UNITS):
                        slope += totals[slot, unit] * own[c, unit]
                    d_table[net, seen[slot], c] += slope
                for first in range(0, UNITS, LANES):
                    row = load(own, c * UNITS + first, LANES)
                    for slot in range(count):
                        step = splat(-np.float32(rate) * table[net, seen[slot], c], LANES)
                        row = row + step * load(totals, slot * UNITS + first, LANES)
                    store(own, c * UNITS + first, row)
    return d_table
