"""An experiment's tables."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import scipy

from poolbench.analysis.confounding import BATCH_SCORES
from poolbench.analysis.metrics import METRICS
from poolbench.analysis.paired import ALPHA

PROBLEMS = ["at_chance", "diverged", "failed"]
GROUP = ["dataset", "model", "pooling", "kernels"]
# What tells an experiment's networks apart.
RUN = ["dataset", "pooling", "kernels", "learning_rate", "seed"]
CURVES = [
    prefix + name for name in ("loss", "accuracy", "auc_pr") for prefix in ("", "validation_")
]
YARDSTICKS = {"published_auc": "published", "auc_ceiling": "ceiling"}  # columns, and their names
_RANGES = {
    "mcc": (-1, 1),
    "loss": (0, np.inf),
    "motif_recovery": (-np.inf, np.inf),
    "batch_share": (-np.inf, 1),
    "difference": (-np.inf, np.inf),
}

Runs = Sequence[dict[str, Any]]


def score_range(name: str) -> tuple[float, float]:
    return _RANGES.get(name, (0, 1))


def default_metric(runs: Runs) -> str:
    return "f1" if any(run["classes"] > 2 for run in runs) else "auc"


def runs_table(runs: Runs, metric: str) -> pd.DataFrame:
    """A row per run, in the order given. A failed run has no scores, and a baseline no pooling."""
    chosen_by = metric if metric in METRICS else "auc"
    rows = [
        run | run.get("test", {}) | {"validation_score": run.get("validation", {}).get(chosen_by)}
        for run in runs
    ]
    columns = [*GROUP, "seed", "status", "parameters", "epochs", "train_seconds", "model_path"]
    columns += [*METRICS, "validation_score", "best_epoch", "learning_rate", "device"]
    columns += ["software", "protocol", *["error"] * any("error" in run for run in runs)]
    of_batches = [name for name in BATCH_SCORES if any(name in row for row in rows)]
    columns += of_batches
    counts = dict.fromkeys(["kernels", "seed", "parameters", "epochs", "best_epoch"], "Int64")
    scores = dict.fromkeys([*METRICS, "validation_score", "learning_rate", *of_batches], float)
    table = pd.DataFrame(rows, columns=columns).astype(counts | scores)
    options = [run.get("options", {}) for run in runs]
    settings = pd.DataFrame(options, dtype=object)
    varying = [name for name in settings if len({repr(o[name]) for o in options if name in o}) > 1]
    return table.join(settings[varying].rename(columns={c: f"{c}_option" for c in table}))


def with_recovery(runs: pd.DataFrame, recovery: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Adds `motif_recovery`: -log10 of the E-value of the planted motif that is matched worst."""
    if not recovery:
        return runs
    worst = pd.concat(recovery).groupby(RUN)["e_value"].max().astype(float)
    scores = -np.log10(worst).round(3)
    return runs.assign(motif_recovery=scores.reindex(pd.MultiIndex.from_frame(runs[RUN])).array)


def with_yardsticks(runs: pd.DataFrame, **by_dataset: Mapping[str, float]) -> pd.DataFrame:
    """Adds those of YARDSTICKS that any data set has."""
    return runs.assign(**{k: runs["dataset"].map(aucs) for k, aucs in by_dataset.items() if aucs})


def summary_table(runs: pd.DataFrame, metric: str, reference: str) -> pd.DataFrame:
    """Means over seeds with 95% t intervals, and the paired difference from the reference."""
    pair = ["dataset", "kernels", "seed"]
    paired = runs[pair].merge(runs[runs["pooling"] == reference], "left")[metric]
    runs = runs.assign(
        difference=runs[metric] - paired.to_numpy(),
        **{status: runs["status"] == status for status in PROBLEMS},
    )
    groups = runs.groupby([*GROUP, "protocol"], sort=False, dropna=False)
    summary = groups[PROBLEMS].sum().assign(metric=metric, reference=reference)
    summary.insert(0, "runs", groups.size())
    for name in runs.columns.intersection(list(YARDSTICKS)):
        summary[name] = groups[name].first()
    for name in [
        "difference",
        *METRICS,
        *runs.columns.intersection(["motif_recovery", *BATCH_SCORES]),
    ]:
        scores = groups[name]
        mean, margin = (
            scores.mean(),
            scores.sem() * scipy.stats.t.ppf(1 - ALPHA / 2, scores.count() - 1),
        )
        limits = score_range(name)
        summary[f"{name}_mean"] = mean
        summary[f"{name}_low"] = (mean - margin).clip(*limits)
        summary[f"{name}_high"] = (mean + margin).clip(*limits)
    return summary.reset_index()


def parameters_table(runs: pd.DataFrame) -> pd.DataFrame:
    """Each network's size, also as a share of the largest on its data set."""
    table = runs.dropna(subset="parameters").drop_duplicates(GROUP)
    largest = table.groupby("dataset")["parameters"].transform("max")
    table = table.assign(share_of_largest=(table["parameters"] / largest).round(4))
    return table[[*GROUP, "parameters", "share_of_largest", "protocol"]]


def curves_table(runs: Runs) -> pd.DataFrame:
    """A row per run and epoch."""
    trained = [run for run in runs if "history" in run]
    names = pd.DataFrame(trained, columns=[*GROUP, "learning_rate", "seed", "protocol"])
    table = names.loc[names.index.repeat([len(run["history"]["epoch"]) for run in trained])]
    columns = {
        name: np.array([*chain.from_iterable(run["history"][name] for run in trained)], float)
        for name in ["epoch", *CURVES]
    }
    return table.assign(**columns).astype({"epoch": int}).reset_index(drop=True)


def confusion_table(runs: Runs) -> pd.DataFrame:
    """How often each class was taken for each, summed over the seeds of `runs`."""
    counts: Counter[tuple] = Counter()
    for run in runs:
        for actual, predicted, records in run.get("confusion", ()):
            counts[run["dataset"], run["pooling"], run["kernels"], actual, predicted] += records
    columns = ["dataset", "pooling", "kernels", "class", "predicted", "records"]
    return pd.DataFrame([(*key, count) for key, count in counts.items()], columns=columns)
