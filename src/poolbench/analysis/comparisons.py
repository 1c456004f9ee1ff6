"""Every pair of methods, tested and corrected."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import scipy

from poolbench.analysis import paired
from poolbench.analysis.choices import direction
from poolbench.analysis.metrics import METRICS
from poolbench.analysis.ranking import contenders
from poolbench.analysis.tables import score_range
from poolbench.data.relations import groups

# From a data set and some models' paths: its test labels, their groups, and the predictions.
TestSet = Callable[[str, Sequence[str]], tuple[np.ndarray, np.ndarray, list[np.ndarray]]]

_COLUMNS = ["dataset", "kernels", "method", "against", "metric", "outcome", "difference", "low"]
_COLUMNS += ["high", "n", "wins", "ties", "losses", "p", "p_holm", "p_holm_reference"]
_OF_A_MARGIN = ["p_equivalent", "p_equivalent_holm"]


def with_units(runs: pd.DataFrame, sources: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """Adds `unit`, shared by data sets that have the same content or one of their `sources`."""
    stored = runs["model_path"].dropna().astype(str).str.extract("(.*)/[^/]+/")[0]
    shelves = pd.DataFrame({"dataset": runs["dataset"], "source": stored}).drop_duplicates()
    files = [(name, file) for name in runs["dataset"].unique() for file in sources.get(name, ())]
    links = pd.concat([shelves, pd.DataFrame(files, columns=shelves.columns)], ignore_index=True)
    return runs.assign(
        unit=runs["dataset"].map(dict(zip(links["dataset"], groups(links), strict=True)))
    )


def comparisons_table(
    runs: pd.DataFrame, metric: str, reference: str, margin: float | None, test_set: TestSet
) -> pd.DataFrame:
    """Rows without a `dataset` are across data sets. Where those are too few for any of their
    tests to pass, each data set has rows of its own, and only these have an `outcome`."""
    runs = contenders(runs)
    across = _corrected([*_across(runs, metric, reference, margin)], metric, reference, margin)
    across["datasets_needed"] = needed = paired.datasets_needed(len(across) * (2 if margin else 1))
    if across.empty or across["n"].max() >= needed:
        return across
    own = [
        row | {"dataset": dataset}
        for dataset, some in runs.dropna(subset=metric).groupby("dataset", sort=False)
        for row in _within(some, metric, reference, margin, test_set)
    ]
    within = _corrected(own, metric, reference, margin).assign(datasets_needed=needed)
    return pd.concat([across[across["n"] > 1].assign(outcome=None), within], ignore_index=True)


def _pairs(methods: Sequence[str], reference: str) -> Iterator[tuple[str, str]]:
    """The reference is always the second."""
    ordered = sorted(methods, key=lambda method: method != reference)
    return ((later, earlier) for earlier, later in combinations(ordered, 2))


def _across(
    runs: pd.DataFrame, metric: str, reference: str, margin: float | None
) -> Iterator[dict[str, Any]]:
    for kernels, own in runs.groupby("kernels"):
        own = own.dropna(subset=metric)
        scores = own.pivot(index=["unit", "dataset", "seed"], columns="method", values=metric)
        scores = direction(metric) * scores
        shared = {"kernels": kernels, "friedman_p": _friedman(_by_unit(scores).round(12))}
        for method, against in _pairs(own["method"].unique(), reference):
            if len(gains := _by_unit(scores[method] - scores[against]).to_numpy(float)):
                names = {"method": method, "against": against}
                yield shared | names | paired.across_datasets(gains, margin)


def _by_unit(scores: Any) -> Any:
    """Means over the seeds that all have: a method must not gain by failing on a hard one."""
    return scores.dropna().groupby(["unit", "dataset"]).mean().groupby("unit").mean()


def _friedman(scores: pd.DataFrame) -> float:
    if scores.shape[0] < 2 or scores.shape[1] < 3:
        return np.nan
    varies = np.ptp(scores.to_numpy(float), axis=1).any()
    return scipy.stats.friedmanchisquare(*scores.to_numpy(float).T).pvalue if varies else 1.0


def _within(
    runs: pd.DataFrame, metric: str, reference: str, margin: float | None, test_set: TestSet
) -> Iterator[dict[str, Any]]:
    for kernels, own in runs.groupby("kernels"):
        own = own.reset_index(drop=True)
        if metric in METRICS:
            labels, related, predictions = test_set(own["dataset"][0], own["model_path"].tolist())
            resampled = paired.resampled_scores(metric, labels, related, predictions)
            independent = related.max() + 1
        else:  # a score of the kernels, which no test record enters
            independent, resampled = 10**9, np.zeros((len(own), 2))
        rows = own.reset_index().pivot(index="seed", columns="method", values="index")
        scores = direction(metric) * own[metric].to_numpy(float)
        for method, against in _pairs(own["method"].unique(), reference):
            ours, theirs = rows[[method, against]].dropna().to_numpy(int).T
            if len(ours):
                means = (resampled[ours] - resampled[theirs]).mean(axis=0)
                found = paired.within_dataset(
                    scores[ours] - scores[theirs], means, independent, margin
                )
                yield {"kernels": kernels, "method": method, "against": against} | found


def _corrected(
    rows: list[dict[str, Any]], metric: str, reference: str, margin: float | None
) -> pd.DataFrame:
    """Holm's correction takes in every pair, kernel count and test for the margin."""
    columns = [*_COLUMNS, *_OF_A_MARGIN * bool(margin), "friedman_p"]
    if not rows:
        return pd.DataFrame(columns=columns)
    table, tests = pd.DataFrame(rows), ["p", *["p_equivalent"] * bool(margin)]
    table[[f"{test}_holm" for test in tests]] = _holm(table[tests])
    if (ours := table["against"] == reference).any():
        table.loc[ours, "p_holm_reference"] = _holm(table["p"][ours])
    # A few large losses among many small wins support no claim either way.
    differs = (table["p_holm"] < paired.ALPHA) & (table["leaning"] * table["gain"] > 0)
    alike = table["p_equivalent_holm"] < paired.ALPHA if margin else np.zeros(len(table), bool)
    difference = direction(metric) * table["gain"] + 0.0
    widest = np.ptp(score_range(metric))
    return table.assign(
        outcome=np.select(
            [alike, differs & (table["gain"] > 0), differs],
            ["equivalent", "better", "worse"],
            "unclear",
        ),
        kernels=table["kernels"].astype("Int64").replace(0, pd.NA),
        metric=metric,
        difference=difference,
        low=(difference - table["reach"]).clip(-widest),
        high=(difference + table["reach"]).clip(None, widest),
    ).reindex(columns=columns)


def _holm(p: pd.DataFrame | pd.Series) -> np.ndarray:
    from statsmodels.stats.multitest import multipletests  # slow, and of no use to figures

    return multipletests(p.to_numpy(float).ravel(), method="holm")[1].reshape(p.shape)
