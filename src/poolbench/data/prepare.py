"""Reads, splits, encodes and audits one data set."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from poolbench.config.datasets import Definition, Simulated
from poolbench.data.audit import audit
from poolbench.data.chipseq import read_chipseq
from poolbench.data.dataset import SPLITS, TEST, Dataset
from poolbench.data.sequences import Sequences
from poolbench.data.split import assign, groups, relations
from poolbench.errors import InputError


class Prepared(NamedTuple):
    dataset: Dataset
    splits: pd.DataFrame
    audit: dict[str, Any]


def prepare(source: Definition) -> Prepared:
    if isinstance(source, Simulated):
        from poolbench.data.simulate import auc_ceiling, simulate  # scikit-learn is slow to import

        (table, classes, notes), shares = simulate(source), list(source.split.fractions)
    else:
        # The source's own test set is kept, so only train and validation are ours to share out.
        (table, classes, notes), shares = read_chipseq(source), list(source.split.fractions[:2])

    related, labels, free = relations(table), table["label"].to_numpy(), ~table["held_out"]
    splits = np.full(len(table), TEST)
    splits[free] = assign(groups(related[free]), labels[free], np.array(shares), source.split.seed)

    test = table[splits == TEST]
    sequences = Sequences.join(table["codes"].tolist())
    dataset = Dataset(sequences, labels, splits, classes, test["id"].tolist())
    report = {"format": source.format} | notes | audit(dataset, related)
    _check_usable(report)
    if isinstance(source, Simulated):
        report["test_auc_ceiling"] = auc_ceiling(source, test["codes"].tolist(), test["label"])
    listing = table[["id"]].assign(label=np.take(classes, labels), split=np.take(SPLITS, splits))
    return Prepared(dataset, listing, report)


def _check_usable(report: dict[str, Any]) -> None:
    for split, counts in report["splits"].items():
        for name, count in counts.items():
            if count == 0:
                raise InputError(
                    f"the {split} split has no record of class {name}. Add records that are not "
                    "copies of each other, or raise that split's share in split.fractions."
                )
    seen = sum(report["leaks"][f"test_in_{split}"]["same_sequence"] for split in SPLITS[:2])
    if seen >= sum(report["splits"]["test"].values()):
        raise InputError("every test sequence is also in the training data. Check the two paths.")
