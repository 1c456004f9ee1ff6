from typing import Any

from keras import ops
from pydantic import PositiveInt

from poolbench.pooling.base import Pooling, Summary, Tensor, masked_mean


class TopKPooling(Pooling):
    """The mean of the k largest values, or of all if there are fewer.

    Durand et al. 2016, "WELDON: weakly supervised learning of deep convolutional neural
    networks", CVPR, without its lowest values.
    """

    def __init__(self, k: PositiveInt = 3, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.k = k

    @property
    def sufficient(self) -> Summary:  # type: ignore[override]
        return Summary("max", largest=self.k)

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        if isinstance(x.shape[1], int) and x.shape[1] <= self.k:
            return masked_mean(x, mask)
        nothing = float("-inf")
        along = ops.transpose(ops.where(mask, x, nothing), (0, 2, 1))
        enough = ops.pad(along, [[0, 0], [0, 0], [0, self.k - 1]], constant_values=nothing)
        best, _ = ops.top_k(enough, self.k)
        return masked_mean(best, ops.not_equal(best, nothing), axis=2)
