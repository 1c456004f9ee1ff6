"""A convolution over one-hot DNA as table look-ups, fused with a window maximum or mean.

Three kernel columns fold into one table with a row per 3-mer, so a filter of 24 costs 8
additions a position instead of 96 multiply-adds. Filters go LANES at a time, which keeps their
table in the first-level cache; each lane is independent of its neighbours.

Shapes: `bases` comes from `gather`, and `lengths` is (records,). `weights` has a column per
filter: Conv1D's kernel as 4 rows a position, and last the bias. A reduced map is (records, slots,
filters). A slot with no position to take gives 0, and takes no gradient.

For SMOTE's blends, `bases` has a last axis of four shares instead, and a score is a plain sum of
products. Numba compiles just the branch that suits the number of axes.

The tables and the scans share this file because Numba's cache watches no other.
"""

from typing import Any, NamedTuple

import numba
import numpy as np

from poolbench.data.sequences import BLANK, ONE_HOT
from poolbench.training.simd import aligned, if_greater, load, prefetch, splat, store

LANES = 16
UNROLLED = 8  # groups; a loop with a constant bound compiles to straight code
ROWS = 125  # 3-mers over A, C, G, T and blank
SPAN = 96  # gradient values held in registers
AHEAD = 16  # slots; a lane group strides through a map too widely for the CPU to foresee

_entry = numba.njit(nogil=True, cache=True, error_model="numpy")
_inner = numba.njit(error_model="numpy", forceinline=True)


class Windows(NamedTuple):
    """`number` runs of `size` positions. Each fills `step` slots, or else `ranks` of them."""

    size: int
    number: int
    step: int = 1  # a slot takes every so-manieth position
    ranks: int = 1  # for the best score, the second best and so on


@_inner
def _slots(windows: Windows) -> int:
    return windows.number * windows.step * windows.ranks


@_inner
def _slots_in_use(windows: Windows, length: int) -> int:
    each = windows.step * windows.ranks
    return length // windows.size * each + min(length % windows.size, each)


@_inner
def _resized(array: np.ndarray, filters: int) -> np.ndarray:
    """A matrix cut, or filled with zeros, to `filters` columns."""
    if array.shape[1] == filters:
        return array
    resized = np.zeros((len(array), filters), np.float32)
    for i in range(len(array)):
        for k in range(min(filters, array.shape[1])):
            resized[i, k] = array[i, k]
    return resized


