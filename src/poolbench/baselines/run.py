"""Scores a baseline as a row of the same tables as the networks."""

import time
from typing import Any

import pandas as pd

from poolbench.analysis.evaluation import evaluate
from poolbench.baselines.nearest_neighbour import nearest_neighbour
from poolbench.data.dataset import Dataset

BASELINES = {"nearest_neighbour": nearest_neighbour}


def run_baseline(name: str, data: Dataset) -> tuple[dict[str, Any], pd.DataFrame]:
    """Its run, and its prediction for each test record."""
    start = time.perf_counter()
    predicted = BASELINES[name](data)
    run = {"model": name, "train_seconds": round(time.perf_counter() - start, 3), "device": "cpu"}
    if len(data.classes) == 2:
        predicted = predicted[0][:, 1:], predicted[1][:, 1:]
    result, predictions = evaluate(data, *predicted)
    return run | result | data.description, predictions
