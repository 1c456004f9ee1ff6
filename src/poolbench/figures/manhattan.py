"""Each promoter's screening score along the genome."""

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from poolbench.analysis.metrics import METRIC_NAMES
from poolbench.figures.style import PAGE_WIDTH, STYLE, add_legend

MOST_NAMED = 30  # chromosomes on the axis
MOST_GENES = 6  # named beside their points, one to a chromosome


@matplotlib.rc_context(STYLE)
def plot_manhattan(promoters: pd.DataFrame, score: str, title: str) -> Figure:
    starts = promoters.groupby("chromosome", sort=False)["start"]
    lows, spans = starts.min(), starts.max() - starts.min() + 1
    widths = spans + spans.sum() * min(0.03, 0.25 / len(spans))
    offsets = widths.cumsum() - widths
    x = promoters["start"] + promoters["chromosome"].map(offsets - lows)
    y, selected = promoters["score"], promoters["selected"]
    size = float(np.clip(4000 / len(promoters), 2, 12))

    figure = Figure((PAGE_WIDTH, 3), layout="constrained")
    axes = figure.add_subplot(title=title, xlabel="Chromosome")
    shades = np.take(["0.5", "0.72"], pd.factorize(promoters["chromosome"])[0] % 2)
    many = len(promoters) > 5000
    axes.scatter(x, y, size, shades, linewidth=0, label="promoter", rasterized=many)
    axes.scatter(x[selected], y[selected], 1.3 * size + 4, "#D55E00", lw=0, label="selected")
    if "causal" in promoters:
        ring: dict = {"facecolor": "none", "edgecolor": "#0072B2", "linewidth": 0.9}
        causal = promoters["causal"]
        axes.scatter(x[causal], y[causal], 3 * size + 20, label="causal", **ring)
    for row in promoters[promoters["rank"] == 1].nlargest(MOST_GENES, "score").index:
        side = 1 if x[row] < 0.85 * x.max() else -1
        place: dict = {"textcoords": "offset points", "ha": "left" if side > 0 else "right"}
        axes.annotate(promoters["name"][row], (x[row], y[row]), (5 * side, 2), size=6, **place)

    named = spans.nlargest(MOST_NAMED).index
    names = [name.removeprefix("chr").upper() for name in named]
    axes.set_xticks((offsets + spans / 2)[named], names, size=7 if len(named) < 15 else 5.5)
    axes.tick_params(axis="x", length=0)
    axes.margins(x=0.015, y=0.08)
    axes.set_ylabel(f"Cross-validated {METRIC_NAMES.get(score, score)}")
    add_legend(figure, axes.get_legend_handles_labels()[0])
    return figure
