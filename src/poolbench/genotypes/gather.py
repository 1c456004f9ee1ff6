"""Reads or simulates a cohort, stores its windows and splits its people."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from poolbench.config.cohorts import Genotypes, SimulatedGenotypes
from poolbench.data.copies import copies
from poolbench.data.dataset import SPLITS
from poolbench.data.relations import groups, numbered
from poolbench.data.sequences import BLANK
from poolbench.data.split import assign
from poolbench.errors import InputError
from poolbench.genotypes.calls import MISSING, Calls
from poolbench.genotypes.cohort import Cohort, write_windows
from poolbench.genotypes.windows import windows

Read = tuple[Calls, pd.DataFrame, pd.DataFrame, list[str], dict[str, dict[str, Any]]]


def gather(source: Genotypes | SimulatedGenotypes, path: Path) -> Cohort:
    """Writes the cohort to `path`."""
    calls, genes, people, classes, files = (
        _read(source) if isinstance(source, Genotypes) else _simulated(source)
    )
    only = source.chromosomes if isinstance(source, Genotypes) else []
    promoters, members, dropped = windows(genes, calls.sites, only)
    variants, members = np.unique(members, return_inverse=True)
    places = np.empty(len(variants), object)
    places[members] = promoters[["chromosome"]].to_numpy()
    places += ":" + calls.sites.loc[variants, "position"].astype(str).to_numpy()
    sites = calls.read(variants, people["column"].to_numpy())
    sample, missing = write_windows(path, members, places.tolist(), sites, len(people))

    files["genes"] |= dropped
    files["genotypes"] = {"people": len(calls.samples), **calls.counts} | {
        "sites_without_two_alleles": calls.counts["sites"] - len(calls.sites),
        "sites_in_windows": len(variants),
        "missing_calls": int(missing.sum()),
    }
    people = _split(people.drop(columns="column"), sample, source)
    _require_every_class(people, classes)
    shares = pd.Series(missing / len(variants)).groupby(people["label"]).mean().round(4)
    notes = {
        "format": source.format,
        "files": files,
        "labels_shuffled": source.shuffle_labels,
        "missing_by_class": dict(zip(classes, shares, strict=True)),
        "median_window_bp": (promoters["window_end"] - promoters["window_start"] + 1).median(),
    }
    cohort = Cohort(path, people, classes, promoters, notes)
    cohort.save()
    return cohort


def relatives(people: pd.DataFrame) -> np.ndarray:
    """Numbers the sets of people who must stay together."""
    return groups(people[["sequence", "family"]])


def _read(source: Genotypes) -> Read:
    from poolbench.genotypes.genes import read_genes
    from poolbench.genotypes.phenotypes import read_phenotypes
    from poolbench.genotypes.plink import read_plink
    from poolbench.genotypes.vcf import read_vcf

    genes, of_genes = read_genes(source.genes)
    calls = read_plink(*source.plink) if source.plink else read_vcf(source.path)
    people, classes, of_people = read_phenotypes(source, calls.samples)
    return calls, genes, people, classes, {"phenotypes": of_people, "genes": of_genes}


def _simulated(source: SimulatedGenotypes) -> Read:
    from poolbench.genotypes.simulate import CLASSES, simulate_cohort

    calls, genes, people = simulate_cohort(source)
    if group_by := source.split.group_by:
        if group_by.lower() != "batch" or "batch" not in people:
            raise InputError("a simulated cohort can be grouped by batch only, with `confounding`.")
        people["group"] = people["batch"]
    return calls, genes, people, CLASSES, {"genes": {"read": len(genes)}}


def _split(
    people: pd.DataFrame, sample: np.ndarray, source: Genotypes | SimulatedGenotypes
) -> pd.DataFrame:
    family = numbered(people.pop("group")) if "group" in people else people.index
    codes = pd.Series(list(map(bytes, np.where(sample == MISSING, BLANK, sample).astype(np.uint8))))
    people = people.assign(sequence=copies(codes, pd.Series(0, codes.index)), family=family)
    if source.shuffle_labels:
        rng = np.random.default_rng([source.split.seed, 4])
        people["label"] = rng.permutation(people["label"].to_numpy())
    fractions, labels = np.array(source.split.fractions), people["label"].to_numpy()
    return people.assign(split=assign(relatives(people), labels, fractions, source.split.seed))


def _require_every_class(people: pd.DataFrame, classes: list[str]) -> None:
    for split, name in enumerate(SPLITS):
        if len(present := people["label"][people["split"] == split].unique()) < 2:
            found = f"only {classes[present[0]]!r}" if len(present) else "nobody"
            raise InputError(
                f"the {name} split has {found}. People with the same genotypes or the same "
                "split.group_by stay together; add people, or change the `split` settings."
            )