@_inner
def _whole_lanes(array: np.ndarray) -> np.ndarray:
    return _resized(array, -(-array.shape[1] // LANES) * LANES)


@_inner
def _as_map(values: np.ndarray, records: int, slots: int, weights: np.ndarray) -> np.ndarray:
    cut = _resized(values.reshape(records * slots, -1), weights.shape[1])
    return cut.reshape(records, slots, -1)


@_inner
def _groups(weights: np.ndarray) -> int:
    """Of three columns of the kernel."""
    return (len(weights) // 4 + 2) // 3


@_inner
def _new_table(weights: np.ndarray) -> np.ndarray:
    return aligned(_groups(weights) * ROWS * LANES)


@_inner
def _row_starts(bases: np.ndarray) -> np.ndarray:
    """For each position, where its 3-mer's row starts within one group's table."""
    if bases.ndim == 3:
        return bases
    starts = np.empty((bases.shape[0], bases.shape[1] - 2), np.uint16)
    for r in range(starts.shape[0]):
        for p in range(starts.shape[1]):
            starts[r, p] = (bases[r, p] * 25 + bases[r, p + 1] * 5 + bases[r, p + 2]) * LANES
    return starts


@_inner
def _column(weights: np.ndarray, column: int, base: int, first: int) -> Any:
    if base == BLANK or column >= len(weights) // 4:
        return splat(0.0, LANES)
    return load(weights, (column * 4 + base) * weights.shape[1] + first, LANES)


@_inner
def _fold(weights: np.ndarray, first: int, table: np.ndarray, starts: np.ndarray) -> None:
    bias = load(weights, (len(weights) - 1) * weights.shape[1] + first, LANES)
    if starts.ndim == 3:
        store(table, 0, bias)
        for i in range(12 * _groups(weights)):
            store(table, (i + 1) * LANES, _column(weights, i // 4, i % 4, first))
        return
    for group in range(_groups(weights)):
        start = bias if group == 0 else splat(0.0, LANES)
        for a in range(5):
            one = start + _column(weights, 3 * group, a, first)
            for b in range(5):
                two = one + _column(weights, 3 * group + 1, b, first)
                for c in range(5):
                    three = two + _column(weights, 3 * group + 2, c, first)
                    store(table, (group * ROWS + a * 25 + b * 5 + c) * LANES, three)


@_inner
def _unfold(sums: np.ndarray, first: int, columns: np.ndarray) -> None:
    """The transpose of `_fold`: add each table row to the three columns that it was made from."""
    for group in range(sums.size // (ROWS * LANES)):
        for row in range(ROWS):
            total = load(sums, (group * ROWS + row) * LANES, LANES)
            for i, base in enumerate((row // 25, row // 5 % 5, row % 5)):
                at = ((3 * group + i) * 5 + base) * columns.shape[2] + first
                store(columns, at, load(columns, at, LANES) + total)


@_inner
def _shares(blend: np.ndarray, position: int) -> tuple[Any, Any, Any, Any]:
    """Of A, C, G and T, each in every lane."""
    at = np.uintp(position)
    a, c, g, t = blend[at, 0], blend[at, 1], blend[at, 2], blend[at, 3]
    return splat(a, LANES), splat(c, LANES), splat(g, LANES), splat(t, LANES)


@_inner
def _row(table: np.ndarray, starts: np.ndarray, position: int, group: int) -> Any:
    return load(table, group * ROWS * LANES + starts[np.uintp(position + 3 * group)], LANES)


@_inner
def _score(table: np.ndarray, starts: np.ndarray, position: int, groups: int) -> Any:
    if starts.ndim == 2:
        total = load(table, 0, LANES)
        for column in range(3 * groups):
            a, c, g, t = _shares(starts, position + column)
            at = (4 * column + 1) * LANES
            first = a * load(table, at, LANES) + c * load(table, at + LANES, LANES)
            second = g * load(table, at + 2 * LANES, LANES) + t * load(table, at + 3 * LANES, LANES)
            total = total + (first + second)
        return total
    total = _row(table, starts, position, 0)
    for group in range(1, UNROLLED):
        if group == groups:
            return total
        total = total + _row(table, starts, position, group)
    for group in range(UNROLLED, groups):
        total = total + _row(table, starts, position, group)
    return total


@_inner
def _pull_rows(
    row: np.ndarray,
    along: np.ndarray,
    length: int,
    sums: np.ndarray,
    first: int,
    columns: np.ndarray,
) -> None:
    """Adds each position's gradient to its table rows' `sums`; a blend's go to the `columns`."""
    if row.ndim == 2:
        for column in range(len(columns)):
            to_a = to_c = to_g = to_t = to_all = splat(0.0, LANES)
            for p in range(length):
                (a, c, g, t), pull = _shares(row, p + column), load(along, p * LANES, LANES)
                to_a, to_c, to_all = to_a + a * pull, to_c + c * pull, to_all + pull
                to_g, to_t = to_g + g * pull, to_t + t * pull
            to_blank = to_all + splat(-1.0, LANES) * (to_a + to_c + to_g + to_t)
            for base, total in enumerate((to_a, to_c, to_g, to_t, to_blank)):
                at = (column * 5 + base) * columns.shape[2] + first
                store(columns, at, load(columns, at, LANES) + total)
        return
    for group in range(len(columns) // 3):
        for p in range(length):
            at = group * ROWS * LANES + row[np.uintp(p + 3 * group)]
            store(sums, at, load(sums, at, LANES) + load(along, p * LANES, LANES))


@_inner
def _one_hot(row: np.ndarray, target: np.ndarray) -> None:
    for p in range(len(row)):
        if row.ndim == 2:
            store(target, 4 * p, load(row, 4 * p, 4))
        else:
            store(target, 4 * p, load(ONE_HOT, 4 * row[p], 4))


@_entry
def gather(
    bases: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    before: int,
    room: int,
    strands: int,
) -> np.ndarray:
    """Records as rows of `room`, after `before` blanks. A scan reads width + 1 past a record.

    With two strands, each is followed by its reverse complement.
    """
    rows = np.full((strands * len(starts), room), BLANK, np.uint8)
    for r in range(len(starts)):
        source, target = bases[starts[r] :], rows[strands * r, before:]
        for p in range(lengths[r]):
            target[p] = source[p]
        if strands == 2:
            target = rows[2 * r + 1, before:]
            for p in range(lengths[r]):
                target[lengths[r] - 1 - p] = BLANK if source[p] == BLANK else 3 - source[p]
    return rows


@_entry
def window_max(
    bases: np.ndarray, lengths: np.ndarray, weights: np.ndarray, windows: Windows
) -> tuple[np.ndarray, np.ndarray]:
    """Each slot's best score, and its position, laid out for `window_max_gradient`."""
    wide, starts, table = _whole_lanes(weights), _row_starts(bases), _new_table(weights)
    records, slots, filters = len(bases), _slots(windows), wide.shape[1]
    best, where = aligned(records * slots * filters), aligned(records * slots * filters)
    groups, step = _groups(weights), splat(windows.step, LANES)
    for first in range(0, filters, LANES):
        _fold(wide, first, table, starts)
        for r in range(records):
            row, slot, top, at = starts[r], 0, step, step
            for w in range(windows.number):
                end = min((w + 1) * windows.size, lengths[r])
                for part in range(windows.step * windows.ranks):
                    p = w * windows.size + (part if windows.ranks == 1 else 0)
                    better, its_place = top, at
                    top = splat(-np.inf if w * windows.size + part < end else 0.0, LANES)
                    at = here = splat(p, LANES)  # float32 counts exactly to 16 million
                    while p < end:
                        score = _score(table, row, p, groups)
                        if part >= windows.step:
                            score = _ranked_after(better, its_place, score, here)
                        at = if_greater(score, top, here, at)
                        top = if_greater(top, score, top, score)
                        p, here = p + windows.step, here + step
                    store(best, (r * slots + slot) * filters + first, top)
                    store(where, (r * filters + first) * slots + slot * LANES, at)
                    slot += 1
    return _as_map(best, records, slots, weights), where


@_inner
def _ranked_after(better: Any, its_place: Any, score: Any, place: Any) -> Any:
    """`score`, or minus infinity unless it ranks after `better`. Of equals, the first leads."""
    out = splat(-np.inf, LANES)
    not_above, below = if_greater(score, better, out, score), if_greater(better, score, score, out)
    return if_greater(place, its_place, not_above, below)


@numba.njit(error_model="numpy", inline="always")  # so that `span` is a constant
def _add_stretches(
    sums: np.ndarray, target: int, one_hot: np.ndarray, skip: int, pairs: tuple, span: int
) -> None:
    """`pairs` says where one filter's winning positions and their gradients lie."""
    where, first_winner, pulls, first_pull, count = pairs
    total = load(sums, target, span)
    for i in range(0, count * LANES, LANES):
        source = 4 * np.intp(where[np.uintp(first_winner + i)]) + skip
        total = total + splat(pulls[np.uintp(first_pull + i)], span) * load(one_hot, source, span)
    store(sums, target, total)


@_entry
def window_max_gradient(
    bases: np.ndarray,
    lengths: np.ndarray,
    weights: np.ndarray,
    windows: Windows,
    where: np.ndarray,
    upstream: np.ndarray,
) -> np.ndarray:
    """The gradient of `weights`. Only the stretch that won each slot contributes."""
    (records, slots, wanted), rows = upstream.shape, len(weights) - 1
    pulls = _whole_lanes(upstream.reshape(-1, wanted))
    filters, stride = pulls.shape[1], LANES if rows <= LANES else -(-rows // SPAN) * SPAN
    sums, bias = aligned(wanted * stride), np.zeros(filters, np.float32)
    one_hot, block = aligned(4 * bases.shape[1] + stride), aligned(slots * LANES)
    sums[:], one_hot[:] = 0, 0
    for r in range(records):
        _one_hot(bases[r], one_hot)
        used = _slots_in_use(windows, lengths[r])
        for first in range(0, filters, LANES):
            for slot in range(used):
                pull = load(pulls, (r * slots + slot) * filters + first, LANES)
                store(block, slot * LANES, pull)
                store(bias, first, load(bias, first, LANES) + pull)
            winners = (r * filters + first) * slots
            for lane in range(min(LANES, wanted - first)):
                target = (first + lane) * stride
                pairs = where, winners + lane, block, lane, used
                if stride == LANES:
                    _add_stretches(sums, target, one_hot, 0, pairs, LANES)
                else:
                    for chunk in range(0, stride, SPAN):
                        _add_stretches(sums, target + chunk, one_hot, chunk, pairs, SPAN)
    gradient = np.empty_like(weights)
    for i in range(rows + 1):
        for k in range(wanted):
            gradient[i, k] = sums[np.uintp(k * stride + i)] if i < rows else bias[k]
    return gradient


@_entry
def window_mean(
    bases: np.ndarray,
    lengths: np.ndarray,
    weights: np.ndarray,
    windows: Windows,
    slope: float,
    cap: float,
) -> np.ndarray:
    """Each slot's mean of the scores, which are scaled by `slope` below 0 and cut at `cap`."""
    wide, starts, table = _whole_lanes(weights), _row_starts(bases), _new_table(weights)
    records, slots, filters = len(bases), _slots(windows), wide.shape[1]
    means, groups = aligned(records * slots * filters), _groups(weights)
    zero, leak, top = splat(0.0, LANES), splat(slope, LANES), splat(cap, LANES)
    for first in range(0, filters, LANES):
        _fold(wide, first, table, starts)
        for r in range(records):
            row, target = starts[r], r * slots * filters + first
            for w in range(windows.number):
                end = min((w + 1) * windows.size, lengths[r])
                for part in range(windows.step):
                    p, total, count = w * windows.size + part, zero, np.float32(0)
                    while p < end:
                        score = _score(table, row, p, groups)
                        capped = if_greater(score, top, top, score)
                        total = total + if_greater(zero, score, score * leak, capped)
                        p, count = p + windows.step, count + np.float32(1)
                    store(means, target, total * splat(1 / count, LANES) if count > 1 else total)
                    prefetch(means, target + AHEAD * filters)
                    target += filters
    return _as_map(means, records, slots, weights)


@_entry
def window_mean_gradient(
    bases: np.ndarray,
    lengths: np.ndarray,
    weights: np.ndarray,
    windows: Windows,
    slope: float,
    cap: float,
    upstream: np.ndarray,
) -> np.ndarray:
    """The gradient of `weights`, summed per table row and then unfolded."""
    wide, starts, table = _whole_lanes(weights), _row_starts(bases), _new_table(weights)
    (records, slots, wanted), groups = upstream.shape, _groups(weights)
    pulls, filters = _whole_lanes(upstream.reshape(-1, wanted)), wide.shape[1]
    sums, along = _new_table(weights), aligned(bases.shape[1] * LANES)
    unfolded = np.zeros((3 * groups, 5, filters), np.float32)
    zero, leak, top = splat(0.0, LANES), splat(slope, LANES), splat(cap, LANES)
    linear = slope == 1 and cap == np.inf
    for first in range(0, filters, LANES):
        _fold(wide, first, table, starts)
        sums[:] = 0
        for r in range(records):
            row, source = starts[r], r * slots * filters + first
            for w in range(windows.number):
                end = min((w + 1) * windows.size, lengths[r])
                for part in range(windows.step):
                    p, pull = w * windows.size + part, load(pulls, source, LANES)
                    if end - p > windows.step:
                        pull = pull * splat(1 / np.ceil((end - p) / windows.step), LANES)
                    while p < end:
                        passed = pull
                        if not linear:  # scoring again is quicker than storing the map
                            score = _score(table, row, p, groups)
                            uncut = if_greater(score, top, zero, pull)
                            above = if_greater(score, zero, uncut, zero)
                            passed = if_greater(zero, score, pull * leak, above)
                        store(along, p * LANES, passed)
                        p += windows.step
                    prefetch(pulls, source + AHEAD * filters)
                    source += filters
            _pull_rows(row, along, lengths[r], sums, first, unfolded)
        _unfold(sums, first, unfolded)
    gradient = np.zeros_like(weights)
    for k in range(wanted):
        for i in range(len(weights) - 1):
            gradient[i, k] = unfolded[i // 4, i % 4, k]
        for letter in range(5):  # every position has one of them under the first column
            gradient[-1, k] += unfolded[0, letter, k]
    return gradient
