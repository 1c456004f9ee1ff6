"""Runs any Keras model as it is written, with the cells of a stack side by side."""

import sys
import time
from typing import Any

import keras
import numpy as np
from keras import ops

from poolbench.data.sequences import Sequences
from poolbench.pooling.base import Tensor
from poolbench.training import backend
from poolbench.training.held import hold, take
from poolbench.training.optimisers import OPTIMISERS
from poolbench.training.step import (
    Batches,
    Parameters,
    Pure,
    State,
    criterion_of,
    flatten,
    select,
    unflatten,
)

COMPILING_SECONDS = 5  # roughly; a stack narrows once its idle places have wasted as much


class DenseEngine:
    """`inputs` are sequences, or any array of numbers with a first axis of records.

    With `whole_epochs`, the loop over steps is compiled too. That spares a GPU the wait for
    Python, but makes convolutions on a CPU several times slower.
    """

    def __init__(
        self,
        model: keras.Model,
        inputs: Sequences | np.ndarray,
        optimiser: str = "adam",
        whole_epochs: bool = False,
    ) -> None:
        self._update, self.criterion = OPTIMISERS[optimiser], criterion_of(model)
        network = keras.Model(model.input, model.get_layer("logits").output)
        self._outputs, self._fixed_length = network.output.shape[-1], model.input.shape[1]
        self._network = Pure(
            lambda x, training: network(x, training=training),
            model.trainable_variables,
            model.non_trainable_variables,
            self.criterion,
        )
        self.load(inputs)
        self._whole_epochs, self._width, self._wasted = whole_epochs, 0, 0.0
        # On a CPU, the wide convolutions over genotypes are quicker in oneDNN than in XLA.
        fused = whole_epochs or isinstance(inputs, Sequences)
        self._one_step, self._all_steps, self._all_logits = (
            backend.compiled(part, fused) for part in (self._step, self._steps, self._logits)
        )

    def load(self, inputs: Sequences | np.ndarray) -> None:
        self._inputs, self._held = inputs, hold(inputs)
        if isinstance(inputs, Sequences) and not self._fixed_length:
            self.lengths = inputs.lengths
        else:
            self.lengths = np.full(len(inputs), self._fixed_length or len(inputs[0]))

    def stack_size(self, batch_size: int) -> int:
        """On a CPU a stack would gain little, and a cell's rounding would depend on its company."""
        return sys.maxsize if self._whole_epochs else 1

    def train(self, state: State, batches: Batches) -> tuple[State, np.ndarray, np.ndarray]:
        cells, start = len(state.mean), time.perf_counter()
        state, lengths = self._widened(state, cells), list(map(self._length, batches.rows))
        batches = batches._replace(rows=batches.rows.astype(np.int32))
        # Filled in place: small tensors kept among the large ones would fragment the heap.
        losses = np.empty((self._width, len(lengths)), np.float32)
        logits = np.empty((*losses.shape, batches.rows.shape[1], self._outputs), np.float32)
        if self._whole_epochs and len(set(lengths)) == 1:
            positions = np.arange(lengths[0], dtype=np.int32)
            state, losses, logits = self._all_steps(
                (state, losses, logits), self._held, positions, batches
            )
        else:
            for step, length in enumerate(lengths):
                batch = Batches(*(np.asarray(part[step]) for part in batches))
                state, losses[:, step], logits[:, step] = self._one_step(
                    state, self._held, np.arange(length, dtype=np.int32), batch
                )
        results = select((state, losses, logits), slice(cells))
        self._wasted += (time.perf_counter() - start) * (1 - cells / self._width)
        return results

    def logits(self, parameters: Parameters, rows: np.ndarray) -> np.ndarray:
        cells, positions = len(parameters.weights), np.arange(self._length(rows), dtype=np.int32)
        widened = self._widened(parameters, cells)
        logits = self._all_logits(widened, self._held, positions, rows.astype(np.int32))
        return np.asarray(logits)[:cells]

    def _length(self, rows: np.ndarray) -> int:
        if isinstance(self._inputs, Sequences):
            return self._fixed_length or self._inputs.batch_length(rows)
        return self._inputs.shape[1]

    def _widened(self, stacked: Any, cells: int) -> Any:
        """Each width costs a compilation, so copies stand in for the cells that have stopped."""
        if cells > self._width or self._wasted > COMPILING_SECONDS:
            self._width, self._wasted = cells, 0.0
        return stacked if cells == self._width else select(stacked, np.arange(self._width) % cells)

    def _steps(self, start: Any, held: Any, positions: Tensor, batches: Batches) -> Any:
        def advance(step: Tensor, carried: Any) -> Any:
            state, losses, logits = carried
            batch = Batches(*(part[step] for part in batches))
            state, loss, own = self._step(state, held, positions, batch)
            losses = ops.slice_update(losses, [0, step], loss[:, None])
            return state, losses, ops.slice_update(logits, [0, step, 0, 0], own[:, None])

        return ops.fori_loop(0, batches.rows.shape[0], advance, start)

    def _step(self, stacked: State, held: Any, positions: Tensor, batch: Batches) -> Any:
        x = take(held, batch.rows, positions)

        def step(state: State) -> tuple[State, Tensor, Tensor]:
            (weights, extras), mean, variance, pace = state
            (loss, (logits, extras)), gradients = backend.with_gradient(self._network.loss)(
                unflatten(weights, self._network.trainable), extras, x, batch.labels, batch.shares
            )
            weights, mean, variance = self._update(
                weights, mean, variance, flatten(gradients), batch.step_sizes * pace
            )
            if self._network.has_constraints:
                weights = self._network.constrained(weights)
            return State(Parameters(weights, extras), mean, variance, pace), loss, logits

        return backend.vectorised(step, stacked)

    def _logits(self, stacked: Parameters, held: Any, positions: Tensor, rows: Tensor) -> Tensor:
        x, variables = take(held, rows, positions), self._network.trainable
        return backend.vectorised(
            lambda own: self._network(unflatten(own.weights, variables), own.extras, x)[0], stacked
        )
