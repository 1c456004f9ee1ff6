"""What the definitions of all data sets share."""

import math
from pathlib import Path
from typing import Any

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt, field_validator

from poolbench.config.fields import AnyNumber, Section, Seed, listed
from poolbench.errors import InputError
from poolbench.files import canonical, digest, stamp

Fractions = tuple[PositiveFloat, PositiveFloat, NonNegativeFloat]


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


class Source(Section):
    split: Split = Split()
    min_length: PositiveInt = 1

    def files(self) -> list[Path]:
        """Those that the user supplies."""
        values = (v for _, value in self for v in listed(value))
        return [v for v in values if isinstance(v, Path) and v not in self.downloads()]

    def record_files(self) -> list[Path]:
        """Those that make two data sets dependent if they share one, as a genome does not."""
        own = [getattr(self, key, None) for key in ("path", "train", "test")]
        return list(filter(None, own))

    def origin(self) -> str:
        """Changes with the definition, and whenever one of the user's files is replaced."""
        return digest(canonical([self.model_dump_json(), [*map(stamp, self.files())]]).encode())

    def downloads(self) -> list[Path]:
        return []

    @property
    def keeps_its_test_set(self) -> bool:
        return False

    def aliases(self) -> list[str]:
        """Other names that a table of published scores may know it by."""
        return []

    @property
    def leaks(self) -> bool:
        return False
