"""A prepared data set, as training reads it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from poolbench.data.sequences import Sequences
from poolbench.files import canonical, digest

SPLITS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST = range(3)


@dataclass(frozen=True)
class Dataset:
    sequences: Sequences
    labels: np.ndarray  # indices into `classes`; the last of two is the positive one
    splits: np.ndarray  # indices into SPLITS
    classes: list[str]
    test_ids: list[str]

    def rows(self, split: int) -> np.ndarray:
        return np.flatnonzero(self.splits == split)

    def fingerprint(self) -> str:
        """A hash of the content: a file that is moved, touched or saved anew retrains nothing."""
        return digest(*self._arrays().values())

    def save(self, path: str | Path) -> None:
        np.savez(path, allow_pickle=False, **self._arrays())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with np.load(path) as stored:
            classes, test_ids = json.loads(stored["names"].tobytes())
            sequences = Sequences(stored["bases"], stored["offsets"])
            return cls(sequences, stored["labels"], stored["splits"], classes, test_ids)

    def _arrays(self) -> dict[str, np.ndarray]:
        return {
            "bases": self.sequences.bases,
            "offsets": self.sequences.offsets.astype(np.int64),
            "labels": self.labels.astype(np.int32),
            "splits": self.splits.astype(np.uint8),
            "names": np.frombuffer(canonical([self.classes, self.test_ids]).encode(), np.uint8),
        }
