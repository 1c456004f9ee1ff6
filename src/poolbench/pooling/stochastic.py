from typing import Any

from keras import ops, random

from poolbench.pooling.base import Pooling, Tensor, in_runs

_RUN = 10  # a run is drawn first and then a position, as long running sums are slow


class StochasticPooling(Pooling):
    """Draws a value of z = relu(x) in proportion to z in training; otherwise y = sum z^2 / sum z.

    It is 0 if no value is positive. Zeiler and Fergus 2013, "Stochastic pooling for
    regularization of deep convolutional neural networks", ICLR.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.seeds = random.SeedGenerator()

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        z = ops.relu(x)
        total = ops.sum(z, axis=1, keepdims=True)
        return ops.sum(z / ops.where(total > 0, total, 1) * z, axis=1)

    def pool_in_training(self, x: Tensor, mask: Tensor) -> Tensor:
        # One number for all positions, so that padding cannot change the draw.
        runs = in_runs(ops.relu(x), min(x.shape[1] or _RUN, _RUN))
        sums = ops.stop_gradient(ops.sum(runs, axis=2))
        total = ops.sum(sums, axis=1, keepdims=True)
        point = random.uniform(ops.shape(total), dtype=x.dtype, seed=self.seeds) * total
        chosen, rest = _spanning(sums, point)
        z = ops.sum(ops.where(chosen[:, :, None], runs, 0), axis=1)
        return ops.sum(ops.where(_spanning(z, rest)[0], z, 0), axis=1)


def _spanning(sizes: Tensor, point: Tensor) -> tuple[Tensor, Tensor]:
    """Of `sizes` laid end to end: which one holds `point`, and how far into it that lies."""
    passed = ops.cumsum(sizes, axis=1) <= point
    first = ops.sum(ops.cast(passed, "int32"), axis=1, keepdims=True)
    chosen = ops.arange(ops.shape(sizes)[1])[None, :, None] == first
    return chosen, point - ops.sum(ops.where(passed, sizes, 0), axis=1, keepdims=True)
