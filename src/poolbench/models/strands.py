"""Scanning both strands with the same kernels."""

from typing import Any

import keras
from keras import ops

from poolbench.pooling.base import Pooling, Tensor
from poolbench.pooling.capsule import CapsuleRouting


def strand_step(pooling: Pooling) -> int:
    """The second strand's map starts at a multiple of this, so that it pools as the first does.

    No window then spans both strands, and even positions stay even.
    """
    if isinstance(pooling, CapsuleRouting):
        return pooling.stride
    return pooling.window or (pooling.starts_with and pooling.starts_with.size) or 2


@keras.saving.register_keras_serializable("poolbench")
class OtherStrand(keras.layers.Layer):
    """The reverse complement of one-hot DNA, with the padding still at the end."""

    def call(self, dna: Tensor, inside: Tensor) -> Tensor:
        lengths = ops.sum(ops.cast(inside, "int32"), axis=1, keepdims=True)
        mirrored = ops.maximum(lengths - 1 - ops.arange(ops.shape(dna)[1]), 0)
        reverse = ops.take_along_axis(dna, mirrored[:, :, None], axis=1)
        return ops.where(inside[:, :, None], ops.flip(reverse, axis=2), 0)

    def compute_output_shape(self, dna_shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return dna_shape


@keras.saving.register_keras_serializable("poolbench")
class EndToEnd(keras.layers.Layer):
    """Joins two strands' maps or masks along positions, each filled up to a multiple of `step`."""

    def __init__(self, step: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.step = step

    def call(self, first: Tensor, second: Tensor) -> Tensor:
        filling = [[0, 0], [0, -ops.shape(first)[1] % self.step], [0, 0]][: len(first.shape)]
        return ops.concatenate([ops.pad(first, filling), ops.pad(second, filling)], axis=1)

    def compute_output_spec(self, first: Tensor, second: Tensor) -> keras.KerasTensor:
        batch, positions, *channels = first.shape
        joined = positions and 2 * (positions + -positions % self.step)
        return keras.KerasTensor((batch, joined, *channels), first.dtype)
