"""New people's calls at a stored model's variants, matched by place and alleles."""

from collections import Counter
from pathlib import Path

import numpy as np

from poolbench.config.cohorts import plink_files
from poolbench.errors import InputError
from poolbench.genotypes.calls import MISSING
from poolbench.genotypes.plink import read_plink
from poolbench.genotypes.vcf import read_vcf
from poolbench.genotypes.windows import by_chromosome

MOST_ABSENT = 0.1  # of a model's variants


def people_at(
    path: Path, variants: list[str], counts: Counter[str]
) -> tuple[list[str], np.ndarray]:
    """Their ids, and their calls as (people, variants, 1)."""
    source = read_plink(*plink) if (plink := plink_files(path)) else read_vcf(path)
    places = {tuple(name.split(":")[:2]) for name in variants}
    chromosomes, positions = {c for c, _ in places}, [int(p) for _, p in places]
    place_of = {
        row: f"{chromosome}:{position}"
        for chromosome, own in by_chromosome(source.sites, chromosomes).items()
        for row, position in own[own.isin(positions)].items()
    }
    rows, found = np.array(sorted(place_of)), {}
    sites = source.read(rows, np.arange(len(source.samples))) if len(rows) else ()
    for row, (other, counted, calls) in zip(rows, sites, strict=True):
        found[f"{place_of[row]}:{other}:{counted}"] = calls
        turned = np.where(calls == MISSING, MISSING, 2 - calls)
        found.setdefault(f"{place_of[row]}:{counted}:{other}", turned)
    absent = [name for name in variants if name not in found]
    if len(absent) > MOST_ABSENT * len(variants):
        raise InputError(
            f"{path} lacks {len(absent):,} of the model's {len(variants):,} variants, such as "
            f"{absent[0]}. Check that both are of one assembly."
        )
    counts[f"without {len(absent):,} of the model's variants"] += len(source.samples) * bool(absent)
    unknown = np.full(len(source.samples), MISSING)
    return source.samples, np.array([found.get(name, unknown) for name in variants], "i1").T[
        ..., None
    ]
