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

Pullback = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


def can_look_up(model: keras.Model) -> bool:
    return (
        {"scan", "activation", "pooling"} <= {layer.name for layer in model.layers}
        and model.get_layer("scan").padding == "same"
        and model.get_layer("pooling").window is None
    )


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

        # A maximum can be taken before the activation. A mean cannot, so it is fused only with
        # a rectifier; failing that, windows of one position give the head the whole map.
        self._fused, self._slope, self._cap = self._pooling.starts_with, 1.0, math.inf
        if self._fused and self._fused.kind == "mean":
            if isinstance(self._activation, keras.layers.ReLU):
                self._slope = float(self._activation.negative_slope)
                self._cap = float(self._activation.max_value or math.inf)
            else:
                self._fused = None
        scanned = self._fused or Reduction("mean", 1)
        self._kind = scanned.kind
        self._size = min(scanned.size or MOST_LENGTH, MOST_LENGTH)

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
        reports = []
        for rows, labels, shares, step_size in zip(*batches, strict=True):
            reduced, lengths, pullback = self._scan(weights, rows)
            # Each array sent to TensorFlow costs some 20 µs, so the small ones go as one.
            small = [lengths, labels, shares, weights[self._head_start :]]
            packed = np.concatenate(small, dtype=np.float32)
            report, upstream, d_head, *extras = yield reduced, packed, *extras
            d_kernel, d_bias = pullback(upstream)
            gradient = np.concatenate([d_kernel.ravel(), d_bias, d_head])
            adam_in_place(weights, mean, variance, gradient, step_size * pace)
            if self._head.has_constraints:
                weights[self._head_start :] = self._head.constrained(weights[self._head_start :])
            reports.append(report.copy())
        losses, logits = np.split(np.array(reports), [1], axis=1)
        state = State(Parameters(weights, extras), mean, variance, pace)
        return state, losses[:, 0], logits.reshape(*batches.rows.shape, -1)

    def _scan(
        self, weights: np.ndarray, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, Pullback]:
        """The reduced map, the records' lengths, and the way back from the map's gradient."""
        width, size, rectifier = self._width, self._size, (self._slope, self._cap)
        kernel = weights[: self._head_start - self._filters].reshape(width, 4, -1)
        bias = weights[kernel.size : self._head_start]
        starts, lengths = self._sequences.offsets[rows], self._sequences.lengths[rows]
        length = self._sequences.batch_length(rows)
        bases = scan.gather(self._sequences.bases, starts, lengths, length, width, self._strands)
        batch, windows = (bases, lengths.repeat(self._strands)), -(-length // size)
        if self._strands == 2 and not self._fused:
            windows += -windows % strand_step(self._pooling)
        if self._kind == "max":
            reduced, where = scan.window_max(*batch, kernel, bias, size, windows)
        else:
            reduced = scan.window_mean(*batch, kernel, bias, size, windows, *rectifier)

        def pullback(upstream: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            upstream = upstream.reshape(reduced.shape)
            if self._kind == "max":
                return scan.window_max_gradient(*batch, where, upstream, width, size)
            return scan.window_mean_gradient(*batch, kernel, bias, upstream, size, *rectifier)

        return reduced.reshape(len(rows), -1, self._filters), lengths, pullback

    def _forward(self, inputs: tuple[Tensor, Tensor], training: bool) -> Tensor:
        x, lengths = inputs
        places = ops.arange(ops.shape(x)[1] // self._strands, dtype=lengths.dtype) * self._size
        mask = ops.tile(places < lengths[:, None], (1, self._strands))
        if self._strands == 2 and self._fused and self._fused.size is None:
            over_strands = masked_max if self._kind == "max" else masked_mean
            x, mask = over_strands(x, mask[:, :, None])[:, None], mask[:, :1]
        if not (self._fused and self._kind == "mean"):
            x = self._activation(x)
        if self._fused:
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
