from typing import Any

from keras import initializers, ops
from pydantic import PositiveFloat

from poolbench.pooling.base import Pooling, Tensor, masked_log_mean_exp


class GeMPooling(Pooling):
    """The generalised mean: y = (mean_i max(x_i, eps)^p)^(1/p).

    One p serves all channels. Radenović et al. 2019, "Fine-tuning CNN image retrieval with no
    human annotation", TPAMI.
    """

    def __init__(
        self, p: PositiveFloat = 3.0, learn_p: bool = True, eps: PositiveFloat = 1e-6, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.p = self.add_weight((), initializers.Constant(p), name="p") if learn_p else p
        self.eps = eps

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        logs = ops.log(ops.maximum(x, self.eps))  # powers would overflow
        return ops.exp(masked_log_mean_exp(self.p * logs, mask) / self.p)
