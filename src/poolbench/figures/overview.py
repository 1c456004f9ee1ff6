"""All methods at a glance: their ranks, and their scores by data set, kernel count and cost."""

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from poolbench.analysis.choices import direction
from poolbench.analysis.paired import ALPHA
from poolbench.analysis.ranking import contenders, ranking_table, scores_by_dataset
from poolbench.config.figures import MOST_DATASETS
from poolbench.figures.style import (
    PAGE_WIDTH,
    STYLE,
    Palette,
    add_legend,
    axis_name,
    colours,
    kernel_count,
    titled,
    wrap,
)

_MARKERS = "osD^vP"


@matplotlib.rc_context(STYLE)
def plot_ranks(ranking: pd.DataFrame, comparisons: pd.DataFrame, palette: Palette) -> Figure:
    """A critical-difference diagram, with bars from the corrected pairwise tests."""
    from scikit_posthocs import critical_difference_diagram

    panels = list(ranking.dropna(subset="mean_rank").fillna({"kernels": 0}).groupby("kernels"))
    across = comparisons[comparisons["dataset"].isna()].fillna({"kernels": 0})
    height = 1 + 0.13 * ranking["method"].nunique()
    figure = Figure((PAGE_WIDTH, height * max(len(panels), 1) + 0.3), layout="constrained")
    for number, (kernels, own) in enumerate(panels, start=1):
        axes, ranks = (
            figure.add_subplot(len(panels), 1, number),
            own.set_index("method")["mean_rank"],
        )
        differ = pd.DataFrame(1.0, ranks.index, ranks.index)
        tests = across[(across["kernels"] == kernels) & across["outcome"].isin(["better", "worse"])]
        for one, other in zip(tests["method"], tests["against"], strict=True):
            differ.loc[one, other] = differ.loc[other, one] = 0
        critical_difference_diagram(
            ranks,
            differ,
            alpha=ALPHA,
            ax=axes,
            color_palette=colours(ranks.index, palette),
            label_fmt_left="{label} ({rank:.2f}) ",
            label_fmt_right=" ({rank:.2f}) {label}",
            label_props={"size": 7.5},
            elbow_props={"linewidth": 0.9},
            marker_props={"s": 14},
        )
        axes.set_xlim(1 - len(ranks) / 3, len(ranks) * 4 / 3)
        axes.set_xticks(range(1, len(ranks) + 1))
        axes.spines["top"].set(visible=True, bounds=(1, len(ranks)))
        sets = f"Mean rank on {own['datasets'].max():,} data sets"
        axes.set_title(sets + kernel_count(kernels, ", {}"))
    if not panels:
        figure.supxlabel("No data set has a score for every method")
    return figure


@matplotlib.rc_context(STYLE)
def plot_heatmap(runs: pd.DataFrame, metric: str, palette: Palette) -> Figure:
    """Colour is the gap to a data set's best: the scores differ far more by data set."""
    networks = titled(contenders(runs))
    most = networks["kernels"].max()
    scores = scores_by_dataset(networks[networks["kernels"] == most], metric).astype(float)
    scores = scores[list(colours(scores, palette))]
    named = len(scores) <= MOST_DATASETS
    if not named:
        scores = scores.loc[scores.mean(axis=1).sort_values(ascending=direction(metric) < 0).index]
    merit = direction(metric) * scores
    gaps = (-merit).add(merit.max(axis=1), axis=0).to_numpy(float)
    width = min(PAGE_WIDTH, 2.8 + 0.55 * scores.shape[1])
    figure = Figure((width, 1.3 + 0.24 * min(len(scores), MOST_DATASETS)), layout="constrained")
    axes = figure.add_subplot(title=f"{axis_name(metric)}{kernel_count(most, ', {}')}")
    if scores.empty:
        return figure
    top = max(np.nanquantile(gaps, 1 if named else 0.98), 0.01)
    image = axes.imshow(gaps, "Oranges", vmin=0, vmax=top, aspect="auto", interpolation="nearest")
    figure.colorbar(image, label="Gap to the best", aspect=min(6 + 2 * len(scores), 30))
    axes.set_xticks(range(scores.shape[1]), scores, rotation=35, ha="right", rotation_mode="anchor")
    axes.grid(False)
    if not named:
        axes.set(yticks=[], ylabel=f"{len(scores):,} data sets, from the easiest down")
        return figure
    axes.set_yticks(range(len(scores)), [wrap(name, 32) for name in scores.index], size=6.5)
    for (row, column), score in np.ndenumerate(scores.to_numpy()):
        colour = "white" if gaps[row, column] > 0.6 * top else "black"
        text = f"{score:.3f}" if np.isfinite(score) else "none"
        size = 6.5 if scores.shape[1] < 11 else 4.5
        axes.text(column, row, text, ha="center", va="center", size=size, color=colour)
    return figure


def _lines(runs: pd.DataFrame, metric: str, palette: Palette, across: dict[str, str]) -> Figure:
    """A panel for each column of `across`, with a line through each method's kernel counts."""
    means = ranking_table(runs, metric).astype({"kernels": float}).sort_values("kernels")
    palette = colours(means["method"], palette)
    figure = Figure(
        (min(PAGE_WIDTH, 4.8 * len(across)), 3 + len(palette) / 25), layout="constrained"
    )
    grid = figure.subplots(1, len(across), sharey=True, squeeze=False)[0]
    styles: dict[str, dict] = {
        method: {"color": colour, "marker": _MARKERS[n % len(_MARKERS)], "ms": 4.5, "lw": 1}
        for n, (method, colour) in enumerate(palette.items())
    }
    for axes, (column, name) in zip(grid, across.items(), strict=True):
        for method, own in means.dropna(subset=[column, "mean"]).groupby("method"):
            axes.plot(own[column].to_numpy(float), own["mean"], **styles[method])
        axes.set_xlabel(name)
        if means[column].astype(float).max() > 8 * means[column].astype(float).min() > 0:
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
            axes.xaxis.set_minor_formatter(NullFormatter())
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
        if column == "kernels":
            axes.set_xticks(means["kernels"].dropna().unique())
            axes.minorticks_off()
    sets = means["datasets"].max()
    grid[0].set_ylabel(axis_name(metric) + f", mean of {sets:,} data sets" * int(sets > 1))
    add_legend(figure, [Line2D([], [], label=method, **style) for method, style in styles.items()])
    return figure


@matplotlib.rc_context(STYLE)
def plot_kernels(runs: pd.DataFrame, metric: str, palette: Palette) -> Figure:
    return _lines(runs, metric, palette, {"kernels": "Kernels"})


@matplotlib.rc_context(STYLE)
def plot_cost(runs: pd.DataFrame, metric: str, palette: Palette) -> Figure:
    costs = {"parameters": "Parameters", "train_seconds": "Seconds to train a model"}
    return _lines(runs, metric, palette, costs)
