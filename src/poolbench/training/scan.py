"""A convolution over one-hot DNA as table look-ups, fused with a window maximum or mean.

Three kernel columns fold into one table with a row per 3-mer, so a filter of 24 costs 8
additions a position instead of 96 multiply-adds. Filters go LANES at a time, which keeps their
table in the first-level cache; each lane is independent of its neighbours.

Shapes: `bases` comes from `gather`, `lengths` is (records,), `kernel` (width, 4, filters), `bias`
(filters,), and a reduced map (records, windows, filters). Windows hold `size` positions. One
that starts past its record's end gives 0 and takes no gradient.

For SMOTE's blends, `bases` has a last axis of four shares instead, and a score is a plain sum of
products. Numba compiles just the branch that suits the number of axes.
"""

from typing import Any

import numba
import numpy as np

from poolbench.data.sequences import BLANK, ONE_HOT
from poolbench.training.simd import if_greater, load, splat, store

LANES = 16
ROWS = 125  # 3-mers over A, C, G, T and blank
SPAN = 96  # gradient values held in registers, as vectors of 64 and 32

_entry = numba.njit(nogil=True, cache=True, error_model="numpy")
_inner = numba.njit(error_model="numpy", forceinline=True)


@_inner
def _aligned(size: int) -> np.ndarray:
    """Uninitialised floats that start a cache line; TensorFlow also takes these without a copy."""
    spare = np.empty(size + 16, np.float32)
    skip = (-np.intp(spare.ctypes.data) % 64) // 4
    return spare[skip : skip + size]


@_inner
def _resized(array: np.ndarray, filters: int) -> np.ndarray:
    """A 3-D array cut, or filled with zeros, to `filters` on its last axis."""
    if array.shape[2] == filters:
        return array
    resized = np.zeros((array.shape[0], array.shape[1], filters), np.float32)
    for i in range(array.shape[0]):
        for j in range(array.shape[1]):
            for k in range(min(filters, array.shape[2])):
                resized[i, j, k] = array[i, j, k]
    return resized


