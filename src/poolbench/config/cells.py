"""Expands an experiment into the models to train on each of its data sets."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from poolbench.config.settings import Experiment, Training
from poolbench.errors import InputError
from poolbench.files import canonical, digest
from poolbench.pooling.registry import Method, methods, read_plugin

# Raise this with any change to models, training or scoring that changes a result.
TRAINING_VERSION = 5


class Cell(BaseModel):
    """All that decides a model, apart from its data.

    A default here or in `Training` is a feature switched off. The key leaves those out, so a new
    feature changes no stored model's key.
    """

    model: str
    pooling: str
    options: dict[str, Any]
    kernels: int | None
    kernel_length: int | None
    activation: str | None
    strands: str = "forward"
    start: str = "random"
    hidden: int = 0
    dropout: float = 0
    l1: float = 0
    backend: str = "tensorflow"  # each draws other weights from a seed
    training: Training
    seed: int
    pooling_source: str
    training_version: int
    plugin: Path | None = None  # only its content decides anything

    @property
    def key(self) -> str:
        return self._hash(without={"plugin"})

    @property
    def shape(self) -> str:
        """Shared by the cells that differ only in their seed."""
        return self._hash(without={"plugin", "seed"})

    def _hash(self, without: set[str]) -> str:
        return digest(canonical(self.model_dump(exclude=without, exclude_defaults=True)).encode())

    def method(self) -> Method:
        method = read_plugin(self.plugin) if self.plugin else methods()[self.pooling]
        if method.source_hash != self.pooling_source:
            raise InputError(f"the method {self.pooling!r} was edited during the run. Run again.")
        return method


def cells(experiment: Experiment, backend: str = "tensorflow") -> Iterator[tuple[str, Cell]]:
    """Each with its label. Those that differ only in their seed follow one another."""
    counts: Sequence[int | None] = sorted(experiment.kernels)
    varying = {"pooling", "kernels", "training"}
    shared = experiment.model_dump(include=Cell.model_fields.keys() - varying)
    for (label, entry), kernels, training, seed in product(
        zip(experiment.labels, experiment.pooling, strict=True),
        counts or [None],
        experiment.training.each(),
        sorted(experiment.seeds),
    ):
        cell = Cell(
            **shared,
            pooling=entry.name,
            options=dict(sorted(entry.options(experiment.defaults).items())),
            kernels=kernels,
            training=training,
            seed=seed,
            backend=backend,
            pooling_source=entry.method.source_hash,
            training_version=TRAINING_VERSION,
            plugin=entry.method.plugin,
        )
        yield label, cell
