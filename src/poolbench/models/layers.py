"""Layers that architectures share."""

from functools import partial

import keras
from keras import ops

from poolbench.config.cells import Cell
from poolbench.pooling.base import Pooling, Tensor
from poolbench.pooling.registry import methods

# All are non-decreasing, which lets the look-up scan take maxima before activating.
ACTIVATIONS = {
    "leaky_relu": partial(keras.layers.ReLU, negative_slope=0.5, max_value=10.0),
    "relu": keras.layers.ReLU,
    "exponential": partial(keras.layers.Activation, "exponential"),
}


@keras.saving.register_keras_serializable("poolbench")
class SequenceMask(keras.layers.Layer):
    """True up to a one-hot sequence's last known base. Conv1D drops Keras's own masks."""

    def call(self, x: Tensor) -> Tensor:
        positions = ops.arange(ops.shape(x)[1])
        known = ops.any(ops.not_equal(x, 0), axis=2)
        return positions <= ops.max(ops.where(known, positions, -1), axis=1, keepdims=True)


def pooling_layer(cell: Cell) -> Pooling:
    return methods()[cell.pooling].layer_class()(**cell.options, name="pooling")


def classifier(classes: int) -> tuple[keras.Layer, keras.Layer]:
    """The layers to logits and on to probabilities. Two classes share one sigmoid output."""
    outputs, link = (1, "sigmoid") if classes == 2 else (classes, "softmax")
    return keras.layers.Dense(outputs, name="logits"), keras.layers.Activation(link, name=link)
