"""From a feature map to probabilities: pooling and a classifier, or capsules in their place."""

import math
from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

import keras
from keras import ops

from poolbench.config.cells import Cell
from poolbench.errors import InputError
from poolbench.models.layers import MOST_WEIGHTS, flattened
from poolbench.pooling.base import Tensor
from poolbench.pooling.capsule import CapsuleRouting


@keras.saving.register_keras_serializable("poolbench")
class LogLengths(keras.layers.Layer):
    """As logits, these make a class's probability its capsule's share of all the lengths."""

    def call(self, lengths: Tensor) -> Tensor:
        return ops.log(ops.maximum(lengths, 1e-7))


class Head:
    """Two classes share one sigmoid output, unless the model's paper has a `softmax`.

    With `fixed_positions`, a position means the same in every record.
    """

    def __init__(
        self,
        cell: Cell,
        classes: int,
        hidden: Sequence[int] = (),
        softmax: bool = False,
        fixed_positions: bool = False,
    ) -> None:
        self._cell, self._classes, method = cell, classes, cell.method().layer_class()
        options: dict[str, Any] = cell.options
        if issubclass(method, CapsuleRouting):
            self._layers = [LogLengths(name="logits")]
            options = options | {"n_classes": classes, "own_poses": fixed_positions}
        else:
            outputs = 1 if classes == 2 and not softmax else classes
            self._layers = _classifier(cell, [cell.hidden, *hidden], outputs)
        # Made last, so that a seed starts every method from the same weights.
        self.pooling = method(**options, name="pooling")

    def __call__(self, features: Tensor, mask: Tensor = None) -> Tensor:
        if isinstance(self.pooling, CapsuleRouting):
            self._require_room_to_route(features.shape[1])
        pooled = self.pooling(features, mask=mask)
        x = flattened(pooled) if self.pooling.window else pooled
        logits = reduce(lambda x, layer: layer(x), self._layers, x)
        link = "sigmoid" if logits.shape[-1] == 1 else "softmax"
        chances = keras.layers.Activation(link, name=link)(logits)
        return chances[:, 1:] if logits.shape[-1] == 2 else chances

    def _require_room_to_route(self, positions: int | None) -> None:
        layer, batch = self.pooling, self._cell.training.batch_size
        kinds = layer.types * math.ceil(positions / layer.stride if positions else 1)
        if (
            size := kinds * self._classes * layer.dims * max(batch, layer.class_dims)
        ) > MOST_WEIGHTS:
            raise InputError(
                f"capsule would route {size:,} values at once, and the limit is {MOST_WEIGHTS:,}. "
                "Use a larger `stride`, fewer `types` or a smaller `batch_size`."
            )


def _classifier(cell: Cell, hidden: Sequence[int], outputs: int) -> list[keras.Layer]:
    penalty = keras.regularizers.L1(cell.l1) if cell.l1 else None
    dense = partial(keras.layers.Dense, kernel_regularizer=penalty)
    names = ["hidden", "second_hidden"]
    layers = [
        dense(n, "relu", name=name) for n, name in zip(filter(None, hidden), names, strict=False)
    ]
    if cell.dropout:
        layers.append(keras.layers.Dropout(cell.dropout, name="dropout"))
    return [*layers, dense(outputs, name="logits")]
