"""Tables cut down for reading: in the report, and as Markdown and LaTeX."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from poolbench.analysis.metrics import METRIC_NAMES
from poolbench.analysis.tables import PROBLEMS
from poolbench.config.datasets import STANDARD
from poolbench.config.figures import PRINTED_TABLES, Figures

_SCORE, _SIGNED, _COUNT, _P = "{:.3f}", "{:+.4f}", "{:,.0f}", "{:.2g}"
_NAMES = {"dataset": ("Data set", "{}"), "kernels": ("Kernels", _COUNT)}
_WARNING = {"protocol": ("Warning", "{}")}
_PROBLEMS = {name: (name.replace("_", " ").capitalize(), _COUNT) for name in PROBLEMS}


def relabelled(table: pd.DataFrame, figures: Figures) -> pd.DataFrame:
    named = table.columns.intersection(["pooling", "method", "against", "reference"])
    return table.replace(dict.fromkeys(named, figures.labels)) if figures.labels else table


def _layout(name: str, metric: str) -> dict[str, tuple[str, str]]:
    """Each column's heading and format."""
    title = f"Mean {METRIC_NAMES.get(metric, metric)}"
    return (
        _NAMES
        | {
            "ranking": {
                "method": ("Method", "{}"),
                "mean": (title, _SCORE),
                "mean_rank": ("Mean rank", "{:.2f}"),
                "datasets": ("Data sets", _COUNT),
                "parameters": ("Parameters", _COUNT),
                "train_seconds": ("Seconds a model", "{:.1f}"),
                "runs": ("Runs", _COUNT),
            }
            | _PROBLEMS,
            "comparisons": {
                "method": ("Method", "{}"),
                "against": ("Against", "{}"),
                "outcome": ("Outcome", "{}"),
                "difference": ("Difference", _SIGNED),
                "low": ("95% from", _SIGNED),
                "high": ("to", _SIGNED),
                "wins": ("Wins", _COUNT),
                "ties": ("Ties", _COUNT),
                "losses": ("Losses", _COUNT),
                "p_holm": ("Corrected p", _P),
                "p_equivalent_holm": ("p within margin", _P),
            },
            "summary": {
                "pooling": ("Method", "{}"),
                f"{metric}_mean": (title, _SCORE),
                f"{metric}_low": ("95% from", _SCORE),
                f"{metric}_high": ("to", _SCORE),
                "accuracy_mean": ("Mean accuracy", _SCORE),
                "precision_mean": ("Precision", _SCORE),
                "recall_mean": ("Recall", _SCORE),
                "auc_within_batch_mean": ("AUC within batch", _SCORE),
                "batch_share_mean": ("Batch's share", _SCORE),
                "published_auc": ("Published AUC", _SCORE),
            },
            "choices": {
                "pooling": ("Chosen", "{}"),
                "learning_rate": ("Learning rate", "{:g}"),
                "validation_score": ("Validation score", _SCORE),
            },
        }[name]
    )


def printable(name: str, table: pd.DataFrame, metric: str) -> pd.DataFrame:
    """As text, without the columns that are empty."""
    if name == "summary":
        table = table.assign(pooling=table["pooling"].fillna(table["model"]))
    if "protocol" in table:
        table = table.assign(protocol=table["protocol"].mask(table["protocol"] == STANDARD))
    if name == "comparisons" and table["dataset"].notna().any():
        table = table.fillna({"dataset": "all"})
    return pd.DataFrame(
        {
            heading: ["" if pd.isna(cell) else form.format(cell) for cell in table[column]]
            for column, (heading, form) in (_layout(name, metric) | _WARNING).items()
            if column in table and (table.empty or table[column].notna().any())
        }
    )


def write_printable(folder: Path, table_of: Callable[[str], pd.DataFrame]) -> None:
    folder.mkdir(exist_ok=True)
    for name in PRINTED_TABLES:
        table = printable(name, table_of(name), table_of("summary")["metric"][0])
        # tabulate escapes LaTeX's characters, but not Markdown's.
        escaped = table.map(lambda text: re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", text))
        for extension, (cells, style) in {
            "md": (escaped, "pipe"),
            "tex": (table, "latex_booktabs"),
        }.items():
            text = tabulate(cells.to_numpy().tolist(), list(table), style, disable_numparse=True)
            (folder / f"{name}.{extension}").write_text(text + "\n", "utf-8")
