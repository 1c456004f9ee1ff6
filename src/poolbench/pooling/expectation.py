from typing import Any

import keras
from keras import ops
from pydantic import NonNegativeFloat, PositiveInt

from poolbench.pooling.base import Pooling, Reduction, Tensor, masked_max


@keras.saving.register_keras_serializable("poolbench")
class ExpectationPooling(Pooling):
    """y = sum_i softmax_i(m B) B_i, where B holds the maxima of runs of q positions.

    Luo et al. 2020, "Expectation pooling: an effective and interpretable pooling method for
    predicting DNA-protein binding", Bioinformatics.
    """

    def __init__(self, m: NonNegativeFloat = 1.0, q: PositiveInt = 1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.m = m
        self.starts_with = Reduction("max", q)

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        # Shifted by the maximum, so that exp cannot overflow.
        top = ops.stop_gradient(masked_max(x, mask))[:, None]
        weights = ops.exp(ops.where(mask, self.m * (x - top), float("-inf")))
        return ops.sum(weights * x, axis=1) / ops.sum(weights, axis=1)
