"""A dense layer over features that are rows of a small table, as Numba kernels.

Linked variants form few patterns, so the people of a batch share some ten rows at a position.
Each row is multiplied by the position's weights once, and not once for each person.

Shapes, each after a first axis of networks: `patterns` is (people, positions), `table`
(PATTERNS, channels), `weights` (positions, channels, UNITS) and `sums` (people, UNITS).
"""

import numba
import numpy as np

from poolbench.training.simd import aligned, dot, load, splat, store

PATTERNS = 256
UNITS = 160  # the layer's 148, filled up with zeros to whole registers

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
    products = aligned(positions * min(people, PATTERNS) * UNITS)
    places = np.empty((people, positions), np.intp)
    for net in range(nets):
        used = 0
        for position in range(positions):
            count, own = _distinct(patterns[net, :, position], slots, seen), weights[net, position]
            for person in range(people):
                places[person, position] = (used + slots[patterns[net, person, position]]) * UNITS
            for slot in range(count):
                total, features = splat(0.0, UNITS), table[net, seen[slot]]
                for c in range(channels):
                    total = total + splat(features[c], UNITS) * load(own, c * UNITS, UNITS)
                store(products, (used + slot) * UNITS, total)
            used += count
        for person in range(people):
            total = splat(0.0, UNITS)
            for position in range(positions):
                total = total + load(products, places[person, position], UNITS)
            store(sums, (net * people + person) * UNITS, total)
    return sums


@_entry
def descend(
    patterns: np.ndarray, table: np.ndarray, weights: np.ndarray, upstream: np.ndarray, rate: float
) -> np.ndarray:
    """Moves `weights` one step down the gradient, and returns the gradient of `table`."""
    nets, people, positions = patterns.shape
    channels, d_table = table.shape[2], np.zeros_like(table)
    slots, seen = np.zeros((2, PATTERNS), np.intp)
    totals = aligned(PATTERNS * UNITS)
    for net in range(nets):
        for position in range(positions):
            count, own = _distinct(patterns[net, :, position], slots, seen), weights[net, position]
            totals[: count * UNITS] = 0
            for person in range(people):
                at = slots[patterns[net, person, position]] * UNITS
                more = load(upstream, (net * people + person) * UNITS, UNITS)
                store(totals, at, load(totals, at, UNITS) + more)
            for c in range(channels):
                before = row = load(own, c * UNITS, UNITS)
                for slot in range(count):
                    total, pattern = load(totals, slot * UNITS, UNITS), np.uintp(seen[slot])
                    d_table[net, pattern, c] += dot(total, before)
                    row = row + splat(-np.float32(rate) * table[net, pattern, c], UNITS) * total
                store(own, c * UNITS, row)
    return d_table
