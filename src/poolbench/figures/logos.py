"""Sequence logos of each method's kernels, or of those that match the planted motifs."""

import pathlib
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, BboxTransformFrom

from poolbench.analysis.choices import direction
from poolbench.analysis.tables import RUN
from poolbench.config.figures import Figures
from poolbench.data.matrices import bits, other_strand, read_meme
from poolbench.figures.printable import relabelled
from poolbench.figures.style import PAGE_WIDTH, STYLE, save, titled, wrap
from poolbench.files import GUARD, read_table

MOST_COLUMNS, MOST_ROWS = 4, 24
BASE_COLOURS = ["#009E73", "#0072B2", "#E69F00", "#D55E00"]


class Logo(NamedTuple):
    title: str
    motif: np.ndarray
    start: int = 0


@cache
def _letter(base: int) -> Path:
    """Filling the unit square."""
    outline = TextPath(
        (0, 0), "ACGT"[base], prop=FontProperties(family="DejaVu Sans", weight="bold")
    )
    return outline.transformed(BboxTransformFrom(outline.get_extents()))


def draw_logo(axes: Axes, motif: np.ndarray, start: int = 0) -> None:
    letters, fills = [], []
    for x, heights in enumerate(motif * bits(motif)[:, None], start=start):
        bottom = 0.0
        for base in np.argsort(heights):
            if heights[base] > 0.005:
                place = Affine2D().scale(0.92, heights[base]).translate(x + 0.04, bottom)
                letters.append(_letter(base).transformed(place))
                fills.append(BASE_COLOURS[base])
            bottom += heights[base]
    axes.add_collection(PathCollection(letters, facecolors=fills, linewidths=0), autolim=False)


def _chosen_models(runs: pd.DataFrame, metric: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each method's model with the best validation score, with a caption."""
    scored = runs.dropna(subset="model_path")
    ranked = scored.sort_values("validation_score", ascending=direction(metric) < 0, kind="stable")
    for method in scored["pooling"].unique()[:MOST_ROWS]:
        best = ranked[ranked["pooling"] == method].head(1)
        kernels, seed, status = best.iloc[0][["kernels", "seed", "status"]]
        caption = f"{wrap(method, 18)}\n{kernels:.0f} kernels, seed {seed:.0f}"
        yield caption + f"\n({status})" * (status != "ok"), best[RUN[1:]]


def _top_kernels(kernels: pd.DataFrame, motifs: Mapping[str, np.ndarray]) -> list[Logo | None]:
    many_classes = kernels["class"].nunique() > 1
    return [
        Logo(
            f"{row['jaspar_name']}, E = {row['e_value']:.0e}\nkernel {row['kernel']}, AUC "
            + f"{row['auc']:.2f}"
            + f"\nfor {row['class'].removeprefix(GUARD)}" * many_classes,
            motifs[row["motif"]],
        )
        for row in kernels.head(MOST_COLUMNS).to_dict("records")
    ]


def _aligned(
    match: pd.Series, motifs: Mapping[str, np.ndarray], planted: np.ndarray
) -> Logo | None:
    if pd.isna(match["motif"]):
        return None
    motif, start = motifs[match["motif"]], int(match["offset"])
    if match["strand"] == "reverse":
        motif, start = other_strand(motif), len(planted) - start - len(motif)
    return Logo(f"E = {match['e_value']:.1e}", motif, start)


@matplotlib.rc_context(STYLE)
def plot_logos(
    runs: pd.DataFrame,
    metric: str,
    kernels: pd.DataFrame,
    recovery: pd.DataFrame,
    motifs: Mapping[str, np.ndarray],
    planted: Mapping[str, np.ndarray],
) -> Figure:
    """`runs` are those of one data set. A row per method; last, the planted motifs if any."""
    shown, rows = list(planted)[:MOST_COLUMNS], {}
    for caption, model in _chosen_models(runs, metric):
        if planted:
            matches = recovery.merge(model).set_index("planted")
            rows[caption] = [_aligned(matches.loc[name], motifs, planted[name]) for name in shown]
        else:
            rows[caption] = _top_kernels(kernels.merge(model), motifs) or [None]
    if planted:
        rows["planted"] = [Logo(name, planted[name]) for name in shown]
    rows = rows or {"No model\nwas trained": [None]}

    columns = max(map(len, rows.values()))
    figure = Figure(
        (min(PAGE_WIDTH, 1.4 + 2.9 * columns), 0.95 * len(rows) + 0.5), layout="constrained"
    )
    grid = figure.subplots(len(rows), columns, squeeze=False)
    logos = [logo for row in rows.values() for logo in row if logo]
    left = min((logo.start for logo in logos), default=0)
    right = max((logo.start + len(logo.motif) for logo in logos), default=1)
    for line, (caption, row) in zip(grid, rows.items(), strict=True):
        for axes, logo in zip(line, row + [None] * (columns - len(row)), strict=True):
            axes.set(xlim=(left, right), ylim=(0, 2), xticks=[], yticks=[0, 1, 2])
            axes.grid(False)
            axes.set_title(logo.title if logo else "no motif", size=7, pad=2)
            if logo:
                draw_logo(axes, logo.motif, logo.start)
        line[0].set_ylabel(caption, rotation=0, ha="right", va="center", size=7)
    figure.suptitle(wrap(titled(runs)["dataset"].iloc[0].replace("\n", " "), 60), size=8)
    figure.supxlabel("Heights in bits. E is Tomtom's E-value.", size=7)
    return figure


def draw_logos(
    folder: pathlib.Path,
    runs: pd.DataFrame,
    metric: str,
    planted: Mapping[str, np.ndarray],
    settings: Figures,
) -> None:
    """From and into the `folder` of one data set's motifs."""
    own, motifs = runs[runs["dataset"] == folder.name], read_meme(folder / "kernels.meme")
    tables = own, read_table(folder / "kernels.tsv"), read_table(folder / "recovery.tsv")
    own, kernels, recovery = (relabelled(table, settings) for table in tables)
    save(plot_logos(own, metric, kernels, recovery, motifs, planted), folder / "logos", settings)
