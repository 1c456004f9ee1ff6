"""Each method against the reference across data sets, as in Tables 2 and 3 of Luo et al. 2020."""

from collections.abc import Container, Iterator

import numpy as np
import pandas as pd
import scipy

from poolbench.analysis.choices import direction
from poolbench.analysis.tables import PROBLEMS
from poolbench.config.datasets import STANDARD

DEMONSTRATION = "demonstration on simulated data"


def differences(summary: pd.DataFrame) -> pd.DataFrame:
    """The rows of methods other than the reference, with a `gain` that is positive if better."""
    rows = summary[summary["pooling"].notna() & (summary["pooling"] != summary["reference"])]
    # Rounded, or the noise of floating point would break ties.
    gain = rows["difference_mean"] * rows["metric"].map(direction).astype(float)
    return rows.assign(gain=gain.round(12))


def overall_table(
    summary: pd.DataFrame, simulated: Container[str], split_here: Container[str] = ()
) -> pd.DataFrame:
    """A row per kernel count and method. A data set counts once, by its mean over seeds.

    `split_here` are the data sets whose test records are our choice.
    """
    metric, reference = summary.loc[0, ["metric", "reference"]]
    networks = summary.dropna(subset="pooling").assign(gain=differences(summary)["gain"])
    rows = []
    for (kernels, method), group in networks.groupby(
        ["kernels", "pooling"], sort=False, dropna=False
    ):
        row = {"kernels": kernels, "pooling": method, "metric": metric}
        row |= {"datasets": group[f"{metric}_mean"].count(), "mean": group[f"{metric}_mean"].mean()}
        row |= {"reference": reference} | _against_reference(group.dropna(subset="gain"), metric)
        if "published_auc" in group:
            both = group.dropna(subset=["published_auc", "auc_mean"])
            row["published_datasets"] = len(both)
            row["published_auc"] = both["published_auc"].mean()
            row["auc_minus_published"] = (both["auc_mean"] - both["published_auc"]).mean()
        row |= group[PROBLEMS].sum().to_dict()
        rows.append(row | {"note": "; ".join(_notes(group, metric, simulated, split_here))})
    table = pd.DataFrame(rows).sort_values("kernels", kind="stable")
    return table.astype(dict.fromkeys(["kernels", "better", "equal", "worse"], "Int64"))


def _against_reference(pairs: pd.DataFrame, metric: str) -> dict[str, float]:
    gains = pairs["gain"].to_numpy(float)
    p = (
        scipy.stats.wilcoxon(gains[gains != 0], alternative="greater").pvalue
        if gains.any()
        else 1.0
    )
    facts = {
        "reference_mean": (pairs[f"{metric}_mean"] - pairs["difference_mean"]).mean(),
        "difference": pairs["difference_mean"].mean(),
        "better": np.sum(gains > 0),
        "equal": np.sum(gains == 0),
        "worse": np.sum(gains < 0),
        "share_improved": (pairs["gain"] > 0).mean(),
        "wilcoxon_p_one_sided": p,
    }
    return facts if len(gains) else dict.fromkeys(facts, np.nan)


def _notes(
    group: pd.DataFrame, metric: str, simulated: Container[str], split_here: Container[str]
) -> Iterator[str]:
    made_up = [name in simulated for name in group["dataset"]]
    if any(made_up):
        yield DEMONSTRATION if all(made_up) else "includes simulated data"
    yield from (name for name in group["protocol"].unique() if name != STANDARD)
    if unscored := group[f"{metric}_mean"].isna().sum():
        yield f"{group['pooling'].iloc[0]} has no score on {unscored} of {len(group)} data sets"
    published = group["dataset"][group["published_auc"].notna()] if "published_auc" in group else []
    if any(name in split_here for name in published):
        yield "published AUCs are from other test records"
