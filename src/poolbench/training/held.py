"""A data set's inputs on the device, a byte a base, and the way from them to a batch."""

from typing import NamedTuple

import numpy as np
from keras import ops

from poolbench.data.sequences import Sequences
from poolbench.pooling.base import Tensor


class HeldDNA(NamedTuple):
    bases: Tensor
    offsets: Tensor
    blends: Tensor


def hold(inputs: Sequences | np.ndarray) -> HeldDNA | Tensor:
    if not isinstance(inputs, Sequences):
        return ops.convert_to_tensor(inputs)
    arrays = inputs.bases, inputs.offsets.astype(np.int32), inputs.blends
    return HeldDNA(*map(ops.convert_to_tensor, arrays))


def take(held: HeldDNA | Tensor, rows: Tensor, positions: Tensor) -> Tensor:
    """A model's input. `positions` counts up to the length that DNA is padded to."""
    if not isinstance(held, HeldDNA):
        return ops.cast(ops.take(held, rows, axis=0), "float32")
    places = ops.take(held.offsets, rows)[:, None] + positions
    inside = places < ops.take(held.offsets, rows + 1)[:, None]
    places = ops.where(inside, places, 0)
    codes = ops.cast(ops.take(held.bases, places), "int32")
    x = ops.cast(ops.equal(codes[:, :, None], ops.arange(4)), "float32")
    if blended := held.blends.shape[0]:
        places = places - (held.bases.shape[0] - blended)
        shares = ops.cast(ops.take(held.blends, ops.maximum(places, 0), axis=0), "float32")
        x = ops.where((places >= 0)[:, :, None], shares, x)
    return ops.where(inside[:, :, None], x, 0)
