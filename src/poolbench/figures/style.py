"""The look that all figures share, and how they are saved."""

import math
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import matplotlib
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from poolbench.analysis.metrics import METRIC_NAMES, METRICS
from poolbench.config.datasets import STANDARD
from poolbench.config.figures import FigureFormat, Figures

STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "figure.labelsize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "0.92",
    "grid.linewidth": 0.6,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.frameon": False,
    "text.parse_math": False,
    "pdf.fonttype": 42,  # journals ask for TrueType
    "svg.fonttype": "none",
}

PAGE_WIDTH = 7.2  # inches: two journal columns

Palette = Mapping[str, str]


def colours(methods: Iterable[str], palette: Palette) -> dict[str, str]:
    """Of just these methods, in the palette's order."""
    present = set(methods)
    return {name: colour for name, colour in palette.items() if name in present}


def axis_name(metric: str) -> str:
    name = METRIC_NAMES.get(metric, metric)
    return f"Test {name}" if metric in METRICS else name[0].upper() + name[1:]


def titled(table: pd.DataFrame) -> pd.DataFrame:
    """With a data set's name followed by its protocol, if that leaks."""
    warned = table["dataset"].astype(str) + "\n(" + table["protocol"].astype(str) + ")"
    return table.assign(dataset=table["dataset"].where(table["protocol"] == STANDARD, warned))


def kernel_count(kernels: float, template: str = "{}") -> str:
    """Nothing for a model that has none."""
    return template.format(f"{kernels:.0f} kernels") if pd.notna(kernels) and kernels else ""


def add_legend(figure: Figure, handles: Sequence[Artist]) -> None:
    widths = [0.42 + 0.062 * len(str(handle.get_label())) for handle in handles]  # inches
    room = figure.get_figwidth()
    figure.legend(
        handles=handles,
        loc="outside upper center",
        ncols=len(handles) if sum(widths) < room else max(1, int(room / max(widths))),
        handlelength=1.2,
        columnspacing=1.2,
        handletextpad=0.5,
    )


def wrap(name: str, width: int) -> str:
    """Lines of even length, broken after `_` or a space, or inside a long CamelCase word."""
    if "\n" in name:
        return "\n".join(wrap(line, width) for line in name.split("\n"))
    pieces = []
    for word in re.findall(r"[^_ ]*[_ ]?", name):
        pieces += re.split(r"(?<=[a-z\d])(?=[A-Z])", word) if len(word) > width else [word]
    even, lines = len(name) / math.ceil(len(name) / width), [""]
    for piece in filter(None, pieces):
        if lines[-1] and (len(lines[-1]) >= even or len(lines[-1] + piece) > width):
            lines.append("")
        lines[-1] += piece
    return "\n".join(textwrap.fill(line, width) for line in lines)


@matplotlib.rc_context(STYLE)
def save(figure: Figure, stem: Path, settings: Figures) -> None:
    if settings.width or settings.height:
        width, height = figure.get_size_inches()
        figure.set_size_inches(settings.width or width, settings.height or height)
        for legend in figure.legends[:]:
            legend.remove()
            add_legend(figure, list(filter(None, legend.legend_handles)))
    figure.set_dpi(settings.dpi)
    if layout := figure.get_layout_engine():  # once, where each format would repeat it
        layout.execute(figure)
        figure.set_layout_engine(None)
    for extension in get_args(FigureFormat):
        path = Path(f"{stem}.{extension}")
        if extension in settings.saved_formats:
            figure.savefig(path, dpi=settings.dpi)
        else:
            path.unlink(missing_ok=True)  # it would go on showing older results
