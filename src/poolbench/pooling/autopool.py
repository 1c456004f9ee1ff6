from poolbench.pooling.base import Pooling, Tensor, softmax_mean


class AutoPooling(Pooling):
    """A soft maximum with a learned a for each channel: y = sum_i softmax_i(a x) x_i.

    Each a starts at 0, which is the mean. McFee et al. 2018, "Adaptive pooling operators for
    weakly labeled sound event detection", TASLP.
    """

    def build(self, shape: tuple[int, ...]) -> None:
        self.a = self.add_weight(shape[-1:], "zeros", name="a")

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        return softmax_mean(x, self.a * x, mask)
