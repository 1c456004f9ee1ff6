"""Splits that keep related records together and each class in proportion."""

import numpy as np
import pandas as pd

from poolbench.config.source import Split
from poolbench.data.dataset import TEST, TRAIN, VALIDATION
from poolbench.data.relations import chromosome_name, chromosomes, groups
from poolbench.errors import InputError, unknown


def split(
    table: pd.DataFrame, related: pd.DataFrame, settings: Split, own_test: bool
) -> np.ndarray:
    """Each record's split. With `own_test`, the held-out records are the whole test set."""
    held_out = table["held_out"].to_numpy()
    validates = np.broadcast_to(table.get("validates", False), len(table))
    if settings.test_chromosomes:
        group = groups(related)
        held_out = np.isin(group, group[on_test_chromosomes(table, settings)])
    wanted = [True, not validates.any(), not (own_test or settings.test_chromosomes)]
    shares, labels = np.multiply(settings.fractions, wanted), table["label"].to_numpy()
    splits, free = np.where(held_out, TEST, VALIDATION), ~(held_out | validates)
    if free.any():
        splits[free] = assign(groups(related[free]), labels[free], shares, settings.seed)
    return splits


def on_test_chromosomes(table: pd.DataFrame, settings: Split) -> np.ndarray:
    found = chromosomes(table)
    present = sorted(set(found) - {""})
    if not present:
        raise InputError(
            "split.test_chromosomes is set, but no record has a chromosome. That takes ids such "
            "as chr1:100-200, or a column or label_pattern group named chromosome."
        )
    for name in settings.test_chromosomes:
        if chromosome_name(name) not in present:
            raise unknown("test chromosome", name, present)
    return found.isin(list(map(chromosome_name, settings.test_chromosomes))).to_numpy()


def assign(group: np.ndarray, labels: np.ndarray, fractions: np.ndarray, seed: int) -> np.ndarray:
    """Each record's index into `fractions`. Groups with the same classes are dealt out together."""
    stats = pd.Series(labels).groupby(group).agg(["min", "max", "size"])
    stats = stats.sample(frac=1, random_state=np.random.default_rng([seed, 0]))
    sizes = stats.groupby(["min", "max"])["size"]
    middles = (sizes.cumsum() - stats["size"] / 2) / sizes.transform("sum")
    places = np.searchsorted(np.cumsum(fractions) / fractions.sum(), middles)
    turns = stats.index.get_indexer(group)
    return _fill_gaps(places, turns, labels, fractions)[turns]


def _fill_gaps(
    places: np.ndarray, group: np.ndarray, labels: np.ndarray, fractions: np.ndarray
) -> np.ndarray:
    """Moves groups so that each class reaches training, then test, then validation if it can."""
    order = [s for s in (TRAIN, TEST, VALIDATION) if s < len(fractions) and fractions[s] > 0]
    members = pd.DataFrame({"group": group, "label": labels}).drop_duplicates().sort_values("group")
    groups_in = np.zeros((labels.max() + 1, len(fractions)), int)  # per class and split
    np.add.at(groups_in, (members["label"], places[members["group"]]), 1)
    pairs, sizes = members.to_numpy(), np.bincount(group)
    of_class = members.groupby("label").indices
    for rank, target in enumerate(order):
        for label in [c for c in of_class if not groups_in[c, target]]:
            # Training takes the class's largest group; the others take its smallest.
            candidates = pairs[of_class[label], 0]
            cost = sizes[candidates] * (-1 if target == TRAIN else 1)
            for moved in candidates[np.argsort(cost, kind="stable")]:
                classes = pairs[slice(*np.searchsorted(pairs[:, 0], [moved, moved + 1])), 1]
                spare = groups_in[classes, places[moved]].min() > 1
                if not groups_in[label, target] and (spare or places[moved] in order[rank + 1 :]):
                    groups_in[classes, places[moved]] -= 1
                    groups_in[classes, target] += 1
                    places[moved] = target
    return places


def at_random(records: int, settings: Split) -> np.ndarray:
    """A split that pays no heed to classes or relatives."""
    turns = np.random.default_rng([settings.seed, 0]).permutation(records) + 0.5
    return np.searchsorted(np.cumsum(settings.fractions) / sum(settings.fractions), turns / records)
