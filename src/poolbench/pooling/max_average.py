from keras import ops

from poolbench.pooling.base import Pooling, Summary, Tensor, masked_max, masked_mean


class MaxAveragePooling(Pooling):
    """Both, as twice the channels: y = (max_i x_i, mean_i x_i).

    With a window of 2 it has the parameter count of the "mixed pooling" of Coronel et al. 2024.
    """

    sufficient = Summary("max_and_mean")

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        return ops.concatenate([masked_max(x, mask), masked_mean(x, mask)], axis=1)
