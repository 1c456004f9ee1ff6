"""Barcodes of uneven classes, from mutations down a tree of genera, species and haplotypes."""

import numpy as np
import pandas as pd

from poolbench.config.datasets import SimulatedBarcodes
from poolbench.data.records import Records

SPECIES_PER_GENUS = 4
# The share of positions that are drawn anew at each step down the tree. Sister species are closer
# than real ones, as otherwise every method would be perfect.
GENUS, SPECIES, HAPLOTYPE = 0.25, 0.015, 0.04


def simulate_barcodes(source: SimulatedBarcodes) -> Records:
    rng = np.random.default_rng([source.seed, 2])

    def mutated(parent: np.ndarray, rate: float, count: int) -> np.ndarray:
        shape = count, source.length
        return np.where(rng.random(shape) < rate, rng.integers(4, size=shape), parent)

    root = rng.integers(4, size=source.length)
    genera = mutated(root, GENUS, -(-source.species // SPECIES_PER_GENUS))
    ranks = 1 + rng.permutation(source.species)
    sizes = np.maximum(source.largest_class // ranks, 3)  # Zipf's law, as in real collections
    codes = []
    for number, size in enumerate(sizes):
        species = mutated(genera[number // SPECIES_PER_GENUS], SPECIES, 1)
        haplotypes = mutated(species, HAPLOTYPE, size).astype(np.uint8)
        codes += [haplotypes[i].tobytes() for i in rng.integers(size, size=size)]  # with copies
    rows = np.arange(len(codes))
    table = pd.DataFrame(
        {
            "id": [f"sim_{row + 1}" for row in rows],
            "codes": codes,
            "label": np.repeat(np.arange(source.species), sizes),
            "family": rows,
            "held_out": False,
        }
    )
    digits = len(str(source.species))
    classes = [f"species_{number + 1:0{digits}}" for number in range(source.species)]
    return Records(table, classes, {}, source.length)
