"""Runs a model's first layer as Numba look-ups, and the rest (its head) as compiled Keras."""

import copy
import math
from collections.abc import Callable

import keras
import numpy as np
from keras import ops

from poolbench.data.sequences import MOST_LENGTH, Sequences
from poolbench.models.strands import strand_step
from poolbench.pooling.base import Reduction, Tensor, masked_max, masked_mean
from poolbench.training import backend, scan
from poolbench.training.optimisers import adam_in_place
from poolbench.training.step import (
    Batches,
    Conversation,
    Parameters,
    Pure,
    State,
    criterion_of,
    flatten,
    select,
    stack,
    unflatten,
)

Pullback = Callable[[np.ndarray], np.ndarray]


def can_look_up(model: keras.Model, blends: bool = False) -> bool:
    """A map that is pooled in windows is too large to hand over, unless the scan can reduce it."""
    layers = {layer.name for layer in model.layers}
    if not {"scan", "activation", "pooling"} <= layers:
        return False
    window, fused = model.get_layer("pooling").window, _fusable(model)
    if "both_strands" in layers:
        return not (window or blends)
    if window or model.get_layer("scan").padding != "same":
        return bool(fused and not (window and fused.size))
    return True


def _fusable(model: keras.Model) -> Reduction | None:
    """A maximum can be taken before any activation, but a mean is fused only with a rectifier."""
    first = model.get_layer("pooling").starts_with
    rectifies = isinstance(model.get_layer("activation"), keras.layers.ReLU)
    return first if first and (first.kind == "max" or rectifies) else None


