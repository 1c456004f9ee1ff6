import keras

from poolbench.pooling.base import Pooling, Reduction, Tensor


@keras.saving.register_keras_serializable("poolbench")
class MaxPooling(Pooling):
    """y = max_i x_i"""

    starts_with = Reduction("max")

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        return x[:, 0]
