"""How the config defines a data set, and the presets."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveFloat, field_validator

from poolbench.config.fields import Choice, Distinct, File, OneOrMore, Section, Seed, lower
from poolbench.errors import InputError, nearest, unknown


class Split(Section):
    fractions: tuple[PositiveFloat, PositiveFloat, NonNegativeFloat] = (0.81, 0.09, 0.1)
    seed: Seed = 0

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


class Source(Section):
    split: Split = Split()

    def files(self) -> list[Path]:
        return [value for _, value in self if isinstance(value, Path)]


class TrainAndTestFiles(Source):
    format: Literal["zeng", "deepbind"]
    train: File
    test: File


class Simulated(Source):
    format: Literal["simulated"] = "simulated"
    motifs: Annotated[OneOrMore[Choice[Literal["short", "long"]]], Distinct]
    length: int = Field(1000, ge=30, le=100_000)
    records: int = Field(6000, ge=2, le=10_000_000)
    extra_test: int = Field(0, ge=0, le=10_000_000)
    seed: Seed = 0


def _tidy_format(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    if "format" in given:
        return given | {"format": lower(given["format"])}
    if misspelt := nearest("format", map(str, given)):
        raise unknown("key", misspelt, ["format"])
    raise InputError("the key 'format' is missing.")


Definition = Annotated[
    TrainAndTestFiles | Simulated, Field(discriminator="format"), BeforeValidator(_tidy_format)
]

PRESETS = {
    "sim_short": Simulated(motifs=["short"], seed=1),
    "sim_long": Simulated(motifs=["long"], seed=2),
    "sim_mixed": Simulated(motifs=["short", "long"], seed=3),
}
