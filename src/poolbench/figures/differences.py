"""Each method's difference from the reference on each data set (Fig. 6 of Luo et al. 2020)."""

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from poolbench.analysis.metrics import METRIC_NAMES
from poolbench.analysis.overall import differences
from poolbench.config.figures import MOST_DATASETS
from poolbench.figures.style import (
    PAGE_WIDTH,
    STYLE,
    Palette,
    add_legend,
    colours,
    kernel_count,
    titled,
    wrap,
)

MOST_COLUMNS = 5
MOST_COUNTS = 4  # of methods whose wins are written above a panel


def _by_name(axes: Axes, rows: pd.DataFrame, names: list[str], palette: dict[str, str]) -> None:
    height = 0.8 / max(len(palette), 1)
    for method, own in rows.groupby("pooling"):
        y = own["dataset"].map(names.index) - 0.4 + height * (list(palette).index(method) + 0.5)
        axes.barh(y, own["difference_mean"], height, color=palette[method])
    axes.set_yticks(range(len(names)), [wrap(name, 32) for name in names], size=6)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid(False, axis="y")
    axes.grid(True, axis="x")


def _histograms(axes: Axes, rows: pd.DataFrame, bins: np.ndarray, palette: dict[str, str]) -> None:
    for method, own in rows.groupby("pooling"):
        counts = np.histogram(own["difference_mean"], bins)[0]
        axes.stairs(counts, bins, color=palette[method], fill=len(palette) == 1)
    if axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
        axes.set_ylabel("Data sets")


@matplotlib.rc_context(STYLE)
def plot_differences(summary: pd.DataFrame, palette: Palette, note: str = "") -> Figure:
    metric, reference = summary.loc[0, ["metric", "reference"]]
    palette = colours(summary["pooling"][summary["pooling"] != reference], palette)
    rows = titled(differences(summary).dropna(subset="gain"))
    names, panels = list(rows["dataset"].unique()), list(rows.groupby("kernels", dropna=False))
    named = len(names) <= MOST_DATASETS
    columns = min(max(len(panels), 1), MOST_COLUMNS)
    lines = -(-max(len(panels), 1) // columns)
    height = 0.6 + len(names) * max(0.24, 0.05 * len(palette)) if named else 2.2
    size = min(PAGE_WIDTH, 2.2 + 2.6 * columns), lines * height + 0.8
    figure = Figure(size, layout="constrained")
    grid = figure.subplots(lines, columns, sharex=True, sharey=True, squeeze=False).ravel()
    width = max(np.ptp([0, *rows["difference_mean"]]), 1e-6) / 40
    bins = width * (
        np.floor(min([0, *rows["difference_mean"]]) / width) + np.arange(43)
    )  # 0 is an edge
    for axes, (kernels, panel) in zip(grid, panels, strict=False):
        if named:
            _by_name(axes, panel, names, palette)
        else:
            _histograms(axes, panel, bins, palette)
        axes.axvline(0, color="0.15", linewidth=0.7)
        axes.xaxis.set_major_locator(MaxNLocator(3 if columns > 2 else 6))
        counted = [method for method in palette if len(palette) <= MOST_COUNTS]
        axes.set_title(kernel_count(kernels), pad=4 + 8 * len(counted))
        for line, method in enumerate(reversed(counted)):
            gains = panel.loc[panel["pooling"] == method, "gain"]
            text = f"better on {(gains > 0).sum()} of {len(gains)}"
            above: dict = {"xycoords": "axes fraction", "textcoords": "offset points"}
            axes.annotate(
                text, (0.5, 1), (0, 3 + 8 * line), ha="center", size=6.5, c=palette[method], **above
            )
    for axes in grid[len(panels) :]:
        axes.set_visible(False)
    caption = f"{METRIC_NAMES.get(metric, metric)} minus that of {reference}, mean over seeds"
    if not panels:
        caption = f"No method has a score on the same data and seed as {reference}"
    figure.supxlabel(caption + f"\n({note})" * bool(note))
    add_legend(figure, [Patch(color=colour, label=method) for method, colour in palette.items()])
    return figure
