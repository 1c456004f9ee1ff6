"""What each method takes the hardest classes for."""

import math

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from poolbench.figures.style import PAGE_WIDTH, STYLE, Palette, colours, kernel_count, wrap
from poolbench.files import GUARD

MOST_CLASSES, MOST_METHODS = 6, 6
_ELSE = "(any other)"


def _errors(confusion: pd.DataFrame, by: str) -> pd.Series:
    """The share of records that are wrong, the worst first; of equals, the one with the most."""
    wrong = confusion["records"].where(confusion["class"] != confusion["predicted"], 0)
    sums = confusion.assign(wrong=wrong).groupby(by)[["wrong", "records"]].sum()
    sums["share"] = sums["wrong"] / sums["records"]
    return sums.sort_values(["share", "wrong"], ascending=False, kind="stable")["share"]


def _short(names: list[str]) -> list[str]:
    return [name.removeprefix(GUARD)[:24] + "…" * (len(name) > 24) for name in names]


@matplotlib.rc_context(STYLE)
def plot_confusion(confusion: pd.DataFrame, palette: Palette) -> Figure:
    """Of the data set with the most errors, at the most kernels."""
    if confusion.empty:
        figure = Figure((3, 1))
        figure.supxlabel("No model was trained")
        return figure
    confusion = confusion.fillna({"kernels": 0})
    confusion = confusion[confusion["kernels"] == (kernels := confusion["kernels"].max())]
    confusion = confusion[
        confusion["dataset"] == (dataset := _errors(confusion, "dataset").index[0])
    ]
    rows = sorted(_errors(confusion, "class").index[:MOST_CLASSES])
    confusion = confusion[confusion["class"].isin(rows)]
    others = confusion[~confusion["predicted"].isin(rows)].groupby("predicted")["records"].sum()
    columns = [*rows, *others.nlargest(MOST_CLASSES - 2).index]
    columns += [_ELSE] * (len(others) > MOST_CLASSES - 2)
    taken_for = confusion["predicted"].where(confusion["predicted"].isin(columns), _ELSE)
    counts = confusion.groupby(["pooling", "class", taken_for])["records"].sum().unstack()

    methods = list(colours(confusion["pooling"], palette))[:MOST_METHODS]
    across = min(len(methods), 3)
    down, side = math.ceil(len(methods) / across), 0.9 + 0.16 * len(rows)
    size = min(PAGE_WIDTH, 1.5 + across * (0.9 + 0.2 * len(columns))), 1.2 + down * side
    figure = Figure(size, layout="constrained")
    for number, method in enumerate(methods):
        own = counts.loc[method].reindex(index=rows, columns=columns).fillna(0)
        shares = 100 * own.div(own.sum(axis=1), axis=0).fillna(0).to_numpy()
        axes = figure.add_subplot(down, across, number + 1, title=wrap(method, 24))
        axes.imshow(shares, "Blues", vmin=0, vmax=100, aspect="auto")
        for (y, x), share in np.ndenumerate(shares):
            colour = "white" if share > 60 else "black"
            axes.text(
                x, y, f"{share:.0f}" * bool(share), ha="center", va="center", size=6, c=colour
            )
        slant: dict = {"rotation": 45, "ha": "right", "rotation_mode": "anchor", "size": 6}
        lowest = number + across >= len(methods)
        axes.set_xticks(range(len(columns)), _short(columns) if lowest else [], **slant)
        axes.set_yticks(range(len(rows)), [] if number % across else _short(rows), size=6)
        axes.grid(False)
    figure.suptitle(wrap(dataset + kernel_count(kernels, ", {}"), 60), size=8)
    figure.supxlabel("Predicted class (% of the row)")
    figure.supylabel("True class")
    return figure
