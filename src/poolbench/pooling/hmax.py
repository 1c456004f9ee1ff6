from keras import ops

from poolbench.pooling.base import Pooling, Summary, Tensor, even_and_odd, masked_mean


class HMaxPooling(Pooling):
    """Even against odd positions: y = max(mean(x0, x2, ...), mean(x1, x3, ...)).

    More et al. 2023, "Horizontal max pooling a novel approach for noise reduction in max pooling
    for better feature detect", ESCI.
    """

    sufficient = Summary("mean", step=2)

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        even, odd = even_and_odd(mask)
        return ops.maximum(masked_mean(x, even), masked_mean(x, odd))
