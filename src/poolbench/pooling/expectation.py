from typing import Any

from keras import initializers, ops
from pydantic import NonNegativeFloat, PositiveInt

from poolbench.pooling.base import Pooling, Reduction, Tensor, masked_max, masked_mean, softmax_mean


class ExpectationPooling(Pooling):
    """A soft maximum of B, the maxima of runs of q positions: y = sum_i softmax_i(m B) B_i.

    `learn_m` trains one m for all channels. `above_mean` keeps only the runs above the mean of B,
    or all if they are equal. Luo et al. 2020, "Expectation pooling: an effective and
    interpretable pooling method for predicting DNA-protein binding", Bioinformatics.
    """

    def __init__(
        self,
        m: NonNegativeFloat = 1.0,
        q: PositiveInt = 1,
        learn_m: bool = False,
        above_mean: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.starts_with, self.above_mean = Reduction("max", q), above_mean
        self.m = self.add_weight((), initializers.Constant(m), name="m") if learn_m else m

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        if self.above_mean:
            above = ops.logical_or(
                x > masked_mean(x, mask)[:, None], x >= masked_max(x, mask)[:, None]
            )
            mask = ops.logical_and(mask, above)
        return softmax_mean(x, self.m * x, mask)
