"""Expands an experiment into the models to train on each of its data sets."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from poolbench.config.settings import Experiment, Training
from poolbench.errors import InputError
from poolbench.files import canonical, digest
from poolbench.pooling.registry import Method, methods, read_plugin

# Raise this with any change to models, training or scoring that changes a result.
TRAINING_VERSION = 2
BUNDLE_SIZE = 25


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
        return digest(
            canonical(self.model_dump(exclude={"plugin"}, exclude_defaults=True)).encode()
        )

    @property
    def shape(self) -> str:
        """Shared by the cells that differ only in their seed."""
        return self.model_copy(update={"seed": 0}).key

    def method(self) -> Method:
        method = read_plugin(self.plugin) if self.plugin else methods()[self.pooling]
        if method.source_hash != self.pooling_source:
            raise InputError(f"the method {self.pooling!r} was edited during the run. Run again.")
        return method


class Bundle(BaseModel):
    """The cells of one pooling entry that one job trains."""

    label: str
    cells: list[Cell]


def bundles(
    experiment: Experiment, backend: str = "tensorflow", size: int = BUNDLE_SIZE
) -> dict[str, Bundle]:
    """Bundles by name: a function of the config alone, as each cluster node works them out."""
    named = {}
    counts: Sequence[int | None] = sorted(experiment.kernels)
    shared = experiment.model_dump(include=Cell.model_fields.keys() - {"pooling", "kernels"})
    for label, entry in zip(experiment.labels, experiment.pooling, strict=True):
        cells = [
            Cell(
                **shared,
                pooling=entry.name,
                options=dict(sorted(entry.options(experiment.defaults).items())),
                kernels=kernels,
                seed=seed,
                backend=backend,
                pooling_source=entry.method.source_hash,
                training_version=TRAINING_VERSION,
                plugin=entry.method.plugin,
            )
            for kernels in counts or [None]
            for seed in sorted(experiment.seeds)
        ]
        for number, first in enumerate(range(0, len(cells), size), start=1):
            named[f"{label}-{number}"] = Bundle(label=label, cells=cells[first:][:size])
    return named
