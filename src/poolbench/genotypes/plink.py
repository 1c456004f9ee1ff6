"""Reads PLINK's bed, bim and fam files."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from bed_reader import open_bed

from poolbench.errors import InputError
from poolbench.genotypes.calls import MISSING, NO_ALLELE, Calls, Site
from poolbench.text import at_line, lines

_BLOCK = 256  # variants read at once
_MAGIC = b"\x6c\x1b\x01"


def read_plink(bed: Path, bim: Path, fam: Path) -> Calls:
    samples, variants = [row[1] for row in read_fam(fam)], _read_bim(bim)
    with bed.open("rb") as file:
        if file.read(3) != _MAGIC:
            raise InputError(f"{bed} is not a PLINK .bed file. Write one with --make-bed.")
    if bed.stat().st_size != 3 + len(variants) * -(-len(samples) // 4):
        raise InputError(
            f"{bed} does not have the size of {len(samples):,} people and {len(variants):,} "
            f"variants. It is cut off, or {bim.name} and {fam.name} are not its own."
        )
    varies = ~variants[["counted", "other"]].isin(NO_ALLELE).any(axis=1)

    def read(wanted: np.ndarray, people: np.ndarray) -> Iterator[Site]:
        with open_bed(bed, iid_count=len(samples), sid_count=len(variants)) as file:
            for block in np.split(wanted, range(_BLOCK, len(wanted), _BLOCK)):
                calls = file.read((people, block), dtype="int8", num_threads=1).T.clip(MISSING)
                yield from map(Site, *variants.loc[block, ["other", "counted"]].to_numpy().T, calls)

    sites = variants.loc[varies, ["chromosome", "position"]].astype({"chromosome": "category"})
    return Calls(samples, sites, read, Counter(sites=len(variants)))


def read_fam(path: Path) -> list[list[str]]:
    """Each person's family, id, father, mother, sex and phenotype."""
    rows = [(number, line.split()) for number, line in lines(path)]
    for number, fields in rows:
        if len(fields) < 6:
            raise at_line(path, number, f"expected 6 fields, not {len(fields)}.")
    return [fields[:6] for _, fields in rows]


def _read_bim(path: Path) -> pd.DataFrame:
    """bed-reader would hold every column as text of the longest allele's width."""
    kinds = {"chromosome": str, "position": int, "counted": str, "other": str}
    try:
        return pd.read_csv(
            path, sep=r"\s+", usecols=[0, 3, 4, 5], names=list(kinds), dtype=kinds, na_filter=False
        )
    except ValueError as error:
        raise InputError(f"{path} is not a PLINK .bim file of six columns ({error}).") from None
