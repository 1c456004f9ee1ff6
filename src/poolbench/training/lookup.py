"""Runs a model's first layer as Numba look-ups, and the rest (its head) as compiled Keras."""

import math
from itertools import pairwise, starmap

import keras
import numpy as np
from keras import ops

from poolbench.data.sequences import Sequences
from poolbench.pooling.base import Tensor
from poolbench.training import backend
from poolbench.training.first_layer import FirstLayer, stacked
from poolbench.training.optimisers import adam_in_place
from poolbench.training.simd import aligned_stack
from poolbench.training.step import (
    Batches,
    Conversation,
    Parameters,
    Pure,
    State,
    criterion_of,
    flatten,
    unflatten,
)

LARGE = 2**16  # values; copying more costs as much as sending them to the head on their own
ROOM = 2**17  # values of a stack, so that a step stays in the second-level cache
MOST_IN_A_STACK = 8


class LookupEngine:
    """A stack shares each batch and each exchange with the head. All else is done for one cell at
    a time, by the same code, so that a cell's arithmetic is the same in any stack."""

    def __init__(self, model: keras.Model, sequences: Sequences) -> None:
        self.load(sequences)
        self._first, self.criterion = FirstLayer(model), criterion_of(model)
        pooled, logits = (model.get_layer(name).output for name in ("pooling", "logits"))
        self._classifier, rest = keras.Model(pooled, logits), model.trainable_variables[2:]
        self._head = Pure(self._forward, rest, model.non_trainable_variables, self.criterion)

        # The head's weights travel in pieces: each large variable, and the runs between them.
        sizes = np.array([math.prod(variable.shape) for variable in rest], int)
        ends = sizes.cumsum()
        edges = {0, *(ends - sizes)[sizes > LARGE], *ends[sizes > LARGE], sizes.sum()}
        self._pieces = list(starmap(slice, pairwise(sorted(map(int, edges)))))

        self._relay = backend.Relay(self._head_gradients)
        self._compiled_logits = backend.compiled(self._head_logits)

    def load(self, inputs: Sequences) -> None:
        self._sequences, self.lengths = inputs, inputs.lengths

    def stack_size(self, batch_size: int) -> int:
        """Small models gain from company; large ones would push each other out of the cache."""
        values = batch_size * self._first.values_per_record(self._sequences.longest)
        values += sum(math.prod(variable.shape) for variable in self._head.trainable)
        return min(max(ROOM // values, 1), MOST_IN_A_STACK)

    def train(self, state: State, batches: Batches) -> tuple[State, np.ndarray, np.ndarray]:
        return self._relay(self._steps(state, batches), len(batches.rows))

    def logits(self, parameters: Parameters, rows: np.ndarray) -> np.ndarray:
        batch, logits = self._first.gather(self._sequences, rows), []
        lengths = self._first.record_lengths(batch)
        for weights, *extras in zip(parameters.weights, *parameters.extras, strict=True):
            first, head = np.split(weights, [self._first.weight_count])
            maps, _ = self._first.reduce(batch, first)
            logits.append(self._compiled_logits(maps, lengths, head, extras))
        return np.stack(logits)

    def _steps(self, state: State, batches: Batches) -> Conversation:
        (weights, extras), mean, variance, pace = state
        pieces, means, variances = map(self._in_pieces, (weights, mean, variance))
        first, *head = pieces
        # Filled in place: small arrays kept among the large ones would fragment the heap.
        (steps, records), outputs = batches.rows.shape, self._classifier.output.shape[-1]
        reports = np.empty((len(pace), steps, 1 + records * outputs), np.float32)
        for step, (rows, labels, shares, step_size) in enumerate(zip(*batches, strict=True)):
            batch = self._first.gather(self._sequences, rows)
            shared = np.array([self._first.record_lengths(batch), labels, shares], np.float32)
            maps, pullbacks = zip(*(self._first.reduce(batch, own) for own in first), strict=True)
            reports[:, step], upstream, *rest = yield shared, stacked(maps), *head, *extras
            d_first = np.array([back(own) for back, own in zip(pullbacks, upstream, strict=True)])
            gradients, extras = [d_first, *rest[: len(head)]], rest[len(head) :]
            for piece in zip(pieces, means, variances, gradients, strict=True):
                adam_in_place(*piece, step_size * pace)
            if self._head.has_constraints:
                held = np.array([self._head.constrained(own) for own in np.hstack(head)])
                for own, span in zip(head, self._pieces, strict=True):
                    own[:] = held[:, span]
        parameters = Parameters(np.hstack(pieces), list(map(np.array, extras)))
        state = State(parameters, np.hstack(means), np.hstack(variances), pace)
        return state, reports[:, :, 0], reports[:, :, 1:].reshape(-1, steps, records, outputs)

    def _in_pieces(self, whole: np.ndarray) -> list[np.ndarray]:
        first, head = np.split(whole, [self._first.weight_count], axis=1)
        return [aligned_stack(part) for part in (first, *(head[:, p] for p in self._pieces))]

    def _forward(self, inputs: tuple[Tensor, Tensor], training: bool) -> Tensor:
        return self._classifier(self._first.finish(*inputs, training), training=training)

    def _head_logits(self, maps: Tensor, lengths: Tensor, head: Tensor, extras: Tensor) -> Tensor:
        return self._head(unflatten(head, self._head.trainable), extras, (maps, lengths))[0]

    def _head_gradients(self, shared: Tensor, maps: Tensor, *rest: Tensor) -> list[Tensor]:
        head, extras = rest[: len(self._pieces)], rest[len(self._pieces) :]
        lengths, labels = ops.cast(shared[0], "int32"), ops.cast(shared[1], "int32")
        (loss, (logits, extras)), (upstream, *d_head) = backend.with_gradient(
            lambda x: self._head.loss(x[1:], extras, (x[0], lengths), labels, shared[2])
        )([maps, *unflatten(flatten(head), self._head.trainable)])
        pieces = (flatten(d_head)[piece] for piece in self._pieces)
        return [flatten([loss, logits]), upstream, *pieces, *extras]
