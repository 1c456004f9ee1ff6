"""Scores a baseline as a row of the same tables as the networks.

A baseline gives each class's probability for the validation records, and then the test records.
"""

import time
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from poolbench.analysis.evaluation import evaluate
from poolbench.baselines.batch_only import batch_only
from poolbench.baselines.classical import CLASSIFIERS, classical
from poolbench.baselines.nearest_neighbour import nearest_neighbour
from poolbench.data.dataset import VALIDATION, Dataset

BASELINES = {name: partial(classical, name) for name in CLASSIFIERS} | {
    "nearest_neighbour": nearest_neighbour,
    "batch_only": batch_only,
}


def run_baseline(name: str, data: Dataset) -> tuple[dict[str, Any] | None, pd.DataFrame]:
    """Its run, unless it does not apply, and its prediction for each test record."""
    if name == "batch_only" and not data.batches:
        return None, pd.DataFrame(columns=["id", "label"])
    start = time.perf_counter()
    chances = BASELINES[name](data)
    run = {"model": name, "train_seconds": round(time.perf_counter() - start, 3), "device": "cpu"}
    predicted = chances[:, 1:] if len(data.classes) == 2 else chances
    result, predictions = evaluate(data, *np.split(predicted, [len(data.rows(VALIDATION))]))
    return run | result, predictions
