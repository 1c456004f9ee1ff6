"""Scores of predicted probabilities, given as (records, 1) for two classes or (records, classes).

With two classes, scores are those of class 1. With more, they are means over the classes that
occur, each against the rest; accuracy, MCC and loss are over all classes at once. A score that
needs both sides is None where only one class occurs.
"""

import numpy as np
from scipy import special, stats
from sklearn import metrics

CHANCE_LEVEL = 0.005  # strict, as the predictions are those of the best of many epochs
_SMALLEST = 1e-7  # Keras clips probabilities here too


def probabilities(logits: np.ndarray) -> np.ndarray:
    if logits.shape[1] > 2:
        return special.softmax(logits, axis=1)
    return special.expit(logits if logits.shape[1] == 1 else np.diff(logits))


def score(labels: np.ndarray, predicted: np.ndarray) -> dict[str, float | None]:
    chances = _per_class(predicted)
    guesses, classes = chances.argmax(axis=1), _scored_classes(labels, predicted)
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        labels, guesses, labels=classes, average="macro", zero_division=0
    )
    scores = {
        "accuracy": np.mean(guesses == labels),
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "loss": -np.log(chances[np.arange(len(labels)), labels].clip(_SMALLEST)).mean(),
    }
    if np.ptp(labels):
        scores |= {
            "auc": np.mean([metrics.roc_auc_score(labels == c, chances[:, c]) for c in classes]),
            "auc_pr": _auc_pr(labels, chances, classes),
            "specificity": np.mean([np.mean(guesses[labels != c] != c) for c in classes]),
            "mcc": metrics.matthews_corrcoef(labels, guesses),
        }
    undefined = dict.fromkeys(["auc", "auc_pr", "specificity", "mcc"])
    return undefined | {name: float(value) for name, value in scores.items()}


def curve_point(labels: np.ndarray, logits: np.ndarray, prefix: str = "") -> dict[str, float]:
    """The accuracy and AUC-PR of `score`, quickly enough for every epoch."""
    accuracy = auc_pr = np.nan
    if np.isfinite(logits).all():
        chances = _per_class(predicted := probabilities(logits))
        accuracy = float(np.mean(chances.argmax(axis=1) == labels))
        if np.ptp(labels):
            auc_pr = _auc_pr(labels, chances, _scored_classes(labels, predicted))
    return {f"{prefix}accuracy": accuracy, f"{prefix}auc_pr": auc_pr}


def at_chance(labels: np.ndarray, predicted: np.ndarray) -> bool:
    """Whether guessing could explain these validation predictions."""
    if not np.ptp(labels):
        return True
    if predicted.shape[1] == 1:
        positives, negatives = predicted[labels == 1, 0], predicted[labels == 0, 0]
        test = stats.mannwhitneyu(positives, negatives, alternative="greater")
    else:
        guesses, classes = predicted.argmax(axis=1), predicted.shape[1]
        by_luck = np.mean(np.bincount(labels, minlength=classes)[guesses]) / len(labels)
        test = stats.binomtest(int(np.sum(guesses == labels)), len(labels), by_luck, "greater")
    return not test.pvalue < CHANCE_LEVEL


def _auc_pr(labels: np.ndarray, chances: np.ndarray, classes: np.ndarray) -> float:
    """Mean average precision. scikit-learn's would take longer than a small model's epoch."""
    means = []
    for c in classes:
        everyone, positives = np.sort(chances[:, c]), np.sort(chances[labels == c, c])
        right = len(positives) - np.searchsorted(positives, positives)
        means.append(np.mean(right / (len(everyone) - np.searchsorted(everyone, positives))))
    return float(np.mean(means))


def _scored_classes(labels: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return np.unique(labels) if predicted.shape[1] > 1 else np.array([1])


def _per_class(predicted: np.ndarray) -> np.ndarray:
    if predicted.shape[1] > 1:
        return predicted
    return np.hstack([1 - predicted.astype(float), predicted])
