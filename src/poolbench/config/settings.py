"""The one definition of the config. `config/README.md` documents each key."""

from collections import Counter
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    PlainValidator,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from poolbench.config.cohorts import CohortSource
from poolbench.config.datasets import PRESETS, Definition
from poolbench.config.fields import (
    AnyNumber,
    Choice,
    Distinct,
    File,
    Metric,
    Name,
    OneOrMore,
    Section,
    Seed,
    checked_name,
    listed,
    lower,
    named,
    require_distinct,
    spelt,
)
from poolbench.config.figures import Figures
from poolbench.config.models import MODELS, Recipe
from poolbench.config.pooling import PoolingEntry, pooling_entries
from poolbench.config.published import PublishedTable
from poolbench.errors import InputError, unknown

MOST_CELLS = 1_000_000
Baseline = Literal["nearest_neighbour", "logistic", "svm", "random_forest", "adaboost"]
Model = Literal["motif_cnn", "barcode_cnn", "als_net"]
_OF_THE_SCAN = "kernels", "kernel_length", "activation", "strands", "start", "motifs"


class _Schedule(Section):
    epochs: PositiveInt
    patience: PositiveInt | None
    batch_size: int = Field(ge=1, le=65_536)
    optimiser: Choice[Literal["adam", "adagrad", "sgd"]] = "adam"
    step_decay: NonNegativeFloat = 0
    decay: float = Field(1, gt=0, le=1)
    average_weights: bool = False
    fresh_shuffles: bool = False


class Training(_Schedule):
    learning_rate: PositiveFloat


class Trainings(_Schedule):
    """An experiment's: alike but for the learning rate."""

    learning_rate: Annotated[OneOrMore[PositiveFloat], Distinct, AfterValidator(sorted)]

    def each(self) -> list[Training]:
        shared = self.model_dump(exclude={"learning_rate"})
        return [Training(**shared, learning_rate=rate) for rate in self.learning_rate]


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


class Motifs(Section):
    top: PositiveInt = 8
    jaspar: Choice[
        Literal["vertebrates", "plants", "insects", "fungi", "nematodes", "urochordates", "all"]
    ] = "vertebrates"


def _motifs(given: Any) -> Motifs | Literal[False]:
    return given is not False and Motifs.model_validate({} if given is True else given)


class Experiment(Section):
    name: Name
    datasets: Annotated[OneOrMore[Name], Distinct]
    pooling: Annotated[
        OneOrMore[Annotated[PoolingEntry, PlainValidator(pooling_entries)]],
        AfterValidator(lambda swept: [entry for entries in swept for entry in entries]),
    ]
    model: Choice[Model] = "motif_cnn"
    recipe: Choice[Literal["published", "tuned"]] = "published"
    kernels: Annotated[OneOrMore[Annotated[int, Field(ge=1, le=16_384)]], Distinct] = []
    kernel_length: int | None = Field(None, ge=1, le=1000)
    activation: Choice[Literal["leaky_relu", "relu", "exponential"]] | None = None
    strands: Choice[Literal["forward", "both"]] = "forward"
    start: Choice[Literal["random", "words"]] = "random"
    hidden: int = Field(0, ge=0, le=16_384)
    dropout: float = Field(0, ge=0, lt=1)
    l1: NonNegativeFloat = 0
    metric: Choice[Literal[Metric, "motif_recovery"]] | None = None
    reference: Name | None = None
    margin: PositiveFloat | None = None
    seeds: Annotated[list[Seed], Field(min_length=1), Distinct] = [1, 2, 3]
    balance: Balance = Balance(name="none")
    baselines: Annotated[AnyNumber[Choice[Baseline]], Distinct] = []
    motifs: Annotated[Motifs | Literal[False], PlainValidator(_motifs)] = False
    published: AnyNumber[PublishedTable] = []
    training: Trainings

    @field_validator("published", mode="before")
    @classmethod
    def _from_a_path(cls, given: Any) -> Any:
        tables = listed(given)
        return [{"path": table} if isinstance(table, str) else table for table in tables]

    @model_validator(mode="before")
    @classmethod
    def _with_the_recipes_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        recipes = MODELS.get(lower(str(given.get("model"))), MODELS["motif_cnn"])
        recipe = recipes.get(lower(str(given.get("recipe"))), recipes["published"])
        stated = {
            k: v for k, v in cls.stated(given).items() if v is not None or k not in _OF_THE_SCAN
        }
        filled: dict[str, Any] = recipe.experiment | {"training": {}} | stated
        if isinstance(filled["training"], dict):
            filled["training"] = recipe.training | Trainings.stated(filled["training"])
        return filled

    @property
    def defaults(self) -> Recipe:
        return MODELS[self.model][self.recipe]

    @property
    def on_genotypes(self) -> bool:
        return self.model == "als_net"

    @property
    def all_baselines(self) -> list[str]:
        return [*self.baselines, *["batch_only"] * self.on_genotypes]

    @property
    def labels(self) -> list[str]:
        return [self._label(entry) for entry in self.pooling]

    @property
    def methods(self) -> dict[str, str]:
        """By label. The variants of a sweep are one method, of which validation picks the best."""
        return {
            label: (entry.label or entry.name) if entry.swept else label
            for label, entry in zip(self.labels, self.pooling, strict=True)
        }

    @property
    def size(self) -> int:
        """Its models on each data set."""
        variants = len(self.pooling) * len(self.training.learning_rate)
        return variants * max(len(self.kernels), 1) * len(self.seeds)

    def _label(self, entry: PoolingEntry, without: str = "") -> str:
        """Its label with any swept options; else its name, with its options if that is shared."""
        unlabelled = (other.name for other in self.pooling if not other.label)
        shown = entry.swept if entry.label or Counter(unlabelled)[entry.name] == 1 else entry.given
        options = [f"{key}={spelt(value)}" for key, value in shown.items() if key != without]
        return " ".join([entry.label or entry.name, *options])

    @property
    def sweeps(self) -> dict[str, dict[str, tuple[str, str]]]:
        """By swept option and label: the rest of the label, and the option's value."""
        found: dict[str, dict[str, tuple[str, str]]] = {}
        for entry in self.pooling:
            for option, value in entry.swept.items():
                series = self._label(entry, without=option)
                found.setdefault(option, {})[self._label(entry)] = series, spelt(value)
        return found

    @property
    def reference_label(self) -> str:
        by_lower = {lower(label): label for label in self.labels}
        if self.reference is None:
            return by_lower.get("max", self.labels[0])
        return by_lower[lower(self.reference)]

    @field_validator("name")
    @classmethod
    def _not_reserved(cls, name: str) -> str:
        if lower(name) in {"datasets", "models", "partial", "report.html"}:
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
    def _suits_the_model(self) -> Self:
        if self.recipe not in MODELS[self.model]:
            raise InputError(f"{self.model} has no {self.recipe} recipe.")
        if self.on_genotypes:
            for key in _OF_THE_SCAN:
                if getattr(self, key) != type(self).model_fields[key].default:
                    raise InputError(f"{self.model} scans no DNA, so it takes no `{key}`.")
            if self.balance.name == "smote":
                raise InputError("smote would blend calls. Use oversample or class_weight.")
            if "nearest_neighbour" in self.baselines:
                raise InputError("nearest_neighbour compares DNA. For genotypes, try logistic.")
        if self.strands == "both" and self.model != "motif_cnn":
            raise InputError(f"{self.model} reads fixed positions, so it takes one strand.")
        return self

    @model_validator(mode="after")
    def _enough_kernels(self) -> Self:
        for entry in self.pooling:
            if self.kernels and min(self.kernels) < (fewest := entry.method.fewest_channels):
                raise InputError(f"{entry.name} needs {fewest} kernels or more.")
        return self


