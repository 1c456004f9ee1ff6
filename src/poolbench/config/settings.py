"""The one definition of the config. `config/README.md` documents each key."""

from collections import Counter
from functools import cache
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from poolbench.config.datasets import PRESETS, Definition
from poolbench.config.fields import (
    Choice,
    Distinct,
    Name,
    OneOrMore,
    Section,
    Seed,
    lower,
    require_distinct,
)
from poolbench.errors import InputError, unknown
from poolbench.pooling.registry import methods

Metric = Literal[
    "auc", "auc_pr", "accuracy", "precision", "recall", "specificity", "f1", "mcc", "loss"
]
FigureFormat = Literal["png", "pdf", "svg"]

# Where a model's paper sets an option otherwise than the layer's own default.
MODEL_OPTIONS = {("motif_cnn", "expectation"): {"q": 10}}


class PoolingEntry(Section):
    """A method with the options that the user gave it."""

    name: str
    label: Name | None = None

    @property
    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude={"name", "label"}, exclude_unset=True)

    def options(self, model: str) -> dict[str, Any]:
        defaults = self.model_dump(exclude={"name", "label"})
        return defaults | MODEL_OPTIONS.get((model, self.name), {}) | self.given


@cache
def _entry_class(name: str) -> type[PoolingEntry]:
    fields: dict[str, Any] = methods()[name].options
    entry = pydantic.create_model(name, __base__=PoolingEntry, **fields)
    # An option's annotation may use Python's built-in types and pydantic's.
    names = {
        key: getattr(pydantic, key) for key in pydantic.types.__all__ if hasattr(pydantic, key)
    }
    entry.model_rebuild(_types_namespace=names)
    return entry


def _pooling_entry(given: Any) -> PoolingEntry:
    entry = given if isinstance(given, dict) else {"name": given}
    if "name" not in entry:
        raise InputError("the key 'name' is missing, as in {name: expectation, m: 0.5}.")
    name = lower(str(entry["name"]))
    if name not in methods():
        raise unknown("pooling method", entry["name"], methods())
    return _entry_class(name).model_validate(entry | {"name": name})


class Training(Section):
    epochs: PositiveInt = 100
    patience: PositiveInt | None = 10
    batch_size: int = Field(32, ge=1, le=65_536)
    learning_rate: PositiveFloat = 0.01


class Experiment(Section):
    name: Name
    datasets: Annotated[OneOrMore[Name], Distinct]
    pooling: OneOrMore[Annotated[PoolingEntry, pydantic.PlainValidator(_pooling_entry)]]
    model: Choice[Literal["motif_cnn"]] = "motif_cnn"
    recipe: Choice[Literal["published"]] = "published"
    kernels: Annotated[OneOrMore[Annotated[int, Field(ge=1, le=16_384)]], Distinct] = [128]
    kernel_length: int = Field(24, ge=1, le=1000)
    activation: Choice[Literal["leaky_relu", "relu", "exponential"]] = "leaky_relu"
    strands: Choice[Literal["forward"]] = "forward"
    metric: Choice[Metric] = "auc"
    reference: Name | None = None
    seeds: Annotated[list[Seed], Field(min_length=1), Distinct] = [1, 2, 3]
    balance: Choice[Literal["none"]] = "none"
    baselines: list[str] = Field([], max_length=0)
    training: Training = Training()

    @property
    def labels(self) -> list[str]:
        """What each pooling entry is called: its label, else its name, with options if shared."""
        unlabelled = Counter(entry.name for entry in self.pooling if not entry.label)
        return [
            entry.label
            or " ".join(
                [entry.name]
                + [f"{k}={v}" for k, v in entry.given.items() if unlabelled[entry.name] > 1]
            )
            for entry in self.pooling
        ]

    @property
    def reference_label(self) -> str:
        by_lower = {lower(label): label for label in self.labels}
        if self.reference is None:
            return by_lower.get("max", self.labels[0])
        return by_lower[lower(self.reference)]

    @field_validator("name")
    @classmethod
    def _not_reserved(cls, name: str) -> str:
        if lower(name) in {"datasets", "models", "report.html"}:
            raise InputError(f"results/{name} has another use. Choose another name.")
        return name

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        require_distinct(self.labels)
        if self.reference is not None and lower(self.reference) not in map(lower, self.labels):
            raise unknown("reference", self.reference, self.labels)
        return self


class Figures(Section):
    formats: Annotated[OneOrMore[Choice[FigureFormat]], Distinct] = ["png", "pdf"]
    dpi: int = Field(200, ge=30, le=1200)


class Settings(Section):
    datasets: dict[Name, Definition] = {}
    experiments: OneOrMore[Experiment]
    plugins: list[str] = Field([], max_length=0)
    figures: Figures = Figures()

    @property
    def used_datasets(self) -> dict[str, Definition]:
        defined = PRESETS | self.datasets
        return {name: defined[name] for each in self.experiments for name in each.datasets}

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for name in self.datasets:
            if lower(name) in PRESETS:
                raise InputError(f"{name!r} is a preset. Give your data set another name.")
        require_distinct(self.datasets)
        require_distinct(experiment.name for experiment in self.experiments)
        for experiment in self.experiments:
            for name in experiment.datasets:
                if name not in self.datasets and name not in PRESETS:
                    problem = unknown("data set", name, [*self.datasets, *PRESETS])
                    raise InputError(f"experiment {experiment.name!r}: {problem}")
        return self
