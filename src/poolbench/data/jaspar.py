"""The JASPAR database, which pyjaspar ships."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from pyjaspar import jaspardb

from poolbench.data.matrices import from_counts
from poolbench.errors import InputError

RELEASE = "JASPAR2026"


class Known(NamedTuple):
    id: str
    name: str
    family: str
    motif: np.ndarray


def by_id(matrix_id: str) -> Known:
    """Without a version, as in MA0139, the latest."""
    with warnings.catch_warnings(action="ignore"):
        found = jaspardb(RELEASE).fetch_motif_by_id(matrix_id)
    if found is None:
        raise InputError(f"{RELEASE} has no motif {matrix_id}.")
    return _known(found)


def core(group: str) -> list[Known]:
    """The latest version of each motif of the CORE collection, for a group of species or all."""
    found = jaspardb(RELEASE).fetch_motifs(tax_group=None if group == "all" else group)
    return sorted(map(_known, found), key=lambda known: known.id)


def _known(found: Any) -> Known:
    family = "; ".join(filter(None, found.tf_family or found.tf_class))
    motif = from_counts(np.transpose([found.counts[base] for base in "ACGT"]))
    return Known(found.matrix_id, found.name, family, motif)
