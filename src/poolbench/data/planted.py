"""The motifs that a simulated data set names."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from poolbench.config.datasets import Simulated, Source
from poolbench.data.matrices import read_motifs
from poolbench.data.sequences import encode


def _motif(consensus: str, chances: str) -> np.ndarray:
    """Each column's consensus base has its chance, and the others share the rest."""
    chance = np.array(chances.split(), float)[:, None]
    return np.where(np.eye(4, dtype=bool)[list(encode(consensus))], chance, (1 - chance) / 3)


# Two synthetic motifs from gao-lab/VCNN, of 10 and 12 bits. Luo et al. 2020 do not print theirs;
# these match their description.
BUILT_IN = {
    "short": _motif("ATGATAGG", "0.8493 0.9925 0.9910 0.8745 0.9634 0.9660 0.5091 0.4106"),
    "long": _motif(
        "AGTGCAACGGCCAGGCTACCAAG",
        "0.7669 0.6147 0.8499 0.4152 0.3903 0.7767 0.7858 0.7832 0.7326 0.5200 0.6803 0.4353 "
        "0.7858 0.4030 0.5639 0.3616 0.6010 0.5891 0.6587 0.7649 0.6700 0.6152 0.6622",
    ),
}


def planted(source: Source) -> dict[str, np.ndarray]:
    """By name; none for real data. A name that comes again gets a number."""
    entries = source.motifs if isinstance(source, Simulated) else []
    found: dict[str, np.ndarray] = {}
    for name, motif in (each for entry in entries for each in _named(entry)):
        name = re.sub(r"^\W+", "", name)  # as a table would have to guard it
        found[f"{name} ({len(found) + 1})" if name in found else name] = motif
    return found


def _named(entry: str | Path) -> Iterator[tuple[str, np.ndarray]]:
    if isinstance(entry, Path):
        yield from read_motifs(entry)
    elif entry in BUILT_IN:
        yield entry, BUILT_IN[entry]
    else:
        from poolbench.data.jaspar import by_id

        known = by_id(entry)
        yield f"{known.id} {known.name}", known.motif
