"""A method under test, and the inputs that it is tried on."""

import random
from dataclasses import dataclass
from typing import Any

import numpy as np

from poolbench.pooling.base import Pooling
from poolbench.pooling.registry import Method

LENGTHS = np.array([23, 1, 2, 10, 11])
MASK = np.arange(LENGTHS.max()) < LENGTHS[:, None]


class Broken(Exception):
    """The method does not keep the contract; the message says how."""


def require(holds: Any, problem: str) -> None:
    if not holds:
        raise Broken(problem)


def close(found: Any, expected: Any) -> bool:
    return np.shape(found) == np.shape(expected) and np.allclose(found, expected, 1e-4, 1e-5)


@dataclass(frozen=True)
class Subject:
    method: Method
    changed: dict[str, Any]  # options that are not at their default

    def __str__(self) -> str:
        return " ".join([self.method.name, *(f"{k}={v}" for k, v in self.changed.items())])

    @property
    def options(self) -> dict[str, Any]:
        return {key: default for key, (_, default) in self.method.options.items()} | self.changed

    @property
    def channels(self) -> int:
        return max(self.method.fewest_channels, 6)

    def inputs(self) -> np.ndarray:
        """Both signs, and no two values so near that a small step would reorder them."""
        shape = *MASK.shape, self.channels
        size = int(np.prod(shape))
        ranks = np.random.default_rng(0).permutation(size).reshape(shape)
        return ((ranks - size // 2 + 0.5) * 6 / size).astype(np.float32)

    def layer(self, window: int | None = None) -> Pooling:
        """Built, with its weights moved off their start, where some terms vanish."""
        random.seed(0)
        layer, rng = (
            self.method.layer_class()(**self.options, window=window),
            np.random.default_rng(0),
        )
        layer(self.inputs(), mask=MASK)
        for weight in layer.trainable_variables:
            weight.assign(weight.numpy() + rng.normal(0, 0.3, weight.shape))
        return layer


def subjects(method: Method) -> list[Subject]:
    """The method at its defaults, and with each of its switches turned."""
    switches = {k: not v for k, (_, v) in method.options.items() if isinstance(v, bool)}
    return [Subject(method, {}), *(Subject(method, {k: v}) for k, v in switches.items())]
