"""How the config defines a data set, and the presets."""

import math
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from poolbench.config.fields import (
    AnyNumber,
    Choice,
    Distinct,
    File,
    Name,
    OneOrMore,
    Section,
    Seed,
    lower,
)
from poolbench.errors import InputError, nearest, unknown

BARCODE_LENGTH = 655
STANDARD, LEAKING = "standard", "leaking: SMOTE before split"
Fractions = tuple[PositiveFloat, PositiveFloat, NonNegativeFloat]
Length = Annotated[int, Field(ge=30, le=100_000)]


class Split(Section):
    fractions: Fractions = (0.81, 0.09, 0.1)
    seed: Seed = 0
    group_by: str | None = None
    test_chromosomes: AnyNumber[str] = []

    @field_validator("fractions", mode="before")
    @classmethod
    def _test_share_may_be_left_out(cls, given: Any) -> Any:
        return [*given, 0] if isinstance(given, list) and len(given) == 2 else given

    @field_validator("fractions")
    @classmethod
    def _sum_to_one(cls, fractions: tuple[float, ...]) -> tuple[float, ...]:
        if not math.isclose(sum(fractions), 1, abs_tol=0.011):
            raise InputError("the shares of train, validation and test must add up to 1.")
        return fractions


class BarcodeSplit(Split):
    fractions: Fractions = (0.7, 0.2, 0.1)


class Source(Section):
    split: Split = Split()

    def files(self) -> list[Path]:
        return [value for _, value in self if isinstance(value, Path)]

    def downloads(self) -> list[Path]:
        return []

    @property
    def leaks(self) -> bool:
        return False


class TrainAndTestFiles(Source):
    format: Literal["zeng", "deepbind"]
    train: File
    test: File


class Simulated(Source):
    format: Literal["simulated"] = "simulated"
    motifs: Annotated[OneOrMore[Choice[Literal["short", "long"]]], Distinct]
    length: Length = 1000
    records: int = Field(6000, ge=2, le=10_000_000)
    extra_test: int = Field(0, ge=0, le=10_000_000)
    seed: Seed = 0


class Species(Source):
    """Many classes of uneven size."""

    split: BarcodeSplit = BarcodeSplit()
    protocol: Choice[Literal["leak_free", "smote_before_split"]] = "leak_free"

    @property
    def leaks(self) -> bool:
        return self.protocol == "smote_before_split"

    @model_validator(mode="after")
    def _random_split_has_no_guards(self) -> Self:
        if self.leaks and (self.split.group_by or self.split.test_chromosomes):
            raise InputError(
                "smote_before_split splits at random, so it takes no group_by or test_chromosomes."
            )
        return self


class SimulatedBarcodes(Species):
    format: Literal["simulated_barcodes"] = "simulated_barcodes"
    species: int = Field(24, ge=2, le=10_000)
    largest_class: int = Field(400, ge=3, le=100_000)
    length: Length = 200
    seed: Seed = 0


def alignment_target(text: str) -> str:
    text = "".join(text.split()).lower()
    if text != "coi" and not re.fullmatch(r"[acgtunryswkmbdhv]{100,}", text):
        raise InputError("should be coi, null, or a DNA sequence of 100 bases or more.")
    return text


class LabelledFile(Species):
    min_class_size: PositiveInt = 3
    max_class_size: PositiveInt | None = None
    uncertain_names: Choice[Literal["drop", "keep"]] = "drop"
    align_to: Annotated[str, AfterValidator(alignment_target)] | None = "coi"
    unaligned: Choice[Literal["keep", "drop"]] = "keep"
    length: Length | None = None

    @model_validator(mode="after")
    def _sizes_in_order(self) -> Self:
        if self.max_class_size and self.max_class_size < self.min_class_size:
            raise InputError("max_class_size is below min_class_size.")
        return self


class Bold(LabelledFile):
    format: Literal["bold"]
    path: File | None = None
    taxon: Name | None = None
    marker: str | None = "COI-5P"
    length: Length = BARCODE_LENGTH

    @property
    def file(self) -> Path:
        return self.path or Path(f"resources/bold/{self.taxon}.tsv")

    def downloads(self) -> list[Path]:
        return [] if self.path else [self.file]

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if (self.path is None) == (self.taxon is None):
            raise InputError("give either the `path` of a file or a `taxon` to download.")
        return self


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise InputError(f"this is not a regular expression: {error}.") from None
    return text


class Fasta(LabelledFile):
    format: Literal["fasta"]
    path: File
    label_pattern: Annotated[str, AfterValidator(_pattern)]

    @property
    def file(self) -> Path:
        return self.path


def _tidy_format(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    if "format" in given:
        return given | {"format": lower(given["format"])}
    if misspelt := nearest("format", map(str, given)):
        raise unknown("key", misspelt, ["format"])
    raise InputError("the key 'format' is missing.")


Definition = Annotated[
    TrainAndTestFiles | Simulated | SimulatedBarcodes | Bold | Fasta,
    Field(discriminator="format"),
    BeforeValidator(_tidy_format),
]

PRESETS: dict[str, Definition] = {
    "sim_short": Simulated(motifs=["short"], seed=1),
    "sim_long": Simulated(motifs=["long"], seed=2),
    "sim_mixed": Simulated(motifs=["short", "long"], seed=3),
    "sim_barcodes": SimulatedBarcodes(seed=4),
}
