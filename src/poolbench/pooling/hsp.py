from keras import ops

from poolbench.pooling.base import Pooling, Reduction, Tensor, masked_max


class HSPPooling(Pooling):
    """Two features from the maxima M of channels 0 to 3: y = ((M0 + M1) / 2, (M2 + M3) / 2).

    Coronel et al. 2024, "Horizontal Sequence Pooling technique in convolutional neural networks to
    optimize feature extraction for DNA sequence classification", as they trained it: this reading
    of Eqs 6-8 gives their parameter count. All other channels go unused.
    """

    starts_with = Reduction("max")
    fewest_channels = 4
    reads_channels = 4

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        return ops.mean(ops.reshape(masked_max(x, mask)[:, :4], (-1, 2, 2)), axis=2)
