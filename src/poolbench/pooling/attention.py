from keras import initializers, ops

from poolbench.pooling.base import Pooling, Tensor, softmax_mean


class AttentionPooling(Pooling):
    """All channels weigh each channel's positions: y_c = sum_i softmax_i((x_i W)_c) x_ic.

    W starts at twice the identity. Avsec et al. 2021, "Effective gene expression prediction from
    sequence by integrating long-range interactions" (Enformer), Nature Methods.
    """

    def build(self, shape: tuple[int, ...]) -> None:
        self.w = self.add_weight((shape[-1], shape[-1]), initializers.Identity(2), name="w")

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        return softmax_mean(x, ops.matmul(x, self.w), mask)
