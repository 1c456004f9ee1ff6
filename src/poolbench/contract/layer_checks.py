"""Checks of a layer's arithmetic. Each raises `Broken` if the method fails it."""

from itertools import product
from typing import Any

import numpy as np
from keras import ops

from poolbench.contract.formulas import FORMULAS
from poolbench.contract.subject import LENGTHS, MASK, Subject, close, require
from poolbench.pooling.base import Pooling, Tensor
from poolbench.training.backend import with_gradient

WINDOW = 4
STEP = 2e-3  # of a finite difference


def values(subject: Subject) -> None:
    layer, windowed, x = subject.layer(), subject.layer(WINDOW), subject.inputs()
    settings = subject.options | {
        w.name: w.numpy().astype(float) for w in layer.trainable_variables
    }

    def formula(stretch: np.ndarray) -> np.ndarray:
        return FORMULAS[subject.method.name](stretch.astype(float), **settings)

    for kind, given in {"ordinary": x, "negative": x - 9, "constant": x * 0 + 0.1}.items():
        expected = [formula(row[:n]) for row, n in zip(given, LENGTHS, strict=True)]
        require(close(layer(given, mask=MASK), expected), f"wrong on {kind} input, globally.")
        starts = range(0, x.shape[1] - WINDOW + 1, WINDOW)
        by_window = [[formula(row[i : i + WINDOW]) for i in starts] for row in given]
        require(close(windowed(given), by_window), f"wrong on {kind} input, in windows.")


def gradients(subject: Subject) -> None:
    rng = np.random.default_rng(0)
    for window, training in product([None, WINDOW], [False, True]):
        layer = subject.layer(window)
        point = _point(layer, subject.inputs())
        pull = rng.normal(size=_call(point, layer, MASK, training).shape).astype(np.float32)
        _, slopes = _with_slopes(point, layer, MASK, training, pull)
        for i, name in enumerate(["the input", *(w.name for w in layer.trainable_variables)]):
            errors = []
            # The median of a few directions, as one may cross a kink.
            for direction in rng.uniform(-1, 1, (5, *point[i].shape)).astype(np.float32):
                ahead, behind = (
                    _call(
                        [*point[:i], point[i] + h * direction, *point[i + 1 :]],
                        layer,
                        MASK,
                        training,
                    )
                    for h in (STEP, -STEP)
                )
                measured = np.sum(pull * (ahead - behind), dtype=float) / (2 * STEP)
                error = abs(np.sum(slopes[i] * direction) - measured)
                errors.append(error / (abs(measured) + 0.2))
            require(
                np.median(errors) < 0.02,
                f"the gradient for {name} differs from finite differences. Look for "
                "stop_gradient, rounding, or a step outside keras.ops.",
            )


def finite(subject: Subject) -> None:
    x, mask = subject.inputs(), MASK & (LENGTHS > 1)[:, None]  # one record is all padding
    hard = {"zero": x * 0, "constant": x * 0 + 2, "all-negative": x - 50, "huge": x * 1e6}
    for window, training in product([None, WINDOW], [False, True]):
        layer = subject.layer(window)
        for kind, given in hard.items():
            pooled, slopes = _with_slopes(_point(layer, given), layer, mask, training, 1.0)
            require(np.isfinite(pooled).all(), f"the result is not finite on {kind} input.")
            require(
                all(np.isfinite(slope).all() for slope in slopes),
                f"the gradient is not finite on {kind} input.",
            )


def padding(subject: Subject) -> None:
    layer = subject.layer()
    for shift, training, length in product([0, -9, 9], [False, True], [1, 2, 11]):
        x = subject.inputs()[:, :length] + np.float32(shift)
        bare = _call(_point(layer, x), layer, None, training)
        require(bare.ndim == 2 and len(bare) == len(x), "pool must give (rows, features).")
        for extra, filling in (1, 0), (8, 1e4), (53, -1e4):
            padded = np.pad(x, [(0, 0), (0, extra), (0, 0)], constant_values=filling)
            mask = np.tile(np.arange(length + extra) < length, (len(x), 1))
            require(
                close(_call(_point(layer, padded), layer, mask, training), bare),
                f"the result changes when {extra} masked positions follow {length}. Leave them "
                "out with `mask`, as masked_max and masked_mean do.",
            )


def _point(layer: Pooling, x: np.ndarray) -> list[Tensor]:
    return [ops.convert_to_tensor(np.asarray(v)) for v in [x, *layer.trainable_variables]]


def _pooled(point: list[Tensor], layer: Pooling, mask: Tensor, training: bool) -> Tensor:
    """Stateless, so that a method that draws at random makes the same draw each time."""
    x, *weights = point
    seeds = [variable.value for variable in layer.non_trainable_variables]
    return layer.stateless_call(weights, seeds, x, mask=mask, training=training)[0]


def _call(*arguments: Any) -> np.ndarray:
    return np.asarray(_pooled(*arguments))


def _with_slopes(
    point: list[Tensor], layer: Pooling, mask: Tensor, training: bool, pull: Tensor
) -> tuple[np.ndarray, list[np.ndarray]]:
    def total(at: list[Tensor]) -> tuple[Tensor, Tensor]:
        pooled = _pooled(at, layer, mask, training)
        return ops.sum(pooled * pull), pooled

    (_, pooled), slopes = with_gradient(total)(point)
    return np.asarray(pooled), [np.asarray(ops.convert_to_tensor(slope)) for slope in slopes]
