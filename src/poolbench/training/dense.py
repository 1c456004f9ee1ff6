"""Runs any Keras model as it is written, with the cells of a stack side by side."""

from collections.abc import Callable
from functools import partial

import keras
import numpy as np
from keras import ops

from poolbench.data.sequences import Sequences
from poolbench.pooling.base import Tensor
from poolbench.training import backend
from poolbench.training.optimisers import OPTIMISERS
from poolbench.training.step import (
    Batches,
    Parameters,
    Pure,
    State,
    criterion_of,
    flatten,
    unflatten,
)


class DenseEngine:
    """`inputs` are sequences, or any array of numbers with a first axis of records."""

    def __init__(
        self, model: keras.Model, inputs: Sequences | np.ndarray, optimiser: str = "adam"
    ) -> None:
        self._update, self.criterion = OPTIMISERS[optimiser], criterion_of(model)
        network = keras.Model(model.input, model.get_layer("logits").output)
        self._outputs = network.output.shape[-1]
        self._network = Pure(
            lambda x, training: network(ops.cast(x, "float32"), training=training),
            model.trainable_variables,
            model.non_trainable_variables,
            self.criterion,
        )
        self._take: Callable[[np.ndarray], np.ndarray]
        if isinstance(inputs, Sequences):
            self._take = partial(inputs.one_hot, length=model.input.shape[1])
            self.positions = inputs.longest
        else:
            self._take, self.positions = inputs.__getitem__, inputs.shape[1]
        self._step_all = backend.compiled(
            lambda state, *batch: backend.vectorised(lambda s: self._step(s, *batch), state)
        )
        self._logits_all = backend.compiled(
            lambda parameters, x: backend.vectorised(lambda p: self._logits(p, x), parameters)
        )

    def train(self, state: State, batches: Batches) -> tuple[State, np.ndarray, np.ndarray]:
        # Filled in place: small tensors kept among the large ones would fragment the heap.
        losses = np.empty((len(state.mean), len(batches.rows)), np.float32)
        logits = np.empty((*losses.shape, batches.rows.shape[1], self._outputs), np.float32)
        for step, (rows, *rest) in enumerate(zip(*batches, strict=True)):
            state, losses[:, step], logits[:, step] = self._step_all(
                state, self._take(rows), *map(np.asarray, rest)
            )
        return state, losses, logits

    def logits(self, parameters: Parameters, rows: np.ndarray) -> np.ndarray:
        return np.asarray(self._logits_all(parameters, self._take(rows)))

    def _step(
        self, state: State, x: Tensor, labels: Tensor, shares: Tensor, step_size: Tensor
    ) -> tuple[State, Tensor, Tensor]:
        (weights, extras), mean, variance, pace = state
        (loss, (logits, extras)), gradients = backend.with_gradient(self._network.loss)(
            unflatten(weights, self._network.trainable), extras, x, labels, shares
        )
        gradient = flatten(gradients)
        weights, mean, variance = self._update(weights, mean, variance, gradient, step_size * pace)
        if self._network.has_constraints:
            weights = self._network.constrained(weights)
        return State(Parameters(weights, extras), mean, variance, pace), loss, logits

    def _logits(self, parameters: Parameters, x: Tensor) -> Tensor:
        weights = unflatten(parameters.weights, self._network.trainable)
        return self._network(weights, parameters.extras, x)[0]
