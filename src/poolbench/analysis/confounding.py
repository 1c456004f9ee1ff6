"""How much of a model's predictions comes from the batch. For two classes."""

import numpy as np
import pandas as pd
import scipy

BATCH_SCORES = ["auc_within_batch", "batch_share"]


def batch_scores(
    labels: np.ndarray, predicted: np.ndarray, batches: np.ndarray
) -> dict[str, float | None]:
    people = pd.DataFrame({"label": labels, "predicted": predicted, "batch": batches})
    return dict(zip(BATCH_SCORES, [_auc_within(people), _batch_share(people)], strict=True))


def _auc_within(people: pd.DataFrame) -> float | None:
    """The AUC over pairs of a case and a control from one batch."""
    batches = people.groupby("batch")
    cases = batches["label"].sum()
    pairs = (cases * (batches.size() - cases)).sum()
    wins = batches["predicted"].rank() @ people["label"] - (cases * (cases + 1) / 2).sum()
    return float(wins / pairs) if pairs else None


def _batch_share(people: pd.DataFrame) -> float | None:
    """Among people of one class, the share of the predictions' variance that the batch explains.

    It is of their ranks, as models differ in scale, and is adjusted to be 0 on average by chance.
    """
    ranks = pd.Series(scipy.stats.rankdata(people["predicted"]))
    variances = []
    for keys in ["label"], ["label", "batch"]:
        cells = ranks.groupby([people[key] for key in keys])
        if cells.ngroups == len(ranks):
            return None
        variances.append(
            ((ranks - cells.transform("mean")) ** 2).sum() / (len(ranks) - cells.ngroups)
        )
    return float(1 - variances[1] / variances[0]) if variances[0] else 0.0
