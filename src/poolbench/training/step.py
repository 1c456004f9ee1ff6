"""The parts of a training step that both ways of scanning share, as pure functions.

A model's trainable weights are one flat vector, so that Adam is a single pass over it and a
stack of models is a matrix. Its `extras` are the rest: dropout seeds, batch-norm statistics.
"""

import math
from collections.abc import Callable, Generator, Sequence
from typing import Any, NamedTuple, Protocol, Self

import keras
import numpy as np
from keras import ops

from poolbench.pooling.base import Tensor
from poolbench.pooling.capsule import CapsuleRouting, margin_loss

Function = Callable[..., Any]
Conversation = Generator[Sequence[np.ndarray], Sequence[np.ndarray], Any]
Criterion = Callable[[Tensor, Tensor], Tensor]  # each record's loss, from logits and labels


class Parameters(NamedTuple):
    weights: Tensor
    extras: list[Tensor]


class State(NamedTuple):
    """Models in training. In a stack, every array has a first axis of cells."""

    parameters: Parameters
    mean: Tensor
    variance: Tensor
    pace: Tensor  # the share of the learning rate that is left

    @classmethod
    def at_start(cls, stacked: Parameters) -> Self:
        mean, variance = np.zeros((2, *stacked.weights.shape), np.float32)
        return cls(stacked, mean, variance, np.ones(len(mean), np.float32))


class Batches(NamedTuple):
    """An epoch, with a first axis of steps. The last batch is filled up with rows of no share."""

    rows: np.ndarray
    labels: np.ndarray
    shares: np.ndarray  # of each row in its batch's loss
    step_sizes: np.ndarray


class Engine(Protocol):
    """A way to run stacks of one architecture on one data set's inputs."""

    lengths: np.ndarray  # of each record, as the model reads it
    criterion: Criterion

    def load(self, inputs: Any) -> None:
        """Go on with other inputs of the same shapes."""

    def stack_size(self, batch_size: int) -> int:
        """How many cells to train at once."""

    def train(self, state: State, batches: Batches) -> tuple[State, np.ndarray, np.ndarray]:
        """The state after the batches, the losses as (cells, steps), and the logits behind them."""

    def logits(self, parameters: Parameters, rows: np.ndarray) -> np.ndarray:
        """(cells, rows, outputs)"""


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """Per record. A single output is the log-odds of class 1."""
    if logits.shape[-1] == 1:
        return ops.softplus(logits[..., 0] * (1 - 2 * ops.cast(labels, logits.dtype)))
    picked = ops.sum(ops.one_hot(labels, logits.shape[-1]) * logits, axis=-1)
    return ops.logsumexp(logits, axis=-1) - picked


def criterion_of(model: keras.Model) -> Criterion:
    routes = any(isinstance(layer, CapsuleRouting) for layer in model.layers)
    return margin_loss if routes else cross_entropy


def flatten(arrays: Sequence[Tensor]) -> Tensor:
    return ops.concatenate([ops.reshape(array, (-1,)) for array in arrays])


def unflatten(flat: Tensor, variables: Sequence[keras.Variable]) -> list[Tensor]:
    ends = np.cumsum([math.prod(v.shape) for v in variables]).tolist()
    return [
        ops.reshape(flat[start:end], v.shape)
        for v, start, end in zip(variables, [0, *ends], ends, strict=False)
    ]


def parameters_of(model: keras.Model) -> Parameters:
    return Pure(model, model.trainable_variables, model.non_trainable_variables).parameters()


def set_parameters(model: keras.Model, parameters: Parameters) -> None:
    variables = model.trainable_variables + model.non_trainable_variables
    values = unflatten(parameters.weights, model.trainable_variables) + parameters.extras
    for variable, value in zip(variables, values, strict=True):
        variable.assign(value)


def stack(cells: Sequence[Any]) -> Any:
    return keras.tree.map_structure(lambda *arrays: np.stack(arrays), *cells)


def select(stacked: Any, cells: int | slice | np.ndarray) -> Any:
    return keras.tree.map_structure(lambda array: np.asarray(array)[cells], stacked)


class Pure(NamedTuple):
    """Keras layers, `forward(inputs, training) -> logits`, as functions of their variables."""

    forward: Callable[[Any, bool], Tensor]
    trainable: list[keras.Variable]
    extras: list[keras.Variable]
    criterion: Criterion = cross_entropy

    def __call__(
        self, weights: list[Tensor], extras: Sequence[Tensor], inputs: Any, training: bool = False
    ) -> tuple[Tensor, list[Tensor], list[Tensor]]:
        """Logits, the extras after the call, and the losses that layers added."""
        mapping = list(zip(self.trainable + self.extras, [*weights, *extras], strict=True))
        with keras.StatelessScope(state_mapping=mapping, collect_losses=True) as scope:
            logits = self.forward(inputs, training)
        return logits, [scope.get_current_value(variable) for variable in self.extras], scope.losses

    def loss(
        self,
        weights: list[Tensor],
        extras: Sequence[Tensor],
        inputs: Any,
        labels: Tensor,
        shares: Tensor,
    ) -> tuple[Tensor, tuple[Tensor, list[Tensor]]]:
        logits, extras, added = self(weights, extras, inputs, training=True)
        pairs = zip(self.trainable, weights, strict=True)
        penalties = [v.regularizer(weight) for v, weight in pairs if v.regularizer]
        loss = ops.sum(self.criterion(logits, labels) * shares)
        return sum(map(ops.sum, added + penalties), loss), (logits, extras)

    def parameters(self) -> Parameters:
        weights = np.concatenate([variable.numpy().ravel() for variable in self.trainable])
        return Parameters(weights, [variable.numpy() for variable in self.extras])

    @property
    def has_constraints(self) -> bool:
        return any(variable.constraint for variable in self.trainable)

    def constrained(self, flat: Tensor) -> Tensor:
        pairs = zip(self.trainable, unflatten(flat, self.trainable), strict=True)
        return flatten([v.constraint(weight) if v.constraint else weight for v, weight in pairs])