Address = Annotated[str, Field(pattern=r"^https?://"), AfterValidator(lambda url: url.rstrip("/"))]
_UCSC = "https://hgdownload.soe.ucsc.edu/goldenPath/hg19"


class Mirrors(Section):
    bold: Address = "https://portal.boldsystems.org/api"
    zeng: Address = "http://cnn.csail.mit.edu/motif_discovery"
    peaks: Address = f"{_UCSC}/encodeDCC/wgEncodeAwgTfbsUniform"
    genome: Address = f"{_UCSC}/bigZips/hg19.2bit"


class Settings(Section):
    datasets: dict[Name, Definition] = {}
    experiments: OneOrMore[Experiment]
    plugins: AnyNumber[File] = []
    backend: Choice[Literal["tensorflow", "jax"]] = "tensorflow"
    device: Choice[Literal["cpu", "gpu"]] | None = None
    bundle_size: PositiveInt | None = None
    mirrors: Mirrors = Mirrors()
    figures: Figures = Figures()

    @property
    def used_datasets(self) -> dict[str, Definition]:
        defined = PRESETS | self.datasets
        return {name: defined[name] for each in self.experiments for name in each.datasets}

    @model_validator(mode="before")
    @classmethod
    def _cohorts_default_to_their_model(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(
            defined := given.get("datasets") or {}, dict
        ):
            return given
        formats = {name: preset.format for name, preset in PRESETS.items()}
        formats |= {
            str(name): lower(d.get("format")) for name, d in defined.items() if isinstance(d, dict)
        }

        def with_model(experiment: Any) -> Any:
            if not isinstance(experiment, dict) or experiment.get("model"):
                return experiment
            names = listed(experiment.get("datasets"))
            cohorts = all("genotypes" in str(formats.get(str(name))) for name in names)
            return experiment | {"model": "als_net"} if cohorts else experiment

        experiments = given.get("experiments")
        return (
            given | {"experiments": [*map(with_model, listed(experiments))]}
            if experiments
            else given
        )

    @model_validator(mode="after")
    def _figures_name_methods(self) -> Self:
        known = {n for each in self.experiments for pair in each.methods.items() for n in pair}
        for name in [*self.figures.order, *self.figures.labels, *self.figures.palette]:
            # A study's own file inherits these from config.yaml, so only a near miss is an error.
            if name not in known and get_close_matches(name.lower(), known, cutoff=0.8):
                raise InputError(f"figures: {unknown('method', name, known)}")
        for each in self.experiments:
            names = {*each.labels, *each.methods.values()}
            require_distinct(self.figures.labels.get(name, name) for name in names)
        return self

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
                source = self.datasets.get(name) or PRESETS[name]
                if isinstance(source, CohortSource) != experiment.on_genotypes:
                    raise InputError(
                        f"experiment {experiment.name!r}: {experiment.model} cannot read {name!r}. "
                        "Genotypes take als_net and DNA the others, so give each its experiment."
                    )
                planted = experiment.motifs and source.format == "simulated"
                if experiment.metric == "motif_recovery" and not planted:
                    raise InputError(
                        f"experiment {experiment.name!r}: motif_recovery needs `motifs`, and data "
                        "sets of the format simulated."
                    )
                if source.leaks and experiment.balance.name != "none":
                    raise InputError(
                        f"experiment {experiment.name!r}: {name!r} is balanced before its split. "
                        "Give it an experiment without `balance`."
                    )
        return self
