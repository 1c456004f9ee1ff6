"""How the config defines a cohort of people with genotypes."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from poolbench.config.fields import (
    AnyNumber,
    Choice,
    Distinct,
    File,
    Label,
    Section,
    Seed,
    require_several_classes,
)
from poolbench.config.source import Fractions, Source, Split
from poolbench.errors import InputError

UPSTREAM, DOWNSTREAM = 56, 8  # variants of a promoter's window
WINDOW = UPSTREAM + DOWNSTREAM
PLINK = (".bed", ".bim", ".fam")
MOST_SIMULATED = 10_000_000  # people times promoters


class PromoterTraining(Section):
    """All that decides a promoter's scores, apart from its data."""

    folds: int = Field(5, ge=2, le=20)
    epochs: PositiveInt = 50
    batch_size: int = Field(64, ge=2, le=65_536)
    learning_rate: PositiveFloat = 0.01
    seed: Seed = 0


class Screening(PromoterTraining):
    keep: int = Field(8, ge=1, le=1000)
    score: Choice[Literal["auc", "accuracy"]] = "auc"
    shards: int = Field(8, ge=1, le=10_000)

    @property
    def training(self) -> PromoterTraining:
        return PromoterTraining(**self.model_dump(include=set(PromoterTraining.model_fields)))


class CohortSplit(Split):
    fractions: Fractions = (0.7, 0.1, 0.2)

    @model_validator(mode="after")
    def _of_people(self) -> Self:
        if self.test_chromosomes:
            raise InputError("a cohort is split by people, so it takes no test_chromosomes.")
        if not self.fractions[2]:
            raise InputError("fractions gives the test split no share. Give all three.")
        return self


class CohortSource(Source):
    format: str
    split: CohortSplit = CohortSplit()
    screening: Screening = Screening()
    shuffle_labels: bool = False
    min_length: Literal[1] = 1


def plink_files(path: Path) -> list[Path]:
    """The three files, if `path` is one of them or their stem."""
    if path.suffix in PLINK:
        return [path.with_suffix(ending) for ending in PLINK]
    files = [Path(f"{path}{ending}") for ending in PLINK]
    return files if files[0].is_file() and not path.is_file() else []


class Genotypes(CohortSource):
    format: Literal["genotypes"]
    path: File
    genes: File
    phenotypes: File | None = None
    sample: str | None = None
    label: str | None = None
    batch: str | None = None
    classes: Annotated[list[Label], Distinct] = []
    chromosomes: AnyNumber[str] = []

    @property
    def plink(self) -> list[Path]:
        return plink_files(self.path)

    def files(self) -> list[Path]:
        return [*(self.plink or [self.path]), self.genes, *filter(None, [self.phenotypes])]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.path.suffix in {".pgen", ".pvar", ".psam", ".ped", ".bgen"}:
            raise InputError("`path` takes VCF, BCF or a PLINK .bed. Convert with --make-bed.")
        if not self.phenotypes and not self.plink:
            raise InputError("the key 'phenotypes' is missing: name a table of ids and labels.")
        if not self.phenotypes and (self.sample or self.label or self.batch):
            raise InputError("sample, label and batch name columns of `phenotypes`; add that key.")
        require_several_classes(self.classes)
        return self


class SimulatedGenotypes(CohortSource):
    format: Literal["simulated_genotypes"] = "simulated_genotypes"
    people: int = Field(2000, ge=40, le=100_000)
    chromosomes: int = Field(4, ge=1, le=100)
    promoters: PositiveInt = 120
    causal: PositiveInt = 8
    heritability: float = Field(0.7, ge=0, le=1)
    interaction: float = Field(0.25, ge=0, le=1)
    confounding: float | None = Field(None, ge=0, le=1)
    seed: Seed = 0

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if not self.chromosomes <= self.promoters <= 500 * self.chromosomes:
            raise InputError("a chromosome takes from 1 to 500 promoters.")
        if self.people * self.promoters > MOST_SIMULATED:
            raise InputError(f"people times promoters may be at most {MOST_SIMULATED:,}.")
        if self.causal > self.promoters:
            raise InputError(f"{self.causal} of {self.promoters} promoters cannot be `causal`.")
        if self.causal == 1 and self.interaction:
            raise InputError("an interaction takes two causal promoters. Set `interaction: 0`.")
        return self
