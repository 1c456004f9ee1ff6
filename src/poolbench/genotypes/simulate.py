"""A cohort with linkage, known causal promoters and, if asked, a batch that follows the label."""

from collections import Counter
from collections.abc import Iterator

import msprime
import numpy as np
import pandas as pd

from poolbench.config.cohorts import DOWNSTREAM, UPSTREAM, WINDOW, SimulatedGenotypes
from poolbench.genotypes.calls import Calls, Site
from poolbench.genotypes.windows import windows

CLASSES = ["control", "case"]
POPULATION, RECOMBINATION, MUTATION = 10_000, 1e-8, 1.25e-8  # as in humans
RAREST = 0.05  # minor allele frequency
BASES_PER_PROMOTER = 80_000  # for some 120 variants
CAUSAL_VARIANTS = 2  # in each causal promoter
BATCHES, FAULTY_SITES, FAULTY_CALLS = 4, 0.01, 0.2


def simulate_cohort(source: SimulatedGenotypes) -> tuple[Calls, pd.DataFrame, pd.DataFrame]:
    """The genotypes, the genes with a column `causal`, and the people."""
    genome, effects, faults = np.random.default_rng(source.seed).spawn(3)
    counts = np.bincount(np.arange(source.promoters) % source.chromosomes)
    parts = [_chromosome(f"chr{n + 1}", c, source.people, genome) for n, c in enumerate(counts)]
    genes, sites = (pd.concat([part[i] for part in parts], ignore_index=True) for i in (0, 1))
    calls = np.concatenate([part[2] for part in parts])

    # Causal promoters are dealt out over the chromosomes, so that each can be selected.
    turns = genes.sample(frac=1, random_state=effects).groupby("chromosome").cumcount()
    causal = turns.sort_values(kind="stable").index[: source.causal]
    genes = genes.assign(causal=genes.index.isin(causal))
    members = windows(genes[genes["causal"]], sites, [])[1]
    liability = _liability(calls[members], source, effects)
    people = pd.DataFrame({"id": [f"P{n + 1:06}" for n in range(source.people)]})
    people = people.assign(column=people.index, label=(liability > np.median(liability)) * 1)
    if source.confounding is not None:
        batches = _batches(people["label"].to_numpy(), source.confounding, faults)
        _miscall(calls, batches, faults)
        people["batch"] = [f"B{batch + 1}" for batch in batches]

    def read(variants: np.ndarray, columns: np.ndarray) -> Iterator[Site]:
        return (Site("A", "G", calls[variant, columns]) for variant in variants)

    return Calls(people["id"].tolist(), sites, read, Counter(sites=len(sites))), genes, people


def _chromosome(
    name: str, promoters: int, people: int, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """Its genes, whose windows do not overlap, its sites, and their calls."""
    length = promoters * BASES_PER_PROMOTER
    while len(common := _common_variants(people, length, rng)) < promoters * WINDOW:
        length *= 2
    positions, plus = np.array(list(common)), rng.random(promoters) < 0.5
    first = np.arange(promoters) * (len(positions) // promoters)
    ids = [f"{name}_gene{number + 1}" for number in range(promoters)]
    genes = {
        "gene": ids,
        "name": ids,
        "chromosome": name,
        "strand": np.where(plus, "+", "-"),
        "start": positions[first + np.where(plus, UPSTREAM, DOWNSTREAM - 1)],
    }
    sites = pd.DataFrame({"chromosome": name, "position": positions})
    return pd.DataFrame(genes), sites, np.stack(list(common.values()))


def _common_variants(people: int, length: int, rng: np.random.Generator) -> dict[int, np.ndarray]:
    seeds = rng.integers(1, 2**32, 2)
    trees = msprime.sim_ancestry(
        people,
        sequence_length=length,
        recombination_rate=RECOMBINATION,
        population_size=POPULATION,
        random_seed=seeds[0],
    )
    trees = msprime.sim_mutations(trees, MUTATION, model="binary", random_seed=seeds[1])
    return {
        int(site.site.position) + 1: (site.genotypes[::2] + site.genotypes[1::2]).astype(np.int8)
        for site in trees.variants(copy=False)
        if RAREST <= site.genotypes.mean() <= 1 - RAREST
    }


def _liability(
    causal: np.ndarray, source: SimulatedGenotypes, rng: np.random.Generator
) -> np.ndarray:
    """From (promoters, WINDOW, people). Each promoter adds alike, and interacts with one other."""
    scores = []
    for window in rng.permutation(causal):
        first, *others = _standard(rng.choice(window, CAUSAL_VARIANTS, replace=False))
        # Linked variants push the same way, or they could cancel.
        total = first + sum(np.copysign(1, first @ other) * other for other in others)
        scores.append(rng.choice([-1, 1]) * _standard(total))
    pairs = sum(a * b for a, b in zip(scores[::2], scores[1::2], strict=False))
    effects = [sum(scores), pairs + np.zeros(source.people), rng.normal(size=source.people)]
    genetic = source.heritability * np.array([1 - source.interaction, source.interaction])
    return np.sqrt([*genetic, 1 - source.heritability]) @ _standard(np.array(effects))


def _standard(x: np.ndarray) -> np.ndarray:
    return (x - x.mean(axis=-1, keepdims=True)) / x.std(axis=-1, keepdims=True).clip(1e-9)


def _batches(labels: np.ndarray, confounding: float, rng: np.random.Generator) -> np.ndarray:
    """Odd batches take a share (1 + confounding) / 2 of the cases, and even ones of controls."""
    astray = rng.random(len(labels)) < (1 - confounding) / 2
    return 2 * rng.integers(BATCHES // 2, size=len(labels)) + (labels ^ astray)


def _miscall(calls: np.ndarray, batches: np.ndarray, rng: np.random.Generator) -> None:
    """Each batch has sites of its own at which some of its people read as heterozygous."""
    for batch in range(BATCHES):
        for site in np.flatnonzero(rng.random(len(calls)) < FAULTY_SITES):
            calls[site, (batches == batch) & (rng.random(len(batches)) < FAULTY_CALLS)] = 1
