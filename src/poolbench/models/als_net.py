from functools import partial

import keras
from keras import layers, ops

from poolbench.config.cells import Cell
from poolbench.config.cohorts import WINDOW
from poolbench.models.head import Head
from poolbench.models.layers import batch_norm
from poolbench.pooling.base import Tensor

# He's weights: from Keras's default, the signal fades, and half of all seeds never leave chance.
_conv = partial(layers.Conv2D, padding="same", activation="relu", kernel_initializer="he_uniform")


def _separable(filters: int) -> keras.Layer:
    return layers.SeparableConv2D(
        filters,
        2,
        padding="same",
        activation="relu",
        depthwise_initializer=keras.initializers.VarianceScaling(mode="fan_out"),
        pointwise_initializer="he_uniform",
    )


def _block(x: Tensor, filters: int, sizes: tuple[int, ...] = (2, 2, 2)) -> Tensor:
    for size in sizes:
        x = _conv(filters, size)(x)
    return x


def als_net(cell: Cell, classes: int, length: int) -> keras.Model:
    """Each promoter becomes a channel of a 16 x 16 image (Yin et al. 2019)."""
    genotypes = keras.Input((length, 1), name="genotypes")
    x = layers.Conv1D(256, WINDOW, strides=WINDOW, name="scan")(genotypes)
    x = layers.ReLU()(batch_norm()(layers.Conv1D(256, 1)(x)))
    x = _block(ops.reshape(ops.swapaxes(x, 1, 2), (-1, 16, 16, length // WINDOW)), 64, (3, 2, 2))
    trunk = _conv(256, 1)(layers.MaxPooling2D()(_separable(128)(layers.MaxPooling2D()(x))))
    separated, plain = _separable(64)(_block(trunk, 64, (2, 2))), _block(trunk, 64)
    joined = layers.MaxPooling2D((1, 2))(_block(ops.concatenate([plain, separated], axis=2), 128))
    first = _block(joined, 64)
    second = _block(separated + plain + first, 64)
    last = ops.reshape(_block(second + first, 128), (-1, 16, 128))
    head = Head(cell, classes, hidden=[16], softmax=True, fixed_positions=True)
    return keras.Model(genotypes, head(last), name="als_net")
