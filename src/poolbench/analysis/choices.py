"""Picks each method's learning rate and variant on validation data. Test scores play no part."""

from collections.abc import Mapping

import pandas as pd

SCOPE = ["dataset", "kernels"]


def direction(metric: str) -> int:
    return -1 if metric == "loss" else 1


def with_choices(runs: pd.DataFrame, methods: Mapping[str, str], metric: str) -> pd.DataFrame:
    """Adds `method`, `best_rate` for each label, and `chosen` for each method."""
    runs = runs.assign(method=runs["pooling"].map(methods))
    candidate = [*SCOPE, "method", "pooling", "learning_rate"]
    scores = runs.groupby(candidate, sort=False, dropna=False)["validation_score"]
    # One that failed on some seeds must not win on the rest. The first wins a tie.
    ranked = runs[candidate].assign(
        number=scores.ngroup(),
        scored=scores.transform("count"),
        merit=(direction(metric) * scores.transform("mean")).round(12),
    )
    ranked = ranked.sort_values(["scored", "merit", "number"], ascending=[False, False, True])

    def best_of(column: str) -> pd.Series:
        best = ranked.groupby([*SCOPE, column], dropna=False)["number"].transform("first")
        return best == ranked["number"]

    return runs.assign(best_rate=best_of("pooling"), chosen=best_of("method"))


def choices_table(runs: pd.DataFrame) -> pd.DataFrame:
    """Each candidate of the methods that had several."""
    networks = runs.dropna(subset="pooling")
    candidate = [*SCOPE, "method", "pooling", "learning_rate", "chosen"]
    table = networks.groupby(candidate, sort=False, dropna=False)["validation_score"].mean()
    table = table.reset_index()
    return table[table.duplicated([*SCOPE, "method"], keep=False)]
