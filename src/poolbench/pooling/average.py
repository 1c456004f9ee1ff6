from poolbench.pooling.base import Pooling, Reduction, Tensor, masked_mean


class AveragePooling(Pooling):
    """The mean value: y = mean_i x_i.

    Boureau et al. 2010, "A theoretical analysis of feature pooling in visual recognition", ICML.
    """

    starts_with = Reduction("mean")

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        return masked_mean(x, mask)
