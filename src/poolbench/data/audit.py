"""What a prepared data set holds, and what could flatter or spoil its scores."""

from typing import Any

import numpy as np
import pandas as pd

from poolbench.data.dataset import SPLITS, TEST, TRAIN, VALIDATION, Dataset
from poolbench.data.relations import groups
from poolbench.data.sequences import Sequences


def audit(dataset: Dataset, related: pd.DataFrame) -> dict[str, Any]:
    """`related` is empty in the rows of synthetic records."""
    inputs, counts = dataset.inputs, class_counts(dataset)
    of_dna = isinstance(inputs, Sequences)
    lengths = dataset.sequences.lengths if of_dna else np.full(len(inputs), dataset.length)
    shares = np.bincount(dataset.splits, minlength=len(SPLITS)) / len(lengths)
    labels_per_sequence = pd.Series(dataset.labels).groupby(related["sequence"]).nunique()
    return {
        "fingerprint": dataset.fingerprint(),
        "records": len(lengths),
        "length": {
            "min": int(lengths.min()),
            "median": np.median(lengths),
            "max": int(lengths.max()),
        },
        "splits": counts,
        "classes_missing": {s: [c for c, n in counts[s].items() if not n] for s in SPLITS},
        "split_shares": dict(zip(SPLITS, shares.round(3).tolist(), strict=True)),
        "largest_group": int(np.bincount(groups(related.dropna())).max()),
        "duplicate_records": int(related["sequence"].count()) - len(labels_per_sequence),
        "sequences_with_conflicting_labels": int((labels_per_sequence > 1).sum()),
        "leaks": {
            f"{SPLITS[split]}_in_{SPLITS[seen]}": _overlap(
                related.iloc[dataset.rows(split)], related.iloc[dataset.rows(seen)]
            )
            for split, seen in [(VALIDATION, TRAIN), (TEST, TRAIN), (TEST, VALIDATION)]
        },
    }


def class_counts(dataset: Dataset) -> dict[str, dict[str, int]]:
    counts = np.zeros((len(SPLITS), len(dataset.classes)), int)
    np.add.at(counts, (dataset.splits, dataset.labels), 1)
    return pd.DataFrame(counts, SPLITS, dataset.classes).to_dict("index")


def _overlap(records: pd.DataFrame, seen: pd.DataFrame) -> dict[str, int]:
    shared = pd.DataFrame({way: records[way].isin(seen[way].dropna()) for way in records})
    return {
        "same_sequence": int(shared["sequence"].sum()),
        "same_locus_or_shuffle": int((shared["locus"] | shared["family"]).sum()),
        "any_relative": int(shared.any(axis=1).sum()),
    }
