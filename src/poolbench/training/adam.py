"""Adam as a pure function, equal to Keras's, which cannot run statelessly on TensorFlow."""

import numba
import numpy as np
from numba.extending import register_jitable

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


def step_sizes(learning_rate: float, done: int, count: int) -> np.ndarray:
    """Adam's bias-corrected rates for the `count` steps that follow `done` steps."""
    steps = np.arange(done + 1, done + count + 1)
    return (learning_rate * np.sqrt(1 - BETA_2**steps) / (1 - BETA_1**steps)).astype(np.float32)


@numba.njit(nogil=True, cache=True)
def adam_in_place(
    weights: np.ndarray,
    mean: np.ndarray,
    variance: np.ndarray,
    gradient: np.ndarray,
    step_size: np.float32,
) -> None:
    for i in range(len(weights)):
        weights[i], mean[i], variance[i] = adam(
            weights[i], mean[i], variance[i], gradient[i], step_size
        )
