"""Layers that architectures share."""

import math
from functools import partial
from typing import Any

import keras
from keras import ops

from poolbench.config.cells import Cell
from poolbench.errors import InputError
from poolbench.pooling.base import Tensor

MOST_WEIGHTS = 200_000_000  # in one layer; training takes some 80 bytes for each

# All are non-decreasing, which lets the look-up scan take maxima before activating.
ACTIVATIONS = {
    "leaky_relu": partial(keras.layers.ReLU, negative_slope=0.5, max_value=10.0),
    "relu": keras.layers.ReLU,
    "exponential": partial(keras.layers.Activation, "exponential"),
}
# Keras's momentum of 0.99 leaves the statistics near their start after a small cohort's few steps.
batch_norm = partial(keras.layers.BatchNormalization, momentum=0.9)


@keras.saving.register_keras_serializable("poolbench")
class SequenceMask(keras.layers.Layer):
    """True up to a one-hot sequence's last known base. Conv1D drops Keras's own masks.

    `skip` leaves out the first positions, to match a convolution without padding.
    """

    def __init__(self, skip: int = 0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.skip = skip

    def call(self, x: Tensor) -> Tensor:
        positions = ops.arange(ops.shape(x)[1])
        known = ops.any(ops.not_equal(x, 0), axis=2)
        return positions[self.skip :] <= ops.max(
            ops.where(known, positions, -1), axis=1, keepdims=True
        )


def flattened(windows: Tensor) -> Tensor:
    """As Keras's Flatten, which would warn that the mask ends here."""
    return ops.reshape(windows, (-1, math.prod(windows.shape[1:])))


def require_room(cell: Cell, positions: int, classes: int) -> None:
    """For a model that connects every window of a map of `positions` to its classifier."""
    assert cell.kernels
    window = cell.options["window"]
    if positions < (window or 1):
        raise InputError(
            f"the sequences are too short for a kernel_length of {cell.kernel_length}"
            + (f" and a pooling window of {window}." if window else ".")
        )
    windows = positions // window * (2 if cell.strands == "both" else 1) if window else 1
    if (weights := windows * cell.kernels * (cell.hidden or classes)) > MOST_WEIGHTS:
        raise InputError(
            f"{cell.model} would have {weights:,} weights, and the limit is {MOST_WEIGHTS:,}. Use "
            "fewer kernels or hidden units, a wider pooling window or a shorter `length`."
        )
