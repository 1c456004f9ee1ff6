"""What is kept of any model's predictions."""

from typing import Any

import numpy as np
import pandas as pd

from poolbench.analysis.confounding import batch_scores
from poolbench.analysis.metrics import at_chance, guesses, score
from poolbench.data.dataset import TEST, VALIDATION, Dataset


def evaluate(
    data: Dataset, on_validation: np.ndarray, on_test: np.ndarray
) -> tuple[dict[str, Any], pd.DataFrame]:
    """The status and scores, and a table of the test records' probabilities."""
    validation, test = data.labels[data.rows(VALIDATION)], data.labels[data.rows(TEST)]
    scores = score(test, on_test)
    if data.batches and len(data.classes) == 2:
        scores |= batch_scores(test, on_test[:, 0], np.take(data.batches, data.rows(TEST)))
    result = {
        "status": "at_chance" if at_chance(validation, on_validation) else "ok",
        "validation": score(validation, on_validation),
        "test": scores,
        "confusion": _confusion(test, guesses(on_test), data.classes),
    } | data.description
    columns = [f"p_{name}" for name in data.classes[-on_test.shape[1] :]]
    records = pd.DataFrame({"id": data.test_ids, "label": np.take(data.classes, test)})
    return result, records.assign(**data.warning).join(pd.DataFrame(on_test, columns=columns))


def _confusion(labels: np.ndarray, guessed: np.ndarray, classes: list[str]) -> list[list[Any]]:
    """Each pair of a true and a predicted class that occurs, with its count."""
    pairs, counts = np.unique(labels.astype(int) * len(classes) + guessed, return_counts=True)
    return [
        [classes[pair // len(classes)], classes[pair % len(classes)], int(count)]
        for pair, count in zip(pairs, counts, strict=True)
    ]