class LookupEngine:
    """Cells take turns, so that a cell's arithmetic is the same in any stack."""

    def __init__(self, model: keras.Model, sequences: Sequences) -> None:
        self.load(sequences)
        self._activation, self._pooling = model.get_layer("activation"), model.get_layer("pooling")
        self._classifier = keras.Model(self._pooling.output, model.get_layer("logits").output)
        kernel, _, *rest = model.trainable_variables
        self._width, _, self._filters = kernel.shape
        self._strands = 2 if any(layer.name == "both_strands" for layer in model.layers) else 1
        self._head_start = math.prod(kernel.shape) + self._filters
        self.criterion = criterion_of(model)
        self._head = Pure(self._forward, rest, model.non_trainable_variables, self.criterion)

        self._length, self._window = model.input.shape[1], self._pooling.window
        self._unpadded = model.get_layer("scan").padding != "same"
        self._read = self._pooling.reads_channels or self._filters

        # With nothing to fuse, windows of one position give the head the whole map.
        self._fused, self._slope, self._cap = _fusable(model), 1.0, math.inf
        if self._fused and self._fused.kind == "mean":
            self._slope = float(self._activation.negative_slope)
            self._cap = float(self._activation.max_value or math.inf)
        self._kind, size = self._fused or Reduction("mean", 1)
        self._size = min(self._window or size or MOST_LENGTH, MOST_LENGTH)

        self._relay = backend.Relay(self._head_gradients)
        self._compiled_logits = backend.compiled(self._head_logits)

    def load(self, inputs: Sequences) -> None:
        self._sequences, self.lengths = inputs, inputs.lengths

    def train(self, state: State, batches: Batches) -> tuple[State, np.ndarray, np.ndarray]:
        cells = (select(state, cell) for cell in range(len(state.mean)))
        return stack([self._relay(self._steps(one, batches), len(batches.rows)) for one in cells])

    def logits(self, parameters: Parameters, rows: np.ndarray) -> np.ndarray:
        logits = []
        for cell, weights in enumerate(parameters.weights):
            reduced, lengths, _ = self._scan(weights, rows)
            extras = [extra[cell] for extra in parameters.extras]
            logits.append(
                self._compiled_logits(reduced, lengths, weights[self._head_start :], extras)
            )
        return np.stack(logits)

    def _steps(self, state: State, batches: Batches) -> Conversation:
        (weights, extras), mean, variance, pace = copy.deepcopy(state)
        # Filled in place: small arrays kept among the large ones would fragment the heap.
        steps, records = batches.rows.shape
        reports = np.empty((steps, 1 + records * self._classifier.output.shape[-1]), np.float32)
        parts = [
            *zip(*(np.split(x, [self._head_start]) for x in (weights, mean, variance)), strict=True)
        ]
        for step, (rows, labels, shares, step_size) in enumerate(zip(*batches, strict=True)):
            reduced, lengths, pullback = self._scan(weights, rows)
            # Each array sent to TensorFlow costs some 20 µs, so the small ones go as one.
            small = [lengths, labels, shares, weights[self._head_start :]]
            packed = np.concatenate(small, dtype=np.float32)
            report, upstream, d_head, *extras = yield reduced, packed, *extras
            for part, gradient in zip(parts, (pullback(upstream), d_head), strict=True):
                adam_in_place(*part, gradient, step_size * pace)
            if self._head.has_constraints:
                weights[self._head_start :] = self._head.constrained(weights[self._head_start :])
            reports[step] = report
        losses, logits = np.split(reports, [1], axis=1)
        state = State(Parameters(weights, extras), mean, variance, pace)
        return state, losses[:, 0], logits.reshape(*batches.rows.shape, -1)

    def _scan(
        self, weights: np.ndarray, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, Pullback]:
        """The reduced map, the records' lengths, and the way back from the map's gradient."""
        width, size, rectifier = self._width, self._size, (self._slope, self._cap)
        kernel = weights[: self._head_start - self._filters].reshape(width, 4, -1)
        bias = weights[kernel.size : self._head_start]
        if self._read < self._filters:
            kernel, bias = kernel[:, :, : self._read].copy(), bias[: self._read]
        bases, lengths, length = self._gather(rows)
        batch, windows = (bases, lengths.repeat(self._strands)), -(-length // size)
        if self._strands == 2 and not self._fused:
            windows += -windows % strand_step(self._pooling)
        if self._kind == "max":
            reduced, where = scan.window_max(*batch, kernel, bias, size, windows)
        else:
            reduced = scan.window_mean(*batch, kernel, bias, size, windows, *rectifier)

        def pullback(upstream: np.ndarray) -> np.ndarray:
            upstream = upstream.reshape(reduced.shape)
            if self._kind == "max":
                found = scan.window_max_gradient(*batch, where, upstream, width, size)
            else:
                found = scan.window_mean_gradient(*batch, kernel, bias, upstream, size, *rectifier)
            gradient = np.zeros((4 * width + 1, self._filters), np.float32)
            gradient[:-1, : self._read], gradient[-1, : self._read] = (
                found[0].reshape(4 * width, -1),
                found[1],
            )
            return gradient.ravel()

        return reduced.reshape(len(rows), -1, self._read), lengths, pullback

    def _gather(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
        """A batch as the scan takes it, the positions of each record's map, and of the longest."""
        sequences, width, before = self._sequences, self._width, (self._width - 1) // 2
        lengths, length = sequences.lengths[rows], self._length or sequences.batch_length(rows)
        if len(sequences.blends):
            bases = np.pad(sequences.one_hot(rows, length), [(0, 0), (before, width + 1), (0, 0)])
        else:
            starts, lengths = sequences.offsets[rows], np.minimum(lengths, length)
            bases = scan.gather(sequences.bases, starts, lengths, length, width, self._strands)
        if self._unpadded:
            bases, lengths, length = (
                bases[:, before:].copy(),
                lengths - width + 1,
                length - width + 1,
            )
        if self._length:
            length -= length % (self._window or 1)
            lengths = lengths.clip(0, length)
        return bases, lengths, length

    def _forward(self, inputs: tuple[Tensor, Tensor], training: bool) -> Tensor:
        x, lengths = inputs
        places = ops.arange(ops.shape(x)[1] // self._strands, dtype=lengths.dtype) * self._size
        mask = ops.tile(places < lengths[:, None], (1, self._strands))
        if self._strands == 2 and self._fused and self._fused.size is None:
            over_strands = masked_max if self._kind == "max" else masked_mean
            x, mask = over_strands(x, mask[:, :, None])[:, None], mask[:, :1]
        if not (self._fused and self._kind == "mean"):
            x = self._activation(x)
        if self._window:
            rows = ops.reshape(x, (-1, 1, self._read)), ops.reshape(mask, (-1, 1, 1))
            pooled = self._pooling.finish(*rows, training)
            pooled = ops.reshape(pooled, (-1, *self._pooling.output.shape[1:]))
        elif self._fused:
            pooled = self._pooling.finish(x, mask[:, :, None], training)
        else:
            pooled = self._pooling(x, mask=mask, training=training)
        return self._classifier(pooled, training=training)

    def _head_logits(
        self, reduced: Tensor, lengths: Tensor, head: Tensor, extras: Tensor
    ) -> Tensor:
        return self._head(unflatten(head, self._head.trainable), extras, (reduced, lengths))[0]

    def _head_gradients(self, reduced: Tensor, packed: Tensor, *extras: Tensor) -> list[Tensor]:
        records = reduced.shape[0]
        lengths, labels, shares = ops.unstack(ops.reshape(packed[: 3 * records], (3, records)))
        lengths, labels = ops.cast(lengths, "int32"), ops.cast(labels, "int32")
        (loss, (logits, extras)), (upstream, *d_head) = backend.with_gradient(
            lambda x: self._head.loss(x[1:], extras, (x[0], lengths), labels, shares)
        )([reduced, *unflatten(packed[3 * records :], self._head.trainable)])
        return [flatten([loss, logits]), upstream, flatten(d_head), *extras]
