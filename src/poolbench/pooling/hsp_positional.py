from poolbench.pooling.base import Pooling, Summary, Tensor, even_and_odd, masked_max


class HSPPositionalPooling(Pooling):
    """Even against odd positions: y = (max(x0, x2, ...) + max(x1, x3, ...)) / 2.

    Horizontal Sequence Pooling as the prose of Coronel et al. 2024 describes it.
    """

    sufficient = Summary("max", step=2)

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        even, odd = even_and_odd(mask)
        return (masked_max(x, even) + masked_max(x, odd)) / 2
