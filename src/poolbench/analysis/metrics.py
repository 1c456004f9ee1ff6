"""Scores of predicted probabilities, given as (records, 1) for two classes or (records, classes).

With two classes, scores are those of class 1. With more, they are means over the classes that
occur, each against the rest; accuracy, MCC and loss are over all classes at once. A score that
needs both sides is None where only one class occurs.

Tests hold these equal to scikit-learn's, which are too slow for every epoch and every resample.
"""

from collections.abc import Sequence
from typing import get_args

import numpy as np
import scipy

from poolbench.config.fields import Metric

METRICS = list(get_args(Metric))
METRIC_NAMES = {"auc": "AUC", "auc_pr": "AUC-PR", "f1": "F1", "mcc": "MCC"}
METRIC_NAMES["motif_recovery"] = "motif recovery (-log10 E)"
CHANCE_LEVEL = 0.005  # strict, as the predictions are those of the best of many epochs
_SMALLEST = 1e-7  # Keras clips probabilities here too
_OF_BOTH_SIDES = {"auc", "auc_pr", "specificity", "mcc"}


def probabilities(logits: np.ndarray) -> np.ndarray:
    if logits.shape[1] > 2:
        return scipy.special.softmax(logits, axis=1)
    return scipy.special.expit(logits if logits.shape[1] == 1 else np.diff(logits))


def guesses(predicted: np.ndarray) -> np.ndarray:
    return predicted.argmax(axis=1) if predicted.shape[1] > 1 else (predicted[:, 0] > 0.5) * 1


def score(
    labels: np.ndarray, predicted: np.ndarray, names: Sequence[str] = METRICS
) -> dict[str, float | None]:
    once, undefined = np.ones((len(labels), 1)), () if np.ptp(labels) else _OF_BOTH_SIDES
    return {
        name: None if name in undefined else float(weighted(name, labels, predicted, once)[0])
        for name in names
    }


def curve_point(labels: np.ndarray, logits: np.ndarray, prefix: str = "") -> dict[str, float]:
    names = ["accuracy", "auc_pr"]
    found = score(labels, probabilities(logits), names) if np.isfinite(logits).all() else {}
    return {prefix + name: np.nan if (x := found.get(name)) is None else x for name in names}


def weighted(
    name: str, labels: np.ndarray, predicted: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """A score for each column of positive `weights`, which has a row per record."""
    binary = predicted.shape[1] == 1
    classes = np.array([1]) if binary else np.unique(labels)
    if name in {"auc", "auc_pr"}:
        own = [_by_rank(name, labels == c, predicted[:, c - binary], weights) for c in classes]
        return _over_classes(np.array(own), classes, labels, weights)
    if name == "loss":
        chances = np.hstack([1 - predicted.astype(float), predicted]) if binary else predicted
        losses = -np.log(chances[np.arange(len(labels)), labels].clip(_SMALLEST))
        return losses @ weights / weights.sum(axis=0)
    return _by_count(name, labels, guesses(predicted), weights, classes)


def _by_rank(name: str, positive: np.ndarray, x: np.ndarray, weights: np.ndarray) -> np.ndarray:
    levels = np.unique(-x, return_inverse=True)[1]  # ties share one, and the highest is first
    hits, misses = (_sums(levels, weights, side, levels.max()) for side in (positive, ~positive))
    if name == "auc":
        worth = 1 - (misses.cumsum(axis=0) - misses / 2) / misses.sum(axis=0)
    else:
        worth = hits.cumsum(axis=0) / (hits + misses).cumsum(axis=0)
    return (hits * worth).sum(axis=0) / hits.sum(axis=0)


def _by_count(
    name: str, labels: np.ndarray, guessed: np.ndarray, weights: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    last, everyone = max(labels.max(), guessed.max(), 1), np.ones(len(labels))
    actual, called = (_sums(keys, weights, everyone, last) for keys in (labels, guessed))
    right, total = _sums(labels, weights, labels == guessed, last), weights.sum(axis=0)
    if name == "accuracy":
        return right.sum(axis=0) / total
    if name == "mcc":
        spreads = [(counts * (counts.sum(0) - counts)).sum(axis=0) for counts in (actual, called)]
        covariance = right.sum(axis=0) * total - (actual * called).sum(axis=0)
        return _ratio(covariance, np.sqrt(spreads[0] * spreads[1]))
    parts = {
        "precision": (right, called),
        "recall": (right, actual),
        "f1": (2 * right, actual + called),
        "specificity": (total - actual - called + right, total - actual),
    }
    return _over_classes(_ratio(*parts[name])[classes], classes, labels, weights)


def _over_classes(
    scores: np.ndarray, classes: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The plain mean, at weights of 1. Otherwise a class weighs as its mean record does, so that a
    resample also varies where a class has a single test record."""
    if len(classes) == 1:
        return scores[0]
    totals = _sums(labels, weights, np.ones(len(labels)), labels.max())[classes]
    return np.average(scores, axis=0, weights=totals / np.bincount(labels)[classes, None])


def _sums(keys: np.ndarray, weights: np.ndarray, counted: np.ndarray, last: int) -> np.ndarray:
    """The weights of the `counted` records, summed for each key up to `last`."""
    if weights.shape[1] == 1:
        return np.bincount(keys, weights[:, 0] * counted, last + 1)[:, None]
    shape = last + 1, len(keys)
    return (
        scipy.sparse.csc_array((counted.astype(float), keys, np.arange(len(keys) + 1)), shape)
        @ weights
    )


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.zeros(above.shape), where=below > 0)


def at_chance(labels: np.ndarray, predicted: np.ndarray) -> bool:
    """Whether guessing could explain these validation predictions."""
    if not np.ptp(labels):
        return True
    if predicted.shape[1] == 1:
        positives, negatives = predicted[labels == 1, 0], predicted[labels == 0, 0]
        test = scipy.stats.mannwhitneyu(positives, negatives, alternative="greater")
    else:
        guessed, classes = guesses(predicted), predicted.shape[1]
        by_luck = np.mean(np.bincount(labels, minlength=classes)[guessed]) / len(labels)
        test = scipy.stats.binomtest(
            int(np.sum(guessed == labels)), len(labels), by_luck, "greater"
        )
    return not test.pvalue < CHANCE_LEVEL
