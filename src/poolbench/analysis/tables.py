"""`runs.tsv` and `summary.tsv`."""

from collections.abc import Iterable
from typing import Any, get_args

import numpy as np
import pandas as pd
from scipy import stats

from poolbench.config.settings import Metric

METRICS = list(get_args(Metric))
PROBLEMS = ["at_chance", "diverged", "failed"]
GROUP = ["dataset", "model", "pooling", "kernels"]
_RANGES = {"mcc": (-1, 1), "loss": (0, np.inf)}


def runs_table(runs: Iterable[dict[str, Any]], metric: str) -> pd.DataFrame:
    """A row per run, in the order given. A failed run has no scores."""
    rows, options = [], []
    for run in runs:
        validation_score = run.get("validation", {}).get(metric)
        rows.append(run | run.get("test", {}) | {"validation_score": validation_score})
        options.append(run["options"])
    columns = [*GROUP, "seed", "status", "parameters", "epochs", "train_seconds", "model_path"]
    columns += [*METRICS, "validation_score", "best_epoch", "device"]
    counts = dict.fromkeys(["parameters", "epochs", "best_epoch"], "Int64")
    table = pd.DataFrame(rows, columns=columns).astype(counts | {"validation_score": float})
    settings = pd.DataFrame(options, dtype=object)
    return table.join(settings.loc[:, settings.nunique() > 1])


def summary_table(runs: pd.DataFrame, metric: str, reference: str) -> pd.DataFrame:
    """Means over seeds with 95% t intervals, and the paired difference from the reference."""
    pair = ["dataset", "kernels", "seed"]
    reference_scores = runs[runs["pooling"] == reference].set_index(pair)[metric]
    runs = runs.assign(
        difference=runs[metric] - runs.join(reference_scores.rename("other"), on=pair)["other"],
        **{status: runs["status"] == status for status in PROBLEMS},
    )
    groups = runs.groupby(GROUP, sort=False)
    summary = groups[PROBLEMS].sum().assign(metric=metric, reference=reference)
    summary.insert(0, "runs", groups.size())
    for name in ["difference", *METRICS]:
        scores = groups[name]
        mean, margin = scores.mean(), scores.sem() * stats.t.ppf(0.975, scores.count() - 1)
        limits = (None, None) if name == "difference" else _RANGES.get(name, (0, 1))
        summary[f"{name}_mean"] = mean
        summary[f"{name}_low"] = (mean - margin).clip(*limits)
        summary[f"{name}_high"] = (mean + margin).clip(*limits)
    return summary.reset_index()
