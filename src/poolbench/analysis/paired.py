"""One method against another: across data sets, or within one. `gains` are positive if better."""

import math
from collections.abc import Sequence

import numpy as np
import scipy

from poolbench.analysis.metrics import weighted

ALPHA = 0.05
RESAMPLES = 400
_MOST_WEIGHTS = 2**22  # held at once


def _counts(gains: np.ndarray) -> dict[str, float]:
    return {
        "n": len(gains),
        "gain": gains.mean(),
        "wins": np.sum(gains > 0),
        "ties": np.sum(gains == 0),
        "losses": np.sum(gains < 0),
    }


def across_datasets(gains: np.ndarray, margin: float | None) -> dict[str, float]:
    """A t interval, Wilcoxon's test without the ties, and two one-sided t tests for the margin."""
    gains = gains.round(12)  # or the noise of floating point would break ties
    found, untied = _counts(gains), gains[gains != 0]
    found["p"] = scipy.stats.wilcoxon(untied).pvalue if len(untied) else 1.0
    found["leaning"] = np.sign(scipy.stats.rankdata(np.abs(untied)) @ np.sign(untied))
    found["reach"] = scipy.stats.t.ppf(1 - ALPHA / 2, len(gains) - 1) * _error(gains)
    if margin and len(gains) > 1 and np.ptp(gains):
        sides = [(-margin, "greater"), (margin, "less")]
        found["p_equivalent"] = max(
            scipy.stats.ttest_1samp(gains, m, alternative=a)[1] for m, a in sides
        )
    elif margin:
        found["p_equivalent"] = float(len(gains) == 1 or abs(gains[0]) >= margin)
    return found


def _error(values: np.ndarray) -> float:
    return values.std(ddof=1) / math.sqrt(len(values)) if len(values) > 1 else math.nan


def resampled_scores(
    metric: str, labels: np.ndarray, groups: np.ndarray, predictions: Sequence[np.ndarray]
) -> np.ndarray:
    """(models, RESAMPLES), by Rubin's Bayesian bootstrap, in which no class can go missing.

    Related records share a weight, and all models share each resample.
    """
    rng, parts = np.random.default_rng(0), []
    for part in np.array_split(
        range(RESAMPLES), min(len(labels) * RESAMPLES // _MOST_WEIGHTS + 1, RESAMPLES)
    ):
        weights = rng.exponential(size=(groups.max() + 1, len(part)))[groups]
        parts.append([weighted(metric, labels, predicted, weights) for predicted in predictions])
    return np.hstack(parts)


def within_dataset(
    gains: np.ndarray, resampled: np.ndarray, groups: int, margin: float | None
) -> dict[str, float]:
    """From each seed's gain, and the mean gain in each resample of `groups` test groups.

    Each source of error has its own t interval, and the two add in squares (Banerjee 1961).
    Welch's pooled degrees of freedom would name too many winners with three seeds. One seed says
    nothing of the others, so it gets the test records' interval, and a p of 1.
    """
    gains = gains.round(12)
    found, seeds = _counts(gains), len(gains)
    freedoms = np.maximum([groups - 1, seeds - 1], 1)
    errors = [resampled.std(ddof=1) * math.sqrt((groups + 1) / freedoms[0]), _error(gains)]

    def reach(p: float) -> float:
        return float(np.hypot(*scipy.stats.t.isf(p / 2, freedoms) * np.nan_to_num(errors)))

    def p_of(distance: float) -> float:
        if distance <= 0 or min(seeds, groups) < 2:
            return 1.0
        if reach(least := 1e-16) <= distance:
            return least
        return math.exp(
            scipy.optimize.brentq(lambda x: reach(math.exp(x)) - distance, math.log(least), 0)
        )

    # Resamples cannot show what no record does, so p is at least the chance of having missed it.
    found |= {"reach": reach(ALPHA), "p": max(p_of(abs(found["gain"])), 2 * 0.5 ** float(groups))}
    if margin:
        p = p_of(room := margin - abs(found["gain"]))
        found["p_equivalent"] = max(p / 2, (1 - min(room, 1)) ** groups) if p < 1 else p
    return found | {"leaning": np.sign(found["gain"])}


def datasets_needed(tests: int) -> int:
    """For any of them to pass Holm's correction: n data sets give a p of 2 / 2^n at best."""
    return math.floor(math.log2(2 * max(tests, 1) / ALPHA)) + 1
