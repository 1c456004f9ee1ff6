from typing import Any

from pydantic import PositiveFloat

from poolbench.pooling.base import Pooling, Tensor, masked_log_mean_exp


class LogSumExpPooling(Pooling):
    """From the mean at small r to the maximum at large r: y = log(mean_i exp(r x_i)) / r.

    Pinheiro and Collobert 2015, "From image-level to pixel-level labeling with convolutional
    networks", CVPR.
    """

    def __init__(self, r: PositiveFloat = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.r = r

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        return masked_log_mean_exp(self.r * x, mask) / self.r
