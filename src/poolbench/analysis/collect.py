"""From an experiment's runs to its tables and its verdict."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from poolbench import store
from poolbench.analysis import tables
from poolbench.analysis.choices import choices_table, with_choices
from poolbench.analysis.comparisons import TestSet, comparisons_table, with_units
from poolbench.analysis.overall import overall_table
from poolbench.analysis.ranking import ranking_table
from poolbench.analysis.verdict import Verdict, verdict
from poolbench.config.briefs import Comparison
from poolbench.config.datasets import LEAKING, STANDARD
from poolbench.data.dataset import Dataset
from poolbench.files import write_json, write_table
from poolbench.layout import DATASETS, VERDICT


def tabulate(
    found: tables.Runs,
    brief: Comparison,
    recovery: Sequence[pd.DataFrame] = (),
    ceilings: Mapping[str, float] = {},
) -> dict[str, pd.DataFrame]:
    """The tables that describe, by name."""
    datasets, labels = (
        {name: n for n, name in enumerate(x)} for x in (brief.datasets, brief.methods)
    )
    found = sorted(
        found,
        key=lambda run: (
            "pooling" not in run,
            datasets[run["dataset"]],
            labels.get(run.get("pooling", ""), 0),
        ),
    )
    metric = brief.metric or tables.default_metric(found)
    runs = tables.with_recovery(tables.runs_table(found, metric), recovery)
    runs = tables.with_yardsticks(runs, published_auc=brief.published, auc_ceiling=ceilings)
    runs = with_choices(runs, brief.methods, metric)
    summary = tables.summary_table(runs[runs["best_rate"]], metric, brief.reference)
    chosen = runs.index[runs["chosen"] & runs["pooling"].notna()]
    return {
        "runs": runs,
        "summary": summary,
        "overall": overall_table(summary, set(brief.simulated), set(brief.split_here)),
        "ranking": ranking_table(runs, metric),
        "choices": choices_table(runs),
        "parameters": tables.parameters_table(runs),
        "curves": tables.curves_table([found[row] for row in runs.index[runs["best_rate"]]]),
        "confusion": tables.confusion_table([found[row] for row in chosen]),
    }


def stored_test_set(
    dataset: str, models: Sequence[str]
) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    labels, groups = Dataset.load_test_set(DATASETS / dataset / "encoded.npz")
    return labels, groups, [store.predictions(Path(model).parent) for model in models]


def compare(
    runs: pd.DataFrame, metric: str, brief: Comparison, test_set: TestSet = stored_test_set
) -> tuple[pd.DataFrame, Verdict]:
    reference, runs = brief.methods[brief.reference], with_units(runs, brief.sources)
    comparisons = comparisons_table(runs, metric, reference, brief.margin, test_set)
    return comparisons, verdict(runs, comparisons, metric, brief.margin, set(brief.simulated))


def write_results(folder: Path, described: dict[str, pd.DataFrame], brief: Comparison) -> None:
    """The tables, the comparisons and the verdict."""
    metric = described["summary"]["metric"][0]
    comparisons, (findings, caveats) = compare(described["runs"], metric, brief)
    leaking = {*described["runs"]["dataset"][described["runs"]["protocol"] == LEAKING]}
    for name, table in (described | {"comparisons": comparisons}).items():
        if leaking and name in {"ranking", "comparisons", "choices", "confusion"}:
            own = table.get("dataset", pd.Series(None, table.index, object))
            table = table.assign(
                protocol=np.where(own.isna() | own.isin(leaking), LEAKING, STANDARD)
            )
        write_table(folder / f"{name}.tsv", table)
    write_json(folder / VERDICT, {"findings": [f._asdict() for f in findings], "caveats": caveats})
