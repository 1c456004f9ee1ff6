"""What all pooling methods share: windows, masks, and an opening maximum or mean."""

from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal, NamedTuple

import keras
from keras import ops

Tensor = Any  # a tensor of whichever backend Keras runs on
_SHORT = 8  # up to this many positions, XLA is several times quicker with them taken one by one


class Reduction(NamedTuple):
    """The maximum or mean of each run of `size` positions, or of all. A short last run counts."""

    kind: Literal["max", "mean"]
    size: int | None = None


@dataclass(frozen=True)
class Summary:
    """A few values that can stand in for a window: its `largest` so many, the maxima or means of
    every `step`th position from each start, or two that have the same maximum and mean as it."""

    kind: Literal["max", "mean", "max_and_mean"]
    largest: int = 1
    step: int = 1

    def __post_init__(self) -> None:
        ranked = self.largest > 1 and (self.kind != "max" or self.step > 1)
        if ranked or (self.kind == "max_and_mean" and self.step > 1):
            raise ValueError(f"{self} mixes two summaries.")


def _is_short(size: Any) -> bool:
    return isinstance(size, int) and size <= _SHORT  # a size may be unknown, or a symbol


def masked_max(x: Tensor, mask: Tensor, axis: int = 1) -> Tensor:
    x = ops.where(mask, x, float("-inf"))
    if _is_short(x.shape[axis]):
        return reduce(ops.maximum, ops.unstack(x, axis=axis))
    return ops.max(x, axis=axis)


def masked_mean(x: Tensor, mask: Tensor, axis: int = 1) -> Tensor:
    count = ops.sum(ops.cast(mask, x.dtype), axis=axis)
    x = ops.where(mask, x, 0)
    if _is_short(x.shape[axis]):
        return reduce(ops.add, ops.unstack(x, axis=axis)) / ops.maximum(count, 1)
    return ops.sum(x, axis=axis) / ops.maximum(count, 1)


def softmax_mean(x: Tensor, scores: Tensor, mask: Tensor) -> Tensor:
    """The mean of `x` over positions, weighted by the softmax of `scores`."""
    top = ops.stop_gradient(masked_max(scores, mask))[:, None]  # so that exp cannot overflow
    weights = ops.exp(ops.where(mask, scores - top, float("-inf")))
    return ops.sum(weights * x, axis=1) / ops.sum(weights, axis=1)


def masked_log_mean_exp(x: Tensor, mask: Tensor) -> Tensor:
    top = ops.stop_gradient(masked_max(x, mask))
    return top + ops.log(masked_mean(ops.exp(ops.where(mask, x - top[:, None], 0)), mask))


def even_and_odd(mask: Tensor) -> tuple[Tensor, Tensor]:
    """`mask` cut to the even and to the odd positions. A half with none stands in the other."""
    even = (ops.arange(ops.shape(mask)[1]) % 2 == 0)[None, :, None]
    halves = ops.logical_and(mask, even), ops.logical_and(mask, ops.logical_not(even))
    first, second = (ops.where(ops.any(h, axis=1, keepdims=True), h, mask) for h in halves)
    return first, second


def in_runs(x: Tensor, size: int) -> Tensor:
    """(batch, positions, channels) -> (batch, runs, size, channels), filled up with zeros."""
    batch, positions, channels = ops.shape(x)
    runs = (positions + size - 1) // size
    filled = ops.pad(x, [[0, 0], [0, runs * size - positions], [0, 0]])
    return ops.reshape(filled, (batch, runs, size, channels))


def _whole_windows(x: Tensor, size: int) -> Tensor:
    return in_runs(x[:, : ops.shape(x)[1] // size * size], size)


class Pooling(keras.layers.Layer):
    """Pools (batch, positions, channels), leaving out the positions that `mask` marks False.

    With `window=None` the whole map becomes (batch, channels). Otherwise each full window of
    that many positions is pooled, giving (batch, windows, channels). Nothing pools to zero.

    A method implements `pool`. If it opens with a maximum or a mean, it says so in `starts_with`
    and `pool` gets the result; the trainer can then fuse that step into the convolution. It can
    also fuse a summary that is `sufficient`: one that `pool` cannot tell from the window itself.
    """

    starts_with: Reduction | None = None
    sufficient: Summary | None = None
    fewest_channels = 1
    reads_channels: int | None = None  # the first so many, where it ignores the rest

    def __init_subclass__(cls) -> None:
        # Under its file's name, so that an edited copy of a method cannot pass for the original.
        stem = cls.__module__.rpartition(".")[2].lower()
        keras.saving.register_keras_serializable(f"poolbench.{stem}")(cls)
        # A method that rewrites its parent's `pool` needs the positions, not one reduced value.
        for shortcut in "starts_with", "sufficient", "reads_channels":
            deciding = {shortcut, "pool", "pool_in_training", "finish", "call"}
            if shortcut not in next(vars(c) for c in cls.__mro__ if deciding & vars(c).keys()):
                setattr(cls, shortcut, None)

    def __init__(self, window: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if window is not None and window < 1:
            raise ValueError(f"window must be None or at least 1, not {window}.")
        self.window = window

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        """(rows, positions, channels) -> (rows, features).

        `mask` is (rows, positions, 1) with a True in every row, and `x` is 0 where it is False.
        """
        raise NotImplementedError

    def pool_in_training(self, x: Tensor, mask: Tensor) -> Tensor:
        """For a method that draws at random to override."""
        return self.pool(x, mask)

    def call(self, x: Tensor, mask: Tensor = None, training: bool = False) -> Tensor:
        if x.shape[-1] < self.fewest_channels:
            raise ValueError(f"{type(self).__name__} needs {self.fewest_channels} channels.")
        mask = ops.cast(ops.ones_like(x[:, :, 0]) if mask is None else mask, "bool")[:, :, None]
        if self.window is None:
            return self.finish(*self._start(x, mask), training)
        x, mask = _whole_windows(x, self.window), _whole_windows(mask, self.window)
        batch, windows, size, channels = ops.shape(x)
        rows = ops.reshape(x, (-1, size, channels)), ops.reshape(mask, (-1, size, 1))
        pooled = self.finish(*self._start(*rows), training)
        return ops.reshape(pooled, (batch, windows, pooled.shape[-1]))

    def finish(self, x: Tensor, mask: Tensor, training: bool) -> Tensor:
        """All that follows `starts_with`."""
        empty = ops.logical_not(ops.any(mask, axis=1, keepdims=True))
        pool = self.pool_in_training if training else self.pool
        pooled = pool(ops.where(mask, x, 0), ops.logical_or(mask, empty))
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
        x, mask = (in_runs(x, size), in_runs(mask, size)) if size else (x[:, None], mask[:, None])
        reduced = masked_max if kind == "max" else masked_mean
        return reduced(x, mask, axis=2), ops.any(mask, axis=2)
