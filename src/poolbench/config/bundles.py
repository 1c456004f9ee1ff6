"""Deals an experiment's cells out to jobs."""

import math
from functools import cached_property
from itertools import groupby, pairwise

from pydantic import BaseModel

from poolbench.config.cells import Cell, cells
from poolbench.config.costs import seconds_per_base
from poolbench.config.settings import Experiment

MOST_IN_A_BUNDLE = 100
MOST_SECONDS = 2.5e-5  # per base and epoch: an hour for 20 epochs of ENCODE's mean set
FEWEST_JOBS, ENOUGH_JOBS = 4, 16  # of an experiment

Labelled = list[tuple[str, Cell]]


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
    by_owner: dict[str, Labelled] = {}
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


def _in_parts(own: Labelled, datasets: int) -> list[Labelled]:
    """Of about equal work. Seeds stay together where they can, to share a compilation."""
    wanted = min(max(len(own) * datasets / 5, FEWEST_JOBS), ENOUGH_JOBS) / datasets
    needed = max(len(own) / MOST_IN_A_BUNDLE, _work(own) / MOST_SECONDS)
    share = _work(own) / max(round(wanted), math.ceil(needed))
    parts: list[Labelled] = []
    for _, group in groupby(own, lambda pair: pair[1].shape):
        shape = list(group)
        pieces = max(round(_work(shape) / share), math.ceil(len(shape) / MOST_IN_A_BUNDLE))
        joins = parts and pieces == 1 and len(parts[-1] + shape) <= MOST_IN_A_BUNDLE
        if joins and _work(parts[-1]) + _work(shape) / 2 < share:
            parts[-1] += shape
        else:
            parts += _evenly(shape, pieces)
    return parts


def _work(cells: Labelled) -> float:
    return sum(seconds_per_base(cell) for _, cell in cells)


def _evenly(items: Labelled, parts: int) -> list[Labelled]:
    ends = [len(items) * number // parts for number in range(parts + 1)]
    return [items[start:end] for start, end in pairwise(ends) if start < end]
