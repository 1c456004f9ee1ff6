"""Draws all of an experiment's figures and printable tables, with the config's names and order."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from poolbench.config.briefs import Drawing
from poolbench.config.datasets import LEAKING
from poolbench.figures.confusion import plot_confusion
from poolbench.figures.curves import plot_curves
from poolbench.figures.differences import plot_differences
from poolbench.figures.overview import plot_cost, plot_heatmap, plot_kernels, plot_ranks
from poolbench.figures.printable import relabelled, write_printable
from poolbench.figures.scores import SHAPES, plot_scores, plot_sweep
from poolbench.figures.style import save
from poolbench.files import read_table

_OF_ALL_DATASETS = {"ranks", "kernels", "cost", "confusion"}  # the rest mark leaks by name


def draw(folder: Path, drawing: Drawing) -> None:
    """From the tables in an experiment's `folder`."""
    settings = drawing.figures
    first = [name for name in settings.order if name in settings.palette]
    palette = {settings.labels.get(n, n): settings.palette[n] for n in [*first, *settings.palette]}

    @cache
    def table(name: str) -> pd.DataFrame:
        return relabelled(read_table(folder / f"{name}.tsv"), settings)

    runs = table("runs")[table("runs")["best_rate"]]
    compared, reference = table("summary").loc[0, ["metric", "reference"]]
    shown = runs, settings.metric or compared, palette
    note = table("overall")["note"].fillna("")[0]
    plots: dict[str, Callable[[], Figure]] = {
        "ranks": lambda: plot_ranks(table("ranking"), table("comparisons"), palette),
        "differences": lambda: plot_differences(table("summary"), palette, note),
        "heatmap": partial(plot_heatmap, *shown),
        "kernels": partial(plot_kernels, *shown),
        "cost": partial(plot_cost, *shown),
        "curves": lambda: plot_curves(table("curves"), palette),
        "confusion": lambda: plot_confusion(table("confusion"), palette),
    }
    for name, shape in SHAPES.items():
        plots[name] = partial(plot_scores, *shown, shape)
        for option, swept in drawing.sweeps.items():
            entries = {settings.labels.get(label, label): entry for label, entry in swept.items()}
            plots[f"sweep_{option}_{name}"] = partial(
                plot_sweep, *shown, shape, option, entries, reference
            )
    (folder / "figures").mkdir(exist_ok=True)
    for stem in drawing.stems:
        figure = plots[stem]()
        if stem in _OF_ALL_DATASETS and (runs["protocol"] == LEAKING).any():
            figure.text(1, 0, f"({LEAKING})", ha="right", va="bottom", size=6)
        save(figure, folder / "figures" / stem, settings)
    write_printable(folder / "tables", table)
