"""Finds the variants around each transcription start."""

import re

import numpy as np
import pandas as pd

from poolbench.config.cohorts import DOWNSTREAM, UPSTREAM, WINDOW
from poolbench.data.relations import chromosome_name
from poolbench.errors import InputError, unknown

_PLINK_CODES = {"chr23": "chrx", "chr24": "chry", "chr25": "chrx", "chr26": "chrm"}


def windows(
    genes: pd.DataFrame, sites: pd.DataFrame, only: list[str]
) -> tuple[pd.DataFrame, np.ndarray, dict[str, int]]:
    """The genes with a whole window in genome order, the index of its sites, and counts."""
    sites_of = by_chromosome(sites, set(genes["chromosome"]))
    shared = sorted(sites_of.keys() & set(genes["chromosome"]), key=_in_genome_order)
    if not shared:
        raise InputError(
            f"the genes are on chromosomes such as {genes['chromosome'].iloc[0]}, and the "
            f"genotypes have {', '.join(list(sites_of)[:3]) or 'no variants'}."
        )
    for name in only:
        if chromosome_name(name) not in shared:
            raise unknown("chromosome", name, shared)
    tables, members, considered = [], [], 0
    for name in [c for c in shared if not only or c in map(chromosome_name, only)]:
        positions = sites_of[name].sort_values(kind="stable")
        own = genes[genes["chromosome"] == name].sort_values(["start", "strand", "gene"])
        # A variant on the start itself is downstream.
        first = np.where(
            own["strand"] == "+",
            positions.searchsorted(own["start"], "left") - UPSTREAM,
            positions.searchsorted(own["start"], "right") - DOWNSTREAM,
        )
        whole = (first >= 0) & (first + WINDOW <= len(positions))
        places = first[whole, None] + np.arange(WINDOW)
        ends = positions.to_numpy()[places[:, [0, -1]]]
        tables.append(own[whole].assign(window_start=ends[:, 0], window_end=ends[:, 1]))
        members.append(positions.index.to_numpy()[places])
        considered += len(own)
    promoters = pd.concat(tables, ignore_index=True)
    if promoters.empty:
        raise InputError(
            f"no gene has {UPSTREAM} variants upstream of its start and {DOWNSTREAM} downstream. "
            "Check that the genes and the genotypes are of one assembly."
        )
    counts = {
        "on_other_chromosomes": len(genes) - considered,
        "dropped_with_too_few_variants": considered - len(promoters),
    }
    return promoters, np.concatenate(members), counts


def by_chromosome(sites: pd.DataFrame, annotated: set[str]) -> dict[str, pd.Series]:
    """Positions by chromosome. 23 is X only in a species without a chromosome 23."""
    codes = {} if "chr23" in annotated else _PLINK_CODES
    placed = sites[sites["position"] > 0]
    names = placed["chromosome"].map(lambda c: codes.get(chromosome_name(c), chromosome_name(c)))
    return dict(list(placed["position"].groupby(names, observed=True)))


def _in_genome_order(chromosome: str) -> tuple[bool, list[str]]:
    return chromosome == "chrm", [
        part.zfill(12) if part.isdigit() else part
        for part in re.split(r"(\d+)", chromosome[3:])
        if part
    ]
