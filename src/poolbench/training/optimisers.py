"""Optimisers as pure functions, equal to Keras's, which cannot run statelessly on TensorFlow."""

import numba
import numpy as np
from numba.extending import register_jitable

from poolbench.config.settings import Training
from poolbench.pooling.base import Tensor

BETA_1, BETA_2 = 0.9, 0.999
_NEW_1, _NEW_2, _EPSILON, _HALF = np.array([1 - BETA_1, 1 - BETA_2, 1e-7, 0.5], np.float32)


# These two flags let LLVM turn the power of a half into a vector square root.
@register_jitable(fastmath={"ninf", "nsz"}, error_model="numpy")
def adam(
    weights: Tensor, mean: Tensor, variance: Tensor, gradient: Tensor, step_size: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """In plain operators, so that Numba and every Keras backend can compile it."""
    mean = mean + (gradient - mean) * _NEW_1
    variance = variance + (gradient * gradient - variance) * _NEW_2
    return weights - step_size * mean / (variance**_HALF + _EPSILON), mean, variance


def adagrad(
    weights: Tensor, mean: Tensor, variance: Tensor, gradient: Tensor, step_size: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """From sums of zero, as in the Keras of ALS-Net's time."""
    variance = variance + gradient * gradient
    return weights - step_size * gradient / (variance**_HALF + _EPSILON), mean, variance


def sgd(
    weights: Tensor, mean: Tensor, variance: Tensor, gradient: Tensor, step_size: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    return weights - step_size * gradient, mean, variance


OPTIMISERS = {"adam": adam, "adagrad": adagrad, "sgd": sgd}


def step_sizes(training: Training, done: int, count: int) -> np.ndarray:
    """The rates of the `count` steps that follow `done` steps. Adam's correct for its bias."""
    steps = np.arange(done + 1, done + count + 1)
    rates = training.learning_rate / (1 + training.step_decay * (steps - 1))
    if training.optimiser == "adam":
        rates = rates * np.sqrt(1 - BETA_2**steps) / (1 - BETA_1**steps)
    return rates.astype(np.float32)


@numba.njit(nogil=True, cache=True)
def adam_in_place(
    weights: np.ndarray,
    mean: np.ndarray,
    variance: np.ndarray,
    gradient: np.ndarray,
    step_sizes: np.ndarray,
) -> None:
    """Each has a first axis of cells."""
    for cell, step_size in enumerate(step_sizes):
        w, m, v, g = weights[cell], mean[cell], variance[cell], gradient[cell]
        for i in range(len(w)):
            w[i], m[i], v[i] = adam(w[i], m[i], v[i], g[i], step_size)
