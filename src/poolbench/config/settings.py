"""The one definition of the config. `config/README.md` documents each key."""

from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    PlainValidator,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from poolbench.config.datasets import PRESETS, Definition
from poolbench.config.fields import (
    AnyNumber,
    Choice,
    Distinct,
    File,
    Name,
    OneOrMore,
    Section,
    Seed,
    checked_name,
    lower,
    named,
    require_distinct,
)
from poolbench.config.models import MODELS
from poolbench.config.pooling import PoolingEntry, pooling_entry
from poolbench.errors import InputError, unknown

Metric = Literal[
    "auc", "auc_pr", "accuracy", "precision", "recall", "specificity", "f1", "mcc", "loss"
]
FigureFormat = Literal["png", "pdf", "svg"]
Baseline = Literal["nearest_neighbour"]
Model = Literal["motif_cnn", "barcode_cnn"]


class Training(Section):
    epochs: PositiveInt
    patience: PositiveInt | None
    batch_size: int = Field(ge=1, le=65_536)
    learning_rate: PositiveFloat


class Balance(Section):
    name: Choice[Literal["none", "smote", "oversample", "class_weight"]]
    threshold: PositiveInt | None = None

    @property
    def stem(self) -> str:
        """Of its files: experiments that balance a data set alike share them."""
        return f"{self.name}-{self.threshold}" if self.threshold else self.name

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, given: Any) -> Any:
        return named(given, "{name: smote, threshold: 100}")

    @model_validator(mode="after")
    def _threshold_has_a_use(self) -> Self:
        if self.threshold and self.name not in {"smote", "oversample"}:
            raise InputError("only smote and oversample take a threshold.")
        return self


class Experiment(Section):
    name: Name
    datasets: Annotated[OneOrMore[Name], Distinct]
    pooling: OneOrMore[Annotated[PoolingEntry, PlainValidator(pooling_entry)]]
    model: Choice[Model] = "motif_cnn"
    recipe: Choice[Literal["published"]] = "published"
    kernels: Annotated[OneOrMore[Annotated[int, Field(ge=1, le=16_384)]], Distinct]
    kernel_length: int = Field(ge=1, le=1000)
    activation: Choice[Literal["leaky_relu", "relu", "exponential"]]
    strands: Choice[Literal["forward"]] = "forward"
    metric: Choice[Metric] | None = None
    reference: Name | None = None
    seeds: Annotated[list[Seed], Field(min_length=1), Distinct] = [1, 2, 3]
    balance: Balance = Balance(name="none")
    baselines: Annotated[AnyNumber[Choice[Baseline]], Distinct] = []
    training: Training

    @model_validator(mode="before")
    @classmethod
    def _with_the_models_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        published = MODELS.get(lower(str(given.get("model"))), MODELS["motif_cnn"])
        filled: dict[str, Any] = published.experiment | {"training": {}} | cls.stated(given)
        if isinstance(filled["training"], dict):
            filled["training"] = published.training | Training.stated(filled["training"])
        return filled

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
        for label in self.labels:  # those made from a plug-in's options can hold any text
            try:
                checked_name(label)
            except InputError:
                raise InputError(f"give the pooling entry {label!r} a `label`.") from None
        if self.reference is not None and lower(self.reference) not in map(lower, self.labels):
            raise unknown("reference", self.reference, self.labels)
        return self

    @model_validator(mode="after")
    def _enough_kernels(self) -> Self:
        for entry in self.pooling:
            if min(self.kernels) < (fewest := entry.method.fewest_channels):
                raise InputError(f"{entry.name} needs {fewest} kernels or more.")
        return self


class Figures(Section):
    formats: Annotated[OneOrMore[Choice[FigureFormat]], Distinct] = ["png", "pdf"]
    dpi: int = Field(200, ge=30, le=1200)


class Mirrors(Section):
    bold: str = Field("https://portal.boldsystems.org/api", pattern=r"^https?://")


class Settings(Section):
    datasets: dict[Name, Definition] = {}
    experiments: OneOrMore[Experiment]
    plugins: AnyNumber[File] = []
    mirrors: Mirrors = Mirrors()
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
                if (PRESETS | self.datasets)[name].leaks and experiment.balance.name != "none":
                    raise InputError(
                        f"experiment {experiment.name!r}: {name!r} is balanced before its split. "
                        "Give it an experiment without `balance`."
                    )
        return self
