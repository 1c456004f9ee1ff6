"""Scores of predicted probabilities, given as (records, 1) for two classes or (records, classes).

With two classes, scores are those of class 1. With more, they are means over the classes that
occur, each against the rest; accuracy, MCC and loss are over all classes at once.
"""

import numpy as np
from scipy import special, stats
from sklearn import metrics

CHANCE_LEVEL = 0.005  # strict, as the predictions are those of the best of many epochs
_SMALLEST = 1e-7  # Keras clips probabilities here too


def probabilities(logits: np.ndarray) -> np.ndarray:
    return special.expit(logits) if logits.shape[1] == 1 else special.softmax(logits, axis=1)


def score(labels: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    chances = _per_class(predicted)
    guesses = chances.argmax(axis=1)
    classes = np.unique(labels) if predicted.shape[1] > 1 else np.array([1])
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        labels, guesses, labels=classes, average="macro", zero_division=0
    )
    versus_rest = [(labels == c, chances[:, c]) for c in classes]
    scores = {
        "auc": np.mean([metrics.roc_auc_score(*pair) for pair in versus_rest]),
        "auc_pr": np.mean([metrics.average_precision_score(*pair) for pair in versus_rest]),
        "accuracy": np.mean(guesses == labels),
        "precision": precision,
        "recall": recall,
        "specificity": np.mean([np.mean(guesses[labels != c] != c) for c in classes]),
        "f1": f1,
        "mcc": metrics.matthews_corrcoef(labels, guesses),
        "loss": -np.log(chances[np.arange(len(labels)), labels].clip(_SMALLEST)).mean(),
    }
    return {name: float(value) for name, value in scores.items()}


def at_chance(labels: np.ndarray, predicted: np.ndarray) -> bool:
    """Whether guessing could explain these validation predictions."""
    if predicted.shape[1] == 1:
        positives, negatives = predicted[labels == 1, 0], predicted[labels == 0, 0]
        test = stats.mannwhitneyu(positives, negatives, alternative="greater")
    else:
        guesses, classes = predicted.argmax(axis=1), predicted.shape[1]
        by_luck = np.mean(np.bincount(labels, minlength=classes)[guesses]) / len(labels)
        test = stats.binomtest(int(np.sum(guesses == labels)), len(labels), by_luck, "greater")
    return not test.pvalue < CHANCE_LEVEL


def _per_class(predicted: np.ndarray) -> np.ndarray:
    chances = predicted.astype(float)
    return np.hstack([1 - chances, chances]) if chances.shape[1] == 1 else chances
