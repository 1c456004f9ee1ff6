"""What all pooling methods share: windows, masks, and an opening maximum or mean."""

from typing import Any, Literal, NamedTuple

import keras
from keras import ops

Tensor = Any  # a tensor of whichever backend Keras runs on


class Reduction(NamedTuple):
    """The maximum or mean of each run of `size` positions, or of all. A short last run counts."""

    kind: Literal["max", "mean"]
    size: int | None = None


def masked_max(x: Tensor, mask: Tensor, axis: int = 1) -> Tensor:
    return ops.max(ops.where(mask, x, float("-inf")), axis=axis)


def masked_mean(x: Tensor, mask: Tensor, axis: int = 1) -> Tensor:
    count = ops.sum(ops.cast(mask, x.dtype), axis=axis)
    return ops.sum(ops.where(mask, x, 0), axis=axis) / ops.maximum(count, 1)


def _runs(x: Tensor, size: int) -> Tensor:
    """(batch, positions, channels) -> (batch, runs, size, channels), filled up with zeros."""
    batch, positions, channels = ops.shape(x)
    runs = (positions + size - 1) // size
    filled = ops.pad(x, [[0, 0], [0, runs * size - positions], [0, 0]])
    return ops.reshape(filled, (batch, runs, size, channels))


def _whole_windows(x: Tensor, size: int) -> Tensor:
    return _runs(x[:, : ops.shape(x)[1] // size * size], size)


class Pooling(keras.layers.Layer):
    """Pools (batch, positions, channels), leaving out the positions that `mask` marks False.

    With `window=None` the whole map becomes (batch, channels). Otherwise each full window of
    that many positions is pooled, giving (batch, windows, channels). Nothing pools to zero.

    A method implements `pool`. If it opens with a maximum or a mean, it says so in `starts_with`
    and `pool` gets the result; the trainer can then fuse that step into the convolution.
    """

    starts_with: Reduction | None = None

    def __init__(self, window: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.window = window

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        """(rows, positions, channels) -> (rows, channels).

        `mask` is (rows, positions, 1) with a True in every row, and `x` is 0 where it is False.
        """
        raise NotImplementedError

    def call(self, x: Tensor, mask: Tensor = None) -> Tensor:
        mask = ops.cast(ops.ones_like(x[:, :, 0]) if mask is None else mask, "bool")[:, :, None]
        if self.window is None:
            return self.finish(*self._start(x, mask))
        x, mask = _whole_windows(x, self.window), _whole_windows(mask, self.window)
        batch, windows, size, channels = ops.shape(x)
        rows = ops.reshape(x, (-1, size, channels)), ops.reshape(mask, (-1, size, 1))
        pooled = self.finish(*self._start(*rows))
        return ops.reshape(pooled, (batch, windows, pooled.shape[-1]))

    def finish(self, x: Tensor, mask: Tensor) -> Tensor:
        """All that follows `starts_with`."""
        empty = ops.logical_not(ops.any(mask, axis=1, keepdims=True))
        pooled = self.pool(ops.where(mask, x, 0), ops.logical_or(mask, empty))
        return ops.where(empty[:, 0], 0, pooled)

    def compute_mask(self, inputs: Tensor, mask: Tensor = None) -> Tensor:
        if mask is None or self.window is None:
            return None
        kept = ops.expand_dims(ops.cast(mask, "float32"), 2)
        return (
            ops.max_pool(kept, self.window, self.window, data_format="channels_last")[:, :, 0] > 0
        )

    def _start(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        if self.starts_with is None:
            return x, mask
        kind, size = self.starts_with
        x, mask = (_runs(x, size), _runs(mask, size)) if size else (x[:, None], mask[:, None])
        reduce = masked_max if kind == "max" else masked_mean
        return reduce(x, mask, axis=2), ops.any(mask, axis=2)
