"""Compares motifs with Tomtom (Gupta et al. 2007), as memelite implements it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from memelite import tomtom

from poolbench.data.jaspar import Known, core
from poolbench.files import read_json, write_json

DECOYS = 999
MOST_COLUMNS = 100  # of a query, around its middle, to bound Tomtom's time and memory


class Matches(NamedTuple):
    """Each is (queries, targets)."""

    e_values: np.ndarray
    offsets: np.ndarray  # of the query's start from the target's, on the strand that matched
    reversed: np.ndarray


def compare(queries: Sequence[np.ndarray], targets: Sequence[np.ndarray]) -> Matches:
    """The targets also make the null distribution, so give it a whole database."""
    cuts = [max(len(query) - MOST_COLUMNS, 0) // 2 for query in queries]
    cores = [query[cut : cut + MOST_COLUMNS].T for query, cut in zip(queries, cuts, strict=True)]
    p_values, _, offsets, _, strands = tomtom(cores, [t.T for t in targets], n_jobs=1)
    e_values = np.maximum(p_values, np.finfo(float).tiny) * len(targets)
    return Matches(e_values, offsets.astype(int) - np.array(cuts)[:, None], strands > 0)


def among_decoys(motif: np.ndarray) -> list[np.ndarray]:
    """Targets: `motif`, then copies with their columns and each column's bases shuffled.

    Against JASPAR's sharp columns, any flat matrix would seem a close match to a weak motif.
    """
    rng = np.random.default_rng(0)
    return [motif, *(rng.permuted(rng.permutation(motif), axis=1) for _ in range(DECOYS))]


def save_targets(group: str, path: str | Path) -> None:
    """JASPAR in a form that loads quickly. Tomtom compiles here too, once for all later jobs."""
    targets = core(group)
    compare([targets[0].motif], [known.motif for known in targets])
    write_json(path, [[*known[:3], known.motif.tolist()] for known in targets])


def load_targets(path: str | Path) -> list[Known]:
    return [Known(id, name, family, np.array(motif)) for id, name, family, motif in read_json(path)]
