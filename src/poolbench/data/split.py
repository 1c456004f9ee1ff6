"""Splits that keep related records together and each class in proportion."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from poolbench.data.sequences import either_strand


def relations(table: pd.DataFrame) -> pd.DataFrame:
    """A column per way of being related, in which related records share a number."""
    return pd.DataFrame(
        {
            "sequence": pd.factorize(table["codes"].map(either_strand))[0],
            "family": table["family"],
            "locus": _loci(table["id"]),
        }
    )


def _loci(ids: pd.Series) -> np.ndarray:
    """Numbers the stretches of overlapping `chrom:start-end` ids; other ids stand alone."""
    loci = np.arange(len(ids))
    placed = ids.str.extract(r"^(?P<chrom>[^:]+):(?P<start>\d{1,15})-(?P<end>\d{1,15})").dropna()
    placed = placed.astype({"start": int, "end": int}).assign(chrom=placed["chrom"].str.lower())
    placed = placed.sort_values(["chrom", "start"])
    reached = placed.groupby("chrom")["end"].cummax().groupby(placed["chrom"]).shift()
    loci[placed.index] = len(ids) + np.cumsum(~(placed["start"] <= reached))
    return loci


def groups(related: pd.DataFrame) -> np.ndarray:
    """Numbers the sets of records that any chain of relations connects."""
    rows = np.arange(len(related))
    firsts = [
        pd.Series(rows).groupby(related[way].to_numpy()).transform("first") for way in related
    ]
    ends = np.tile(rows, len(firsts)), np.concatenate(firsts)
    links = coo_array((np.ones(len(ends[0]), bool), ends), shape=(len(rows), len(rows)))
    return connected_components(links, directed=False)[1]


def assign(group: np.ndarray, labels: np.ndarray, fractions: np.ndarray, seed: int) -> np.ndarray:
    """Each record's index into `fractions`. Groups with the same classes are dealt out together."""
    stats = pd.Series(labels).groupby(group).agg(["min", "max", "size"])
    stats = stats.sample(frac=1, random_state=np.random.default_rng([seed, 0]))
    sizes = stats.groupby(["min", "max"])["size"]
    middles = (sizes.cumsum() - stats["size"] / 2) / sizes.transform("sum")
    return np.searchsorted(np.cumsum(fractions) / fractions.sum(), middles.loc[group])
