from keras import ops

from poolbench.pooling.base import Pooling, Summary, Tensor, masked_max, masked_mean


class GatedPooling(Pooling):
    """A learned blend: y = g max + (1 - g) mean, with g = sigmoid(a max + b mean + c).

    Each channel has its a, b and c, which start at 0. After Lee et al. 2016, "Generalizing
    pooling functions in convolutional neural networks: mixed, gated, and tree", AISTATS, whose
    gate has a weight per position and so could not pool a whole sequence.
    """

    sufficient = Summary("max_and_mean")

    def build(self, shape: tuple[int, ...]) -> None:
        self.gate = self.add_weight((3, shape[-1]), "zeros", name="gate")

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        top, mean = masked_max(x, mask), masked_mean(x, mask)
        g = ops.sigmoid(self.gate[0] * top + self.gate[1] * mean + self.gate[2])
        return g * top + (1 - g) * mean
