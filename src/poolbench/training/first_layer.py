"""A model's first layer on the look-up scan, with as much of its pooling as the scan can do."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import keras
import numpy as np
from keras import ops

from poolbench.data.sequences import MOST_LENGTH, Sequences
from poolbench.models.strands import strand_step
from poolbench.pooling.base import Pooling, Summary, Tensor, masked_max, masked_mean
from poolbench.training import scan
from poolbench.training.simd import aligned_stack

Pullback = Callable[[np.ndarray], np.ndarray]
MOST_RANKS = 16  # each takes a scan


class Batch(NamedTuple):
    bases: np.ndarray  # a row per record and strand
    lengths: np.ndarray  # of each row's map
    windows: scan.Windows


def can_look_up(model: keras.Model, blends: bool = False) -> bool:
    layers = {layer.name for layer in model.layers}
    if not {"scan", "activation", "pooling"} <= layers:
        return False
    return "both_strands" not in layers or not (blends or model.get_layer("pooling").window)


def _fusable(pooling: Pooling, activation: keras.Layer) -> tuple[Summary, int] | None:
    """What the scan can take of the map, and over how many positions at a time."""
    first, summary, size = pooling.starts_with, pooling.sufficient, pooling.window or MOST_LENGTH
    if first and first.size and pooling.window:
        return None
    if first:
        summary, size = Summary(first.kind), first.size or size
    elif not summary or _slots(summary) >= min(size, MOST_RANKS):
        return None
    # A maximum can be taken before any activation, but a mean is fused only with a rectifier.
    fits = summary.kind == "max" or isinstance(activation, keras.layers.ReLU)
    return (summary, min(size, MOST_LENGTH)) if fits else None


def _slots(summary: Summary) -> int:
    return 2 if summary.kind == "max_and_mean" else summary.largest * summary.step


class FirstLayer:
    """`reduce` runs in Numba, and `finish` takes its result through the rest of the pooling."""

    def __init__(self, model: keras.Model) -> None:
        self._activation, self._pooling = model.get_layer("activation"), model.get_layer("pooling")
        self._width, _, self._filters = model.get_layer("scan").kernel.shape
        self._unpadded = model.get_layer("scan").padding != "same"
        self._strands = 2 if any(layer.name == "both_strands" for layer in model.layers) else 1
        self._length, self._window = model.input.shape[1], self._pooling.window
        self._read = self._pooling.reads_channels or self._filters
        self.weight_count = (4 * self._width + 1) * self._filters

        # With nothing to fuse, means of one position give the whole map.
        self._fused, self._rectifier = _fusable(self._pooling, self._activation), (1.0, math.inf)
        self._summary, self._size = self._fused or (Summary("mean"), 1)
        if self._fused and self._summary.kind != "max":
            cap = self._activation.max_value or math.inf
            self._rectifier = float(self._activation.negative_slope), float(cap)

    def values_per_record(self, length: int) -> int:
        return -(-length // self._size) * _slots(self._summary) * self._strands * self._read

    def gather(self, sequences: Sequences, rows: np.ndarray) -> Batch:
        width, before = self._width, 0 if self._unpadded else (self._width - 1) // 2
        length = self._length or sequences.batch_length(rows)
        lengths = np.minimum(sequences.lengths[rows], length)
        if len(sequences.blends):
            bases = np.pad(sequences.one_hot(rows, length), [(0, 0), (before, width + 1), (0, 0)])
        else:
            starts, room = sequences.offsets[rows], length + width + 1
            bases = scan.gather(sequences.bases, starts, lengths, before, room, self._strands)
        if self._length:
            lost = width - 1 if self._unpadded else 0
            length -= lost + (length - lost) % (self._window or 1)
            lengths = (lengths - lost).clip(0, length)
        number = -(-length // self._size)
        if self._strands == 2 and not self._fused:
            number += -number % strand_step(self._pooling)
        windows = scan.Windows(self._size, number, self._summary.step, self._summary.largest)
        return Batch(bases, lengths.repeat(self._strands), windows)

    def record_lengths(self, batch: Batch) -> np.ndarray:
        return batch.lengths[:: self._strands]

    def reduce(self, batch: Batch, flat_weights: np.ndarray) -> tuple[np.ndarray, Pullback]:
        """The reduced map, and the way from its gradient to that of the weights."""
        every = flat_weights.reshape(-1, self._filters)
        layer = *batch[:2], np.ascontiguousarray(every[:, : self._read]), batch.windows
        maps, pullbacks = [], []
        if self._summary.kind != "mean":
            best, where = scan.window_max(*layer)
            maps.append(best)
            pullbacks.append(partial(scan.window_max_gradient, *layer, where))
        if self._summary.kind != "max":
            maps.append(scan.window_mean(*layer, *self._rectifier))
            pullbacks.append(partial(scan.window_mean_gradient, *layer, *self._rectifier))

        def pullback(upstream: np.ndarray) -> np.ndarray:
            gradient = np.zeros(every.shape, np.float32)
            for back, part in zip(pullbacks, upstream, strict=True):
                gradient[:, : self._read] += back(part)
            return gradient.ravel()

        return stacked(maps), pullback

    def finish(self, maps: Tensor, lengths: Tensor, training: bool) -> Tensor:
        """What the model's pooling layer gives."""
        pooling, kind, each = self._pooling, self._summary.kind, _slots(self._summary)
        x = maps[0] if self._fused and kind == "mean" else self._activation(maps[0])
        if kind == "max_and_mean":
            x = ops.stack([x, 2 * maps[1] - x], axis=2)
        x = ops.reshape(x, (lengths.shape[0], -1, self._read))
        slots = ops.arange(ops.shape(x)[1] // self._strands, dtype=lengths.dtype)
        places = slots // each * self._size + slots % each
        mask = ops.tile(places < lengths[:, None], (1, self._strands))
        if self._fused:
            pooled = pooling.finish(*self._by_window(x, mask[:, :, None]), training)
        else:
            pooled = pooling(x, mask=mask, training=training)
        return ops.reshape(pooled, (-1, *pooling.output.shape[1:]))

    def _by_window(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """As the pooling layer has them after `starts_with`, with a row per window."""
        first, each = self._pooling.starts_with, _slots(self._summary)
        if self._window:
            return ops.reshape(x, (-1, each, self._read)), ops.reshape(mask, (-1, each, 1))
        if self._strands == 2 and first and not first.size:
            over_strands = masked_max if first.kind == "max" else masked_mean
            return over_strands(x, mask)[:, None], mask[:, :1]
        return x, mask


def stacked(maps: Sequence[np.ndarray]) -> np.ndarray:
    return maps[0][None] if len(maps) == 1 else aligned_stack(maps)
