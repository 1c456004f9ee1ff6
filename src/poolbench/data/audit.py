"""What a prepared data set holds, and what could flatter or spoil its scores."""

from typing import Any

import numpy as np
import pandas as pd

from poolbench.data.dataset import SPLITS, TEST, TRAIN, VALIDATION, Dataset
from poolbench.data.relations import groups
from poolbench.data.sequences import Sequences

MOST_NAMED = 100


def audit(dataset: Dataset, related: pd.DataFrame, ids: pd.Series) -> dict[str, Any]:
    """`related` is empty in the rows of synthetic records."""
    inputs, counts = dataset.inputs, class_counts(dataset)
    of_dna = isinstance(inputs, Sequences)
    lengths = dataset.sequences.lengths if of_dna else np.full(len(inputs), dataset.length)
    shares = np.bincount(dataset.splits, minlength=len(SPLITS)) / len(lengths)
    copied = related["sequence"].duplicated(keep=False) & related["sequence"].notna()
    copies = pd.Series(dataset.labels)[copied].groupby(related["sequence"][copied])
    conflicting = copies.transform("nunique") > 1
    return {
        "fingerprint": dataset.fingerprint(),
        "records": len(lengths),
        "classes": dataset.classes,
        "length": {
            "min": int(lengths.min()),
            "median": np.median(lengths),
            "mean": round(lengths.mean(), 1),
            "max": int(lengths.max()),
        },
        "splits": counts,
        "classes_missing": {s: [c for c, n in counts[s].items() if not n] for s in SPLITS},
        "split_shares": dict(zip(SPLITS, shares.round(3).tolist(), strict=True)),
        "largest_group": int(np.bincount(groups(related)).max()),
        "duplicate_records": int(copied.sum()) - copies.ngroups,
        "sequences_with_conflicting_labels": int((copies.nunique() > 1).sum()),
        "conflicting_ids": ids[conflicting.index[conflicting][:MOST_NAMED]].tolist(),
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
