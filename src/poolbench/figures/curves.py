"""Loss, accuracy and AUC-PR by epoch, in training and in validation."""

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from poolbench.analysis.metrics import METRIC_NAMES
from poolbench.figures.style import (
    PAGE_WIDTH,
    STYLE,
    Palette,
    add_legend,
    colours,
    kernel_count,
    titled,
)

MOST_ROWS = 6
METRICS = ["loss", "accuracy", "auc_pr"]
LINES = {"validation_": ("-", 1.2, "validation"), "": ((0, (2, 1.5)), 0.8, "training")}


def _panel(axes: Axes, curves: pd.DataFrame, metric: str, palette: dict[str, str]) -> None:
    for method, epochs in curves.groupby("pooling", sort=False):
        by_epoch = epochs.groupby("epoch")
        # Past this, a curve would show only the seeds that stopped late.
        shown = 2 * by_epoch.size() >= epochs["seed"].nunique()
        for prefix, (dashes, width, _) in LINES.items():
            medians = by_epoch[prefix + metric].median()[shown]
            dot = ("o" if prefix else "x") if len(medians) == 1 else ""
            axes.plot(medians, ls=dashes, lw=width, marker=dot, ms=3, color=palette[method])
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.set_ylabel(METRIC_NAMES.get(metric, metric.capitalize()))


@matplotlib.rc_context(STYLE)
def plot_curves(curves: pd.DataFrame, palette: Palette) -> Figure:
    palette = colours(curves["pooling"].unique(), palette)
    numbers = curves.groupby(["dataset", "kernels"], sort=False, dropna=False).ngroup()
    shown = titled(curves[numbers < MOST_ROWS])
    groups = list(shown.groupby(["dataset", "kernels"], sort=False, dropna=False))
    rows = max(len(groups), 1)
    figure = Figure((PAGE_WIDTH, 1.9 * rows + 0.7), layout="constrained")
    strips = figure.subfigures(rows, squeeze=False)[:, 0]
    for strip, ((dataset, kernels), group) in zip(strips, groups, strict=False):
        strip.suptitle(dataset.replace("\n", " ") + kernel_count(kernels, ", {}"), size=8)
        for axes, metric in zip(strip.subplots(1, len(METRICS)), METRICS, strict=True):
            _panel(axes, group, metric, palette)
    caption = "Epoch (median over seeds)" if groups else "No model was trained"
    if len(shown) < len(curves):
        caption += f". The first {MOST_ROWS} of {numbers.max() + 1:,} rows; curves.tsv has all."
    figure.supxlabel(caption)
    methods = [Line2D([], [], color=colour, label=method) for method, colour in palette.items()]
    kinds = [Line2D([], [], color="0.3", ls=d, lw=w, label=name) for d, w, name in LINES.values()]
    add_legend(figure, methods + kinds)
    return figure
