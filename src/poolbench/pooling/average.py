import keras

from poolbench.pooling.base import Pooling, Reduction, Tensor


@keras.saving.register_keras_serializable("poolbench")
class AveragePooling(Pooling):
    """y = mean_i x_i"""

    starts_with = Reduction("mean")

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        return x[:, 0]
