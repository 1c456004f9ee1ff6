"""Test scores by pooling method, as violins or boxes with every run drawn on them."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import cycle

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from poolbench.analysis.tables import YARDSTICKS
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

Shape = Callable[[Axes, np.ndarray, float, str], None]

FEWEST_FOR_A_SHAPE = 3
MOST_SHAPES = 40  # in a panel; past this, each kernel count gets its own
WIDTH = 0.75
DASHES = [(0, (3, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5))]
LINES = [(dashes, colour) for colour in ("0.35", "#882255", "#999933") for dashes in DASHES]
MARKS = {"ok": ("o", "run"), "at_chance": ("X", "run at chance"), "diverged": ("^", "diverged run")}


def _violin(axes: Axes, scores: np.ndarray, x: float, colour: str) -> None:
    parts: dict = axes.violinplot([scores], [x], widths=WIDTH, showextrema=False)
    (body,) = parts["bodies"]
    body.set(alpha=None, facecolor=to_rgba(colour, 0.3), edgecolor=colour, linewidth=0.7)


def _box(axes: Axes, scores: np.ndarray, x: float, colour: str) -> None:
    line = {"color": colour, "linewidth": 0.7}
    axes.boxplot(
        [scores],
        positions=[x],
        widths=WIDTH,
        patch_artist=True,
        showfliers=False,
        manage_ticks=False,
        boxprops={"facecolor": to_rgba(colour, 0.3), "edgecolor": colour, "linewidth": 0.7},
        whiskerprops=line,
        capprops=line,
        medianprops={"visible": False},
    )


def _runs(axes: Axes, runs: pd.DataFrame, metric: str, x: float, colour: str) -> None:
    """Seeds go from left to right, so that paired runs sit at the same place in each method."""
    spread = np.linspace(-0.3, 0.3, len(runs) + 2)[1:-1]
    runs = runs.sort_values("seed", kind="stable").assign(x=x + spread)
    size, crowded = float(np.clip(600 / len(runs), 1.5, 13)), len(runs) > 200
    for status, marked in runs.groupby("status"):
        axes.scatter(
            marked["x"],
            marked[metric],
            s=size if status == "ok" else 1.7 * size,
            marker=MARKS[status][0],
            color=colour,
            edgecolor="white",
            linewidth=size / 40,
            zorder=0.6 if crowded else 4,  # a crowd would hide the shape
            alpha=0.25 if crowded else 1,
            rasterized=crowded,
        )
    median = runs[metric].median()
    axes.plot(
        [x - WIDTH / 2, x + WIDTH / 2], [median] * 2, color="0.15", lw=1, solid_capstyle="butt"
    )


def _baselines(runs: pd.DataFrame) -> pd.DataFrame:
    return runs[runs["pooling"].isna()]


def _panel(
    axes: Axes, runs: pd.DataFrame, metric: str, shape: Shape, palette: dict[str, str]
) -> None:
    runs = runs.dropna(subset="pooling").fillna({"kernels": 0})
    counts, stride = sorted(runs["kernels"].astype(int).unique()), len(palette) + 0.8
    for (kernels, method), cell in runs.groupby(["kernels", "pooling"]):
        x = counts.index(kernels) * stride + list(palette).index(method)
        scored = cell.dropna(subset=metric)
        scores = scored[metric].to_numpy()
        if len(scores) >= FEWEST_FOR_A_SHAPE and np.ptp(scores) > 0:
            shape(axes, scores, x, palette[method])
        if len(scores):
            _runs(axes, scored, metric, x, palette[method])
        if unscored := len(cell) - len(scored):
            why = "failed" if (cell["status"] == "failed").any() else "undefined"
            upright: dict = {"rotation": 90, "ha": "center", "va": "bottom", "size": 7}
            axes.text(x, 0.03, f"{unscored} {why}", transform=axes.get_xaxis_transform(), **upright)
    axes.set_xlim(-0.7, len(counts) * stride - 1.1)
    axes.margins(y=0.08)
    if len(counts) > 1:
        axes.set_xticks(np.arange(len(counts)) * stride + (len(palette) - 1) / 2, map(str, counts))
    elif sum(map(len, palette)) <= 7 * len(palette) and max(map(len, palette)) <= 11:
        axes.set_xticks(range(len(palette)), palette)
    else:
        axes.set_xticks(
            range(len(palette)), palette, rotation=35, ha="right", rotation_mode="anchor"
        )


def _legend(runs: pd.DataFrame, palette: dict[str, str]) -> list[Patch | Line2D]:
    methods = [
        Patch(facecolor=to_rgba(colour, 0.5), edgecolor=colour, label=method)
        for method, colour in palette.items()
        if runs["kernels"].nunique() > 1  # else the axis names them
    ]
    marks = [
        Line2D([], [], marker=marker, markersize=4.5, mew=0, ls="", color="0.4", label=label)
        for status, (marker, label) in MARKS.items()
        if (runs["status"] == status).any()
    ]
    return [*methods, *marks, Line2D([], [], color="0.15", linewidth=1, label="median")]


def _by_dataset(runs: pd.DataFrame, metric: str) -> pd.DataFrame:
    """With `dataset` as the title of a panel, and each yardstick as a baseline."""
    for column, name in YARDSTICKS.items():
        if metric == "auc" and column in runs:
            once = runs.dropna(subset=column).drop_duplicates("dataset")
            line = once[["dataset", "protocol"]].assign(model=name, auc=once[column])
            runs = pd.concat([runs, line], ignore_index=True)
    if runs["dataset"].nunique() > MOST_DATASETS:
        sets = runs.groupby("protocol")["dataset"].transform("nunique")
        runs = runs.assign(dataset="All " + sets.astype(str) + " data sets")
    return titled(runs)


@matplotlib.rc_context(STYLE)
def _panels(
    runs: pd.DataFrame, metric: str, shape: Shape, palette: dict[str, str], caption: str
) -> Figure:
    panels, counts = dict(list(runs.groupby("dataset", sort=False))), runs["kernels"].nunique() or 1
    needed = max(2.3, 0.5 + counts * (len(palette) + 0.8) * (0.2 if counts > 1 else 0.42))
    columns = max(1, min(len(panels), int(PAGE_WIDTH / needed)))
    rows = math.ceil(len(panels) / columns)
    width = max(needed, min(PAGE_WIDTH, 1.5 * needed * columns))
    figure = Figure((width, 2.1 * rows + 0.7), layout="constrained")
    lines: dict[str, dict] = {
        name: {"color": colour, "linestyle": dashes, "linewidth": 0.9}
        for name, (dashes, colour) in zip(_baselines(runs)["model"].unique(), cycle(LINES))
    }
    for number, (title, panel) in enumerate(panels.items()):
        axes = figure.add_subplot(rows, columns, number + 1)
        for model, score in _baselines(panel).groupby("model")[metric].median().dropna().items():
            axes.axhline(score, label=model, **lines[model])
        _panel(axes, panel, metric, shape, palette)
        axes.set_title(wrap(title, int(13 * (width / columns - 0.4))))
        if number % columns == 0:
            axes.set_ylabel(axis_name(metric))
    figure.align_ylabels()
    figure.supxlabel(caption)
    baselines = [Line2D([], [], label=model, **line) for model, line in lines.items()]
    add_legend(figure, _legend(runs, palette) + baselines)
    return figure


def plot_scores(runs: pd.DataFrame, metric: str, palette: Palette, shape: Shape) -> Figure:
    first, *others = runs.dropna(subset="pooling")["kernels"].unique()
    caption = "Kernels" if others else "Pooling" + kernel_count(first, " ({})")
    palette = colours(runs["pooling"], palette)
    runs, counts = _by_dataset(runs, metric), [first, *others]
    too_wide = others and len(counts) * len(palette) > MOST_SHAPES
    if too_wide and runs["dataset"].nunique() * len(counts) <= MOST_DATASETS:
        parts = [
            runs[runs["kernels"].fillna(n) == n].assign(
                dataset=runs["dataset"] + kernel_count(n, ", {}"), kernels=0
            )
            for n in counts
        ]
        runs, caption = pd.concat(parts), "Pooling"
    return _panels(runs, metric, shape, palette, caption)


def plot_sweep(
    runs: pd.DataFrame,
    metric: str,
    palette: Palette,
    shape: Shape,
    option: str,
    entries: Mapping[str, Sequence[str]],
    reference: str,
) -> Figure:
    """`entries` has each swept label's series and value. The reference's median is a line."""
    needed = ["dataset", "model", "method", "pooling", "kernels", "seed", "status", "protocol"]
    runs = _by_dataset(runs[[*needed, metric]], metric)
    labels = pd.DataFrame(entries.values(), list(entries), ["series", "value"])
    series = labels[["series"]].drop_duplicates()
    lines = runs[runs["pooling"] == reference].merge(series, how="cross")
    swept = pd.concat(
        [
            runs.join(labels, "pooling", "inner"),
            lines.assign(value=None, model=f"median of {reference}"),
        ],
        ignore_index=True,
    )
    counts = swept["kernels"].apply(kernel_count, template=", {}")
    titles = swept["dataset"] + "\n" + swept["series"] + counts
    swept = swept.assign(dataset=titles, pooling=swept["value"], kernels=0)
    swept = swept[titles.isin(shown := titles.unique()[:MOST_DATASETS])]
    caption = option + f" (the first {len(shown)} panels)" * (len(shown) < titles.nunique())
    colour = palette[swept["method"].iloc[0]] if len(swept) else "0.4"
    values = labels["value"].sort_values(kind="stable", key=partial(pd.to_numeric, errors="coerce"))
    return _panels(swept, metric, shape, dict.fromkeys(values, colour), caption)


SHAPES = {"violin": _violin, "box": _box}
