from typing import Any

from keras import ops, random

from poolbench.pooling.base import Pooling, Tensor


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
        z = ops.relu(x)
        reached = ops.cumsum(z, axis=1)
        total = reached[:, -1:]
        point = random.uniform(ops.shape(total), dtype=x.dtype, seed=self.seeds) * total
        drawn = ops.argmax(ops.cast(reached > point, "int32"), axis=1)
        at_drawn = ops.arange(ops.shape(x)[1])[None, :, None] == drawn[:, None]
        return ops.sum(ops.where(at_drawn, z, 0), axis=1)
