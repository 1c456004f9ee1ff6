"""A cohort's people, and its promoters' windows, which stay on disk until they are asked for."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self

import h5py
import numpy as np
import pandas as pd

from poolbench.config.cohorts import WINDOW
from poolbench.data.dataset import TRAIN
from poolbench.genotypes.calls import MISSING, Site

SAMPLED_SITES = 2000  # to find one person under two ids


@dataclass(frozen=True)
class Cohort:
    path: Path
    people: pd.DataFrame  # id, label, split, any batch, and a column per way of being related
    classes: list[str]
    promoters: pd.DataFrame
    notes: dict[str, Any]  # for the audit

    @property
    def train(self) -> np.ndarray:
        return np.flatnonzero(self.people["split"] == TRAIN)

    def save(self) -> None:
        """Adds to the file that `write_windows` made."""
        tables = {name: getattr(self, name).to_dict("list") for name in ("people", "promoters")}
        facts = json.dumps(tables | {"classes": self.classes, "notes": self.notes})
        with h5py.File(self.path, "a", locking=False) as file:
            file["facts"] = np.frombuffer(facts.encode(), np.uint8)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with h5py.File(path, locking=False) as file:
            facts = json.loads(file["facts"][:].tobytes())
        tables = {name: pd.DataFrame(facts[name]) for name in ("people", "promoters")}
        return cls(Path(path), **facts | tables)

    def windows(self, promoters: Iterable[int]) -> Iterator[tuple[np.ndarray, list[str]]]:
        """Each one's calls as (people, WINDOW), and its variants as place:other:counted allele.

        A call counts the allele that is the rarer in the training people. PLINK's files do not
        say which is the reference, and this way they give what a VCF gives.
        """
        train = self.train
        with h5py.File(self.path, locking=False) as file:
            for promoter in promoters:
                rows, order = np.unique(file["members"][promoter], return_inverse=True)
                calls = file["calls"][rows][order]
                names = [name.split("\t") for name in file["variants"].asstr()[rows][order]]
                excess = np.sum(calls[:, train] - 1, axis=1, where=calls[:, train] != MISSING)
                for row, (place, other, counted) in enumerate(names):
                    if (excess[row], other) > (0, counted):
                        calls[row, calls[row] != MISSING] = 2 - calls[row, calls[row] != MISSING]
                        names[row] = place, counted, other
                yield calls.T, [":".join(name) for name in names]


def write_windows(
    path: Path, members: np.ndarray, places: list[str], sites: Iterator[Site], people: int
) -> tuple[np.ndarray, np.ndarray]:
    """Stores `sites` as they come. Each row of `members` is a window's indices into them.

    Returns, for each person, a sample of their calls, and how many of all are missing.
    """
    sample, missing, step = [], np.zeros(people, int), len(places) // SAMPLED_SITES + 1
    with h5py.File(path, "w", locking=False) as file:
        file["members"] = members
        variants = file.create_dataset("variants", len(places), h5py.string_dtype())
        calls = file.create_dataset(
            "calls", (len(places), people), np.int8, chunks=(WINDOW, people), compression=1
        )
        for first in range(0, len(places), WINDOW):
            rows = slice(first, first + WINDOW)
            others, counted, block = zip(*islice(sites, WINDOW), strict=True)
            variants[rows] = list(map("\t".join, zip(places[rows], others, counted, strict=True)))
            calls[rows] = stacked = np.stack(block)
            sample.append(stacked[-first % step :: step].copy())
            missing += np.count_nonzero(stacked == MISSING, axis=0)
    return np.concatenate(sample).T, missing
