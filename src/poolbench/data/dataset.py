"""A prepared data set, as training reads it."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from poolbench.config.datasets import STANDARD
from poolbench.data.sequences import Sequences
from poolbench.files import canonical, digest

SPLITS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST = range(3)


@dataclass(frozen=True)
class Dataset:
    inputs: Sequences | np.ndarray  # DNA, or genotypes as (people, variants, 1)
    labels: np.ndarray  # indices into `classes`; the last of two is the positive one
    splits: np.ndarray  # indices into SPLITS
    classes: list[str]
    test_ids: list[str]
    length: int  # that a model of fixed positions reads
    class_weights: np.ndarray  # in the training loss
    align_to: str | None = None
    protocol: str = STANDARD
    shuffles: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # rows, of any split
    variants: list[str] | None = None  # of genotypes: chromosome:position:other:counted allele
    batches: list[str] | None = None  # each person's, if known
    framed: bool = False  # whether records were cut and padded to `length`
    test_groups: np.ndarray | None = None  # a number that related test records share

    @property
    def sequences(self) -> Sequences:
        assert isinstance(self.inputs, Sequences)
        return self.inputs

    @property
    def description(self) -> dict[str, Any]:
        """For the tables."""
        return {"classes": len(self.classes), "protocol": self.protocol}

    @property
    def warning(self) -> dict[str, str]:
        """A column for any table about a data set that leaks."""
        return {} if self.protocol == STANDARD else {"protocol": self.protocol}

    def rows(self, split: int) -> np.ndarray:
        return np.flatnonzero(self.splits == split)

    def fingerprint(self) -> str:
        """A hash of the content: a file that is moved, touched or saved anew retrains nothing."""
        return digest(*self._arrays().values())

    def save(self, path: str | Path) -> None:
        beside: dict = {} if self.test_groups is None else {"test_groups": self.test_groups}
        np.savez(path, allow_pickle=False, **self._arrays(), **beside)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with np.load(path) as stored:
            return cls(
                stored["calls"]
                if "calls" in stored
                else Sequences(stored["bases"], stored["offsets"], stored["blends"]),
                stored["labels"],
                stored["splits"],
                class_weights=stored["class_weights"],
                shuffles=stored["shuffles"],
                test_groups=stored.get("test_groups"),
                **json.loads(stored["facts"].tobytes()),
            )

    @staticmethod
    def load_test_set(path: str | Path) -> tuple[np.ndarray, np.ndarray]:
        """The test records' labels and groups alone."""
        with np.load(path) as stored:
            return stored["labels"][stored["splits"] == TEST], stored["test_groups"]

    def _arrays(self) -> dict[str, np.ndarray]:
        names = "classes", "test_ids", "length", "align_to", "protocol", "framed"
        facts = {name: getattr(self, name) for name in names}
        if isinstance(self.inputs, Sequences):
            bases, offsets, blends = self.inputs.bases, self.inputs.offsets, self.inputs.blends
            inputs = {"bases": bases, "offsets": offsets.astype(np.int64), "blends": blends}
        else:
            inputs = {"calls": np.ascontiguousarray(self.inputs)}
            facts |= {"variants": self.variants, "batches": self.batches}
        return inputs | {
            "labels": self.labels.astype(np.int32),
            "splits": self.splits.astype(np.uint8),
            "class_weights": self.class_weights.astype(np.float32),
            "shuffles": self.shuffles.astype(np.int64),
            "facts": np.frombuffer(canonical(facts).encode(), np.uint8),
        }
