"""Trains Promoter-CNNs side by side, each on its own promoter, by plain gradient descent.

What the convolutions give at a position depends on four calls alone, so their Keras layers run
once for each of the 256 patterns, not for each person and position. The dense layer after them
is then a sum over table rows, and the rest runs as compiled Keras. The result is the model's own.
"""

from collections.abc import Iterable
from functools import partial, reduce

import keras
import numpy as np
from keras import ops
from numpy.lib.stride_tricks import sliding_window_view

from poolbench.genotypes.calls import MISSING
from poolbench.pooling.base import Tensor
from poolbench.screening.pattern_sums import PATTERNS, UNITS, descend, pattern_sums, tally
from poolbench.training import backend
from poolbench.training.simd import aligned_stack
from poolbench.training.step import Batches, Function, Parameters, Pure, flatten, stack, unflatten

_CALLS = np.arange(4, dtype=np.float32) + MISSING
_PATTERNS = np.indices([4] * 4).reshape(4, -1).T  # of indices into _CALLS
_PREDICTION_BATCH = 128


class PatternEngine:
    def __init__(self, model: keras.Model) -> None:
        self._model, self._wide = model, model.get_layer("wide")
        first = model.layers.index(self._wide)
        self._rest = model.layers[first + 1 : -1]
        self._front = Pure(self._table, *_variables(model.layers[:first]))
        weights, extras = _variables(self._rest)
        self._head = Pure(self._logits, [self._wide.bias, *weights], extras)
        self._tables = _stacked(partial(_run, self._front, training=True))
        self._final_tables = _stacked(partial(_run, self._front, training=False))
        self._final_logits = _stacked(partial(_run, self._head, training=False))
        self._front_step, self._head_step = _stacked(self._step_front), _stacked(self._step_head)

    def train_and_predict(
        self, windows: np.ndarray, epochs: Iterable[Batches], held_out: np.ndarray
    ) -> np.ndarray:
        """For (networks, people, WINDOW) calls, the logits of each network's held-out people."""
        calls = (windows - MISSING).astype(np.uint8)
        patterns = sliding_window_view(calls, 4, axis=2) @ np.array([64, 16, 4, 1], np.uint8)
        kernel = self._wide.kernel.numpy().reshape(patterns.shape[2], -1, self._wide.units)
        kernel = np.pad(kernel, [(0, 0), (0, 0), (0, UNITS - self._wide.units)])
        front, head = stack([(self._front.parameters(), self._head.parameters())] * len(calls))
        weights = aligned_stack([kernel] * len(calls))

        for batches in epochs:
            for rows, labels, shares, rate in zip(*batches, strict=True):
                batch, rate = patterns.take(rows, axis=1), np.asarray(rate)
                counts = np.hstack([tally(calls.take(rows, axis=1), 4), tally(batch, PATTERNS)])
                tables = np.asarray(self._tables((front, counts)))
                sums = pattern_sums(batch, tables, weights)
                head, upstream = self._head_step((head, sums), labels, shares, rate)
                d_tables = descend(batch, tables, weights, np.asarray(upstream), float(rate))
                front = self._front_step((front, counts, d_tables), rate)

        tables, logits = np.asarray(self._final_tables((front, counts))), []
        for first in range(0, len(held_out), _PREDICTION_BATCH):
            batch = patterns.take(np.resize(held_out[first:], _PREDICTION_BATCH), axis=1)
            logits.append(self._final_logits((head, pattern_sums(batch, tables, weights))))
        return np.concatenate(logits, axis=1)[:, : len(held_out)]

    def _table(self, counts: Tensor, training: bool) -> Tensor:
        def stage(name: str, x: Tensor, counts: Tensor) -> Tensor:
            layer, norm = self._model.get_layer(name), self._model.get_layer(f"{name}_norm")
            x = x @ ops.reshape(layer.kernel, (-1, layer.filters)) + layer.bias
            return ops.softplus(
                _normalised(norm, x, counts) if training else norm(x[:, None])[:, 0]
            )

        by_call = stage("calls", ops.convert_to_tensor(_CALLS[:, None]), counts[:4])
        chosen = ops.one_hot(_PATTERNS.ravel(), 4) @ by_call
        return stage("patterns", ops.reshape(chosen, (PATTERNS, -1)), counts[4:])

    def _logits(self, sums: Tensor, training: bool) -> Tensor:
        x = sums[:, : self._wide.units] + self._wide.bias
        return reduce(lambda x, layer: layer(x, training=training), self._rest, x)

    def _step_head(
        self, own: tuple[Parameters, Tensor], labels: Tensor, shares: Tensor, rate: Tensor
    ) -> tuple[Parameters, Tensor]:
        (weights, extras), sums = own
        (_, (_, extras)), (upstream, *slopes) = backend.with_gradient(
            lambda x: self._head.loss(x[1:], extras, x[0], labels, shares)
        )([sums, *unflatten(weights, self._head.trainable)])
        return Parameters(weights - rate * flatten(slopes), extras), upstream

    def _step_front(self, own: tuple[Parameters, Tensor, Tensor], rate: Tensor) -> Parameters:
        (weights, extras), counts, upstream = own

        def pulled(variables: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
            table, after, _ = self._front(variables, extras, counts, training=True)
            return ops.sum(table * upstream), after

        variables = unflatten(weights, self._front.trainable)
        (_, after), slopes = backend.with_gradient(pulled)(variables)
        return Parameters(weights - rate * flatten(slopes), after)


def _normalised(norm: keras.layers.BatchNormalization, x: Tensor, counts: Tensor) -> Tensor:
    """What `norm` does in training to a batch that has each row of `x` that many times."""
    shares = (counts / ops.sum(counts))[:, None]
    mean = ops.sum(shares * x, axis=0)
    variance = ops.sum(shares * ops.square(x - mean), axis=0)
    for moving, now in (norm.moving_mean, mean), (norm.moving_variance, variance):
        moving.assign(moving * norm.momentum + now * (1 - norm.momentum))
    return ops.batch_normalization(x, mean, variance, 1, norm.beta, norm.gamma, norm.epsilon)


def _variables(layers: list[keras.Layer]) -> tuple[list[keras.Variable], list[keras.Variable]]:
    trainable = [variable for layer in layers for variable in layer.trainable_variables]
    return trainable, [variable for layer in layers for variable in layer.non_trainable_variables]


def _run(part: Pure, own: tuple[Parameters, Tensor], training: bool) -> Tensor:
    (weights, extras), inputs = own
    return part(unflatten(weights, part.trainable), extras, inputs, training)[0]


def _stacked(function: Function) -> Function:
    """Compiled for a stack in its first argument. The networks share any others."""
    return backend.compiled(
        lambda own, *shared: backend.vectorised(lambda one: function(one, *shared), own)
    )
