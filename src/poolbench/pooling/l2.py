from keras import ops

from poolbench.pooling.base import Pooling, Tensor, masked_mean


class L2Pooling(Pooling):
    """The root mean square: y = sqrt(mean_i x_i^2).

    Sermanet et al. 2012, "Convolutional neural networks applied to house numbers digit
    classification", ICPR, with equal weights.
    """

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        # Scaled so that squares cannot overflow, and kept off the root's infinite slope at 0.
        scale = ops.stop_gradient(ops.max(ops.abs(x), axis=1))
        squares = masked_mean(ops.square(x / ops.maximum(scale, 1e-30)[:, None]), mask)
        return scale * ops.sqrt(ops.maximum(squares, 1e-30))
