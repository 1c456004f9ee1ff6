"""Gathers the verdicts, tables, figures and audits into one page that needs no other file."""

import base64
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import pandas as pd
import yaml

from poolbench import __version__
from poolbench.config.briefs import Drawing
from poolbench.config.figures import MOST_DATASETS
from poolbench.figures.printable import printable, relabelled
from poolbench.files import read_json, read_table
from poolbench.layout import DATASETS, REPORT, VERDICT
from poolbench.project import WORKFLOW
from poolbench.report.methods import methods_paragraph
from poolbench.terminal.notices import of_dataset

MOST_ROWS = 2000  # of a table; the TSV files have all
PIXELS_PER_INCH = 125
_TYPES = {"png": "image/png", "svg": "image/svg+xml"}


class Picture(NamedTuple):
    title: str
    caption: str
    data: str
    zoom: float  # so that all figures show at one scale


def write_report(
    root: Path,
    settings: dict[str, Any],
    drawings: Mapping[str, Drawing],
    missing: Mapping[str, str] = {},
) -> None:
    """`settings` are the effective ones. `missing` says what an unfinished experiment lacks."""
    sections = [
        _section(root / each["name"], each, drawings[each["name"]])
        for each in settings["experiments"]
        if each["name"] in drawings
    ]
    loader = jinja2.PackageLoader("poolbench.report", "")
    page = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    html = page.get_template("page.html").render(
        sections=sections,
        missing=missing,
        version=__version__,
        most_rows=MOST_ROWS,
        settings=yaml.safe_dump(
            settings, sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
    )
    (root / REPORT).write_text(html, "utf-8")


def _section(folder: Path, experiment: dict[str, Any], drawing: Drawing) -> dict[str, Any]:
    names = "runs", "summary", "ranking", "comparisons", "choices"
    runs, summary, ranking, comparisons, choices = (
        relabelled(read_table(folder / f"{name}.tsv"), drawing.figures) for name in names
    )
    metric, labels = summary["metric"][0], drawing.figures.labels
    audits = {name: read_json(DATASETS / name / "audit.json") for name in runs["dataset"].unique()}
    data = pd.DataFrame([_audit_row(name, audit) for name, audit in audits.items()])
    friedman = comparisons.dropna(subset="friedman_p").drop_duplicates("kernels")
    shown = {"ranking": ranking, "comparisons": comparisons, "summary": summary}
    return {
        "name": folder.name,
        "model": experiment["model"],
        "models": runs["pooling"].count(),
        "datasets": len(audits),
        "verdict": read_json(folder / VERDICT),
        "leaking": [
            name for name, a in audits.items() if a["leaks"]["test_in_train"]["any_relative"]
        ],
        "conflicting": [
            name for name, a in audits.items() if a["sequences_with_conflicting_labels"]
        ],
        "colours": {labels.get(name, name): c for name, c in drawing.figures.palette.items()},
        "renamed": {name: labels[name] for name in drawing.figures.palette if name in labels},
        "friedman": friedman["friedman_p"].tolist(),
        "tables": {name: printable(name, table, metric) for name, table in shown.items()},
        "baselines": printable("summary", summary[summary["pooling"].isna()], metric),
        "choices": printable("choices", choices[choices["chosen"].astype(bool)], metric),
        "pictures": [*_figures(folder, drawing)],
        "logos": [*_per_dataset(folder, experiment, drawing, "logos")],
        "promoters": [*_per_dataset(folder, experiment, drawing, "promoters")],
        "data": data,
        "notes": {name: " ".join(of_dataset(audit)) for name, audit in audits.items()},
        "troubled": _troubled(runs),
        "ran_on": sorted(
            {f"{d}: {s}" for d, s in runs[["device", "software"]].dropna().to_numpy()}
        ),
        "methods": methods_paragraph(experiment, runs, comparisons, metric),
    }


def _troubled(runs: pd.DataFrame) -> pd.DataFrame:
    """Failed ones first."""
    wrong = runs[runs["pooling"].notna() & (runs["status"] != "ok")]
    wrong = wrong.filter(["status", "pooling", "dataset", "error"]).fillna("")
    counts = wrong.value_counts(sort=False).reset_index().astype(str)
    names = {"pooling": "Method", "dataset": "Data set", "count": "Runs"}
    ordered = counts.sort_values("status", ascending=False, kind="stable")
    return ordered.rename(columns=lambda column: names.get(column, column.capitalize()))


def _audit_row(name: str, audit: dict[str, Any]) -> dict[str, str]:
    sizes = {split.capitalize(): sum(counts.values()) for split, counts in audit["splits"].items()}
    counts = {"Classes": len(audit["classes"]), "Median length": audit["length"]["median"]} | sizes
    counts["Leaked"] = audit["leaks"]["test_in_train"]["any_relative"]
    counts["Duplicates"] = audit["duplicate_records"]
    numbers = {heading: f"{count:,.0f}" for heading, count in counts.items()}
    return {"Data set": name} | numbers


def _figures(folder: Path, drawing: Drawing) -> Iterator[Picture]:
    for stem, kind in drawing.stems.items():
        yield from _picture(folder / "figures" / stem, kind, drawing)


def _per_dataset(
    folder: Path, experiment: dict[str, Any], drawing: Drawing, kind: str
) -> Iterator[Picture]:
    wanted = experiment["motifs"] if kind == "logos" else experiment["model"] == "als_net"
    for name in experiment["datasets"][:MOST_DATASETS] if wanted else ():
        parent = folder / "motifs" if kind == "logos" else DATASETS
        yield from _picture(parent / name / kind, kind, drawing)


def _picture(stem: Path, kind: str, drawing: Drawing) -> Iterator[Picture]:
    """Nothing if it is not drawn yet. Snakemake's own report uses the same captions."""
    extension = next(name for name in _TYPES if name in drawing.figures.saved_formats)
    if (path := Path(f"{stem}.{extension}")).is_file():
        title, caption = (
            (WORKFLOW.parent / "report" / f"{kind}.rst").read_text("utf-8").split(". ", 1)
        )
        data = base64.b64encode(path.read_bytes()).decode()
        zoom = PIXELS_PER_INCH / (drawing.figures.dpi if extension == "png" else 96)
        yield Picture(title, caption, f"data:{_TYPES[extension]};base64,{data}", round(zoom, 3))
