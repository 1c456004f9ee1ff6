"""Deals an experiment's cells out to jobs."""

import math
from functools import cached_property
from itertools import groupby, pairwise
from typing import TypeVar

from pydantic import BaseModel

from poolbench.config.cells import Cell, cells
from poolbench.config.costs import seconds_per_base
from poolbench.config.settings import Experiment

MOST_IN_A_BUNDLE = 100
MOST_SECONDS = 2.5e-5  # per base and epoch: an hour for 20 epochs of ENCODE's mean set
FEWEST_JOBS, ENOUGH_JOBS = 4, 16  # of an experiment

T = TypeVar("T")


class Bundle(BaseModel):
    """The cells that one job trains on a data set, each with its label."""

    labels: list[str]
    cells: list[Cell]

    @cached_property
    def keys(self) -> list[str]:
        return [cell.key for cell in self.cells]

    @cached_property
    def text(self) -> str:
        return self.model_dump_json()


def bundles(
    experiment: Experiment, backend: str = "tensorflow", size: int | None = None
) -> dict[str, Bundle]:
    """Bundles by name: a function of the config alone, as each cluster node works them out.

    A plug-in has its own, so that it can take no other method down with it.
    """
    by_owner: dict[str, list[tuple[str, Cell]]] = {}
    for label, cell in cells(experiment, backend):
        by_owner.setdefault(f"{cell.pooling}-" if cell.plugin else "", []).append((label, cell))
    named = {}
    for owner, own in by_owner.items():
        if size:
            parts = [own[first : first + size] for first in range(0, len(own), size)]
        else:
            parts = _in_parts(own, len(experiment.datasets))
        for number, part in enumerate(parts, start=1):
            labels, members = map(list, zip(*part, strict=True))
            named[f"{owner}{number}"] = Bundle(labels=labels, cells=members)
    return named


def _in_parts(own: list[tuple[str, Cell]], datasets: int) -> list[list[tuple[str, Cell]]]:
    """Seeds stay together if that leaves enough jobs: they share a compilation, or a GPU."""
    wanted = min(max(len(own) * datasets / 5, FEWEST_JOBS), ENOUGH_JOBS) / datasets
    work = sum(seconds_per_base(cell) for _, cell in own)
    needed = max(len(own) / MOST_IN_A_BUNDLE, work / MOST_SECONDS)
    shapes = [list(group) for _, group in groupby(own, lambda pair: pair[1].shape)]
    if (pieces := max(round(wanted / len(shapes)), math.ceil(needed / len(shapes)))) > 1:
        return [part for shape in shapes for part in _evenly(shape, pieces)]
    jobs = max(round(wanted), math.ceil(needed))
    return [[pair for shape in part for pair in shape] for part in _evenly(shapes, jobs)]


def _evenly(items: list[T], parts: int) -> list[list[T]]:
    ends = [len(items) * number // parts for number in range(parts + 1)]
    return [items[start:end] for start, end in pairwise(ends) if start < end]
