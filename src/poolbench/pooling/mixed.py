from typing import Any

from keras import ops, random

from poolbench.pooling.base import Pooling, Summary, Tensor, masked_max, masked_mean


class MixedPooling(Pooling):
    """Maximum or mean by the toss of a coin in training; otherwise y = (max + mean) / 2.

    Yu et al. 2014, "Mixed pooling for convolutional neural networks", RSKT.
    """

    sufficient = Summary("max_and_mean")

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.seeds = random.SeedGenerator()

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        return (masked_max(x, mask) + masked_mean(x, mask)) / 2

    def pool_in_training(self, x: Tensor, mask: Tensor) -> Tensor:
        top = masked_max(x, mask)
        heads = random.uniform(ops.shape(top), seed=self.seeds) < 0.5
        return ops.where(heads, top, masked_mean(x, mask))