@_inner
def _whole_lanes(array: np.ndarray) -> np.ndarray:
    return _resized(array, (array.shape[2] + LANES - 1) // LANES * LANES)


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
def _column(kernel: np.ndarray, column: int, base: int, first: int) -> Any:
    if base == BLANK or column >= kernel.shape[0]:
        return splat(0.0, LANES)
    return load(kernel, (column * 4 + base) * kernel.shape[2] + first, LANES)


@_inner
def _fold(
    kernel: np.ndarray, bias: np.ndarray, first: int, table: np.ndarray, starts: np.ndarray
) -> None:
    if starts.ndim == 3:
        store(table, 0, load(bias, first, LANES))
        for i in range(12 * table.size // (ROWS * LANES)):
            store(table, (i + 1) * LANES, _column(kernel, i // 4, i % 4, first))
        return
    for group in range(table.size // (ROWS * LANES)):
        start = load(bias, first, LANES) if group == 0 else splat(0.0, LANES)
        for a in range(5):
            one = start + _column(kernel, 3 * group, a, first)
            for b in range(5):
                two = one + _column(kernel, 3 * group + 1, b, first)
                for c in range(5):
                    three = two + _column(kernel, 3 * group + 2, c, first)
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
    total = load(table, starts[np.uintp(position)], LANES)
    for group in range(1, groups):
        row = starts[np.uintp(position + 3 * group)]
        total = total + load(table, group * ROWS * LANES + row, LANES)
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
    length: int,
    width: int,
    strands: int,
) -> np.ndarray:
    """Records as rows of `length`, between the blanks that Conv1D's "same" padding adds.

    With two strands, each is followed by its reverse complement.
    """
    rows = np.full((strands * len(starts), length + width + 1), BLANK, np.uint8)
    for r in range(len(starts)):
        source, target = bases[starts[r] :], rows[strands * r, (width - 1) // 2 :]
        for p in range(lengths[r]):
            target[p] = source[p]
        if strands == 2:
            target = rows[2 * r + 1, (width - 1) // 2 :]
            for p in range(lengths[r]):
                target[lengths[r] - 1 - p] = BLANK if source[p] == BLANK else 3 - source[p]
    return rows


@_entry
def window_max(
    bases: np.ndarray,
    lengths: np.ndarray,
    kernel: np.ndarray,
    bias: np.ndarray,
    size: int,
    windows: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Each window's best score, and its position, laid out for `window_max_gradient`."""
    wanted, groups = len(bias), (len(kernel) + 2) // 3
    weights, offsets = _whole_lanes(kernel), _whole_lanes(bias.reshape(1, 1, -1))
    records, filters = len(bases), offsets.size
    starts, table = _row_starts(bases), _aligned(groups * ROWS * LANES)
    best, where = _aligned(records * windows * filters), _aligned(records * windows * filters)
    for first in range(0, filters, LANES):
        _fold(weights, offsets, first, table, starts)
        for r in range(records):
            row = starts[r]
            for w in range(windows):
                begin, end = w * size, min((w + 1) * size, lengths[r])
                top = splat(-np.inf if begin < end else 0.0, LANES)
                at = here = splat(begin, LANES)  # float32 counts exactly to 16 million
                for p in range(begin, end):
                    score = _score(table, row, p, groups)
                    at = if_greater(score, top, here, at)
                    top = if_greater(top, score, top, score)
                    here = here + splat(1.0, LANES)
                store(best, (r * windows + w) * filters + first, top)
                store(where, (r * filters + first) * windows + w * LANES, at)
    return _resized(best.reshape(records, windows, filters), wanted), where


@_entry
def window_max_gradient(
    bases: np.ndarray,
    lengths: np.ndarray,
    where: np.ndarray,
    upstream: np.ndarray,
    width: int,
    size: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The gradients of kernel and bias. Only the stretch that won each window contributes."""
    wanted, pulls = upstream.shape[2], _whole_lanes(upstream)
    records, windows, filters = pulls.shape
    stride = (4 * width + SPAN - 1) // SPAN * SPAN
    sums, bias = _aligned(wanted * stride), np.zeros(filters, np.float32)
    one_hot, block = _aligned(4 * bases.shape[1] + stride), _aligned(windows * LANES)
    sums[:], one_hot[:] = 0, 0
    for r in range(records):
        _one_hot(bases[r], one_hot)
        used = (lengths[r] + size - 1) // size
        for first in range(0, filters, LANES):
            for w in range(used):
                pull = load(pulls, (r * windows + w) * filters + first, LANES)
                store(block, w * LANES, pull)
                store(bias, first, load(bias, first, LANES) + pull)
            winners = (r * filters + first) * windows
            for lane in range(min(LANES, wanted - first)):
                for chunk in range(0, stride, SPAN):
                    target = (first + lane) * stride + chunk
                    low, high = load(sums, target, 64), load(sums, target + 64, 32)
                    for i in range(lane, used * LANES, LANES):
                        source = 4 * np.intp(where[np.uintp(winners + i)]) + chunk
                        weight = block[np.uintp(i)]
                        low = low + splat(weight, 64) * load(one_hot, source, 64)
                        high = high + splat(weight, 32) * load(one_hot, source + 64, 32)
                    store(sums, target, low)
                    store(sums, target + 64, high)
    kernel = np.empty((4 * width, wanted), np.float32)
    for i in range(4 * width):
        for k in range(wanted):
            kernel[i, k] = sums[np.uintp(k * stride + i)]
    return kernel.reshape(width, 4, wanted), bias[:wanted]


@_entry
def window_mean(
    bases: np.ndarray,
    lengths: np.ndarray,
    kernel: np.ndarray,
    bias: np.ndarray,
    size: int,
    windows: int,
    slope: float,
    cap: float,
) -> np.ndarray:
    """Each window's mean of the scores, which are scaled by `slope` below 0 and cut at `cap`."""
    wanted, groups = len(bias), (len(kernel) + 2) // 3
    weights, offsets = _whole_lanes(kernel), _whole_lanes(bias.reshape(1, 1, -1))
    records, filters = len(bases), offsets.size
    starts, table = _row_starts(bases), _aligned(groups * ROWS * LANES)
    means = _aligned(records * windows * filters)
    zero, leak, top = splat(0.0, LANES), splat(slope, LANES), splat(cap, LANES)
    for first in range(0, filters, LANES):
        _fold(weights, offsets, first, table, starts)
        for r in range(records):
            row = starts[r]
            for w in range(windows):
                begin, end = w * size, min((w + 1) * size, lengths[r])
                total = zero
                for p in range(begin, end):
                    score = _score(table, row, p, groups)
                    capped = if_greater(score, top, top, score)
                    total = total + if_greater(zero, score, score * leak, capped)
                mean = total * splat(1 / max(end - begin, 1), LANES)
                store(means, (r * windows + w) * filters + first, mean)
    return _resized(means.reshape(records, windows, filters), wanted)


@_entry
def window_mean_gradient(
    bases: np.ndarray,
    lengths: np.ndarray,
    kernel: np.ndarray,
    bias: np.ndarray,
    upstream: np.ndarray,
    size: int,
    slope: float,
    cap: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The gradients of kernel and bias, summed per table row and then unfolded."""
    wanted, width, groups = len(bias), len(kernel), (len(kernel) + 2) // 3
    weights, offsets = _whole_lanes(kernel), _whole_lanes(bias.reshape(1, 1, -1))
    pulls = _whole_lanes(upstream)
    records, windows, filters = pulls.shape
    starts, table = _row_starts(bases), _aligned(groups * ROWS * LANES)
    sums, along = _aligned(table.size), _aligned(bases.shape[1] * LANES)
    unfolded = np.zeros((3 * groups, 5, filters), np.float32)
    zero, leak, top = splat(0.0, LANES), splat(slope, LANES), splat(cap, LANES)
    linear = slope == 1 and cap == np.inf
    for first in range(0, filters, LANES):
        _fold(weights, offsets, first, table, starts)
        sums[:] = 0
        for r in range(records):
            row = starts[r]
            for w in range((lengths[r] + size - 1) // size):
                begin, end = w * size, min((w + 1) * size, lengths[r])
                pull = load(pulls, (r * windows + w) * filters + first, LANES)
                pull = pull * splat(1 / (end - begin), LANES)
                for p in range(begin, end):
                    passed = pull
                    if not linear:  # scoring again is quicker than storing the map
                        score = _score(table, row, p, groups)
                        above = if_greater(score, zero, if_greater(score, top, zero, pull), zero)
                        passed = if_greater(zero, score, pull * leak, above)
                    store(along, p * LANES, passed)
            _pull_rows(row, along, lengths[r], sums, first, unfolded)
        _unfold(sums, first, unfolded)
    # Every position has one of the five letters under the kernel's first column.
    return unfolded[:width, :4, :wanted].copy(), unfolded[0].sum(axis=0)[:wanted]
