"""The methods that are compared, their scores by data set, and their ranks."""

import pandas as pd

from poolbench.analysis.choices import direction
from poolbench.analysis.tables import PROBLEMS


def contenders(runs: pd.DataFrame) -> pd.DataFrame:
    """The networks that are compared. 0 stands for no kernel count."""
    return runs[runs["chosen"] & runs["pooling"].notna()].fillna({"kernels": 0})


def scores_by_dataset(runs: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Data sets by methods, from the contenders of one kernel count. Seeds are averaged."""
    means = runs.dropna(subset=metric).groupby(["dataset", "method"], sort=False)[metric].mean()
    table = means.unstack()
    in_order = (runs[key].drop_duplicates() for key in ("dataset", "method"))
    return table.loc[
        tuple(names[names.isin(have)] for names, have in zip(in_order, table.axes, strict=True))
    ]


def ranking_table(runs: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Means and mean ranks, on the data sets where all methods with any score have one."""
    tables = []
    for kernels, own in contenders(runs).groupby("kernels"):
        scores, methods = scores_by_dataset(own, metric).dropna(), own.groupby("method", sort=False)
        ranks = (direction(metric) * scores).round(12).rank(axis=1, ascending=False)
        table = pd.DataFrame(index=pd.Index(own["method"].unique(), name="method")).assign(
            kernels=kernels or None,
            metric=metric,
            datasets=scores.count(),
            mean=scores.mean(),
            mean_rank=ranks.mean(),
            parameters=methods["parameters"].median().round(),
            train_seconds=methods["train_seconds"].mean(),
            runs=methods.size(),
            **{
                status: own["status"].eq(status).groupby(own["method"]).sum() for status in PROBLEMS
            },
        )
        tables.append(table.sort_values("mean_rank", kind="stable").reset_index())
    ranking = pd.concat(tables, ignore_index=True).fillna({"datasets": 0})
    return ranking.astype(dict.fromkeys(["kernels", "datasets", "parameters"], "Int64"))
