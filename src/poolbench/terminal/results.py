"""The short table that ends a run."""

import textwrap
from pathlib import Path

import pandas as pd

from poolbench.analysis.tables import YARDSTICKS
from poolbench.analysis.verdict import Finding, Verdict
from poolbench.config.datasets import STANDARD
from poolbench.files import read_json, read_table
from poolbench.layout import VERDICT

MOST_ROWS = 20


def describe(summary_path: str) -> str:
    summary, folder = read_table(summary_path), Path(summary_path).parent
    metric = summary["metric"][0]
    leaks = summary["protocol"] != STANDARD
    summary["dataset"] += (" (" + summary["protocol"] + ")").where(leaks, "")
    baselines, summary = summary[summary["pooling"].isna()], summary.dropna(subset="pooling")
    summary = summary.fillna({"kernels": 0}).astype({"kernels": int})
    scores = summary.set_index(["dataset", "kernels", "pooling"])[f"{metric}_mean"]
    table: pd.DataFrame = scores.unstack(sort=False).rename_axis(columns=None)
    for name, runs in baselines.groupby("model"):
        by_dataset = runs.set_index("dataset")[f"{metric}_mean"]
        table.insert(table.shape[1], name, by_dataset.reindex(table.index, level="dataset"), True)
    for column, name in YARDSTICKS.items():
        if metric == "auc" and column in summary:
            aucs = summary.groupby("dataset")[column].first()
            table.insert(table.shape[1], name, aucs.reindex(table.index, level="dataset"), True)
    title = f"{folder.name}: test {metric}, mean over seeds"
    if len(table) > MOST_ROWS:
        table = table.groupby(level="kernels").agg(lambda column: column.mean(skipna=False))
        title += f" and {summary['dataset'].nunique()} data sets"
        title += ", some of them leaking" * bool(leaks.any())
    if not summary["kernels"].any() and table.index.nlevels > 1:
        table = table.droplevel("kernels")
    table = table.reset_index(allow_duplicates=True)  # a method may be labelled "kernels"
    lines = [title, table.to_string(index=False, float_format="%.3f", na_rep="-")]
    stored = read_json(folder / VERDICT)
    verdict = Verdict([Finding(**each) for each in stored["findings"]], stored["caveats"])
    lines += [textwrap.fill(line, 100, subsequent_indent="  ") for line in verdict.sentences()]
    if summary["at_chance"].any():
        lines.append("A slow starter may need more `epochs` or `patience`; see config/README.md.")
    if summary["failed"].any():
        lines.append("To try the failed ones again, add `--forcerun train` to your command.")
    lines.append(f"Results: {folder}/ (runs.tsv, summary.tsv, comparisons.tsv, figures/)")
    return "\n".join(lines)
