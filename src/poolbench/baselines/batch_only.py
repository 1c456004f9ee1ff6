"""Predicts from a person's batch alone, to show what a model can score without genotypes."""

import numpy as np
import pandas as pd

from poolbench.data.dataset import TEST, TRAIN, VALIDATION, Dataset


def batch_only(data: Dataset) -> np.ndarray:
    """Each batch's classes in training, plus one average person, who decides for a new batch."""
    batches, train = pd.factorize(np.array(data.batches))[0], data.rows(TRAIN)
    counts = np.zeros((batches.max() + 1, len(data.classes)))
    np.add.at(counts, (batches[train], data.labels[train]), 1)
    counts += counts.sum(axis=0) / len(train)
    chances = counts / counts.sum(axis=1, keepdims=True)
    return chances[batches[np.concatenate([data.rows(VALIDATION), data.rows(TEST)])]]
