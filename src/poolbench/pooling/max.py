from poolbench.pooling.base import Pooling, Reduction, Tensor, masked_max


class MaxPooling(Pooling):
    """The largest value: y = max_i x_i.

    Boureau et al. 2010, "A theoretical analysis of feature pooling in visual recognition", ICML.
    """

    starts_with = Reduction("max")

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        return masked_max(x, mask)
