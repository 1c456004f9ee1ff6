"""The look that all figures share, and how they are saved."""

import math
import re
import textwrap
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any, get_args

import matplotlib
from matplotlib.figure import Figure

from poolbench.config.settings import FigureFormat, Figures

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

METRIC_NAMES = {"auc": "AUC", "auc_pr": "AUC-PR", "f1": "F1", "mcc": "MCC"}

# Okabe and Ito's colours, then Tol's, which colour-blind readers can tell apart.
_PALETTE = "#0072B2 #E69F00 #009E73 #CC79A7 #56B4E9 #D55E00 #332288 #999933 #882255 #777777"
_BASIC = ("max", "average", "expectation")


def colours(methods: Sequence[str]) -> dict[str, str]:
    """The three basic methods keep their colour in every experiment."""
    others = (method for method in methods if method not in _BASIC)
    assigned = dict(zip([*_BASIC, *others], cycle(_PALETTE.split())))
    return {method: assigned[method] for method in methods}


def wrap(name: str, width: int) -> str:
    """Lines of even length, broken after `_` or a space, or inside a long CamelCase word."""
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
    for extension in get_args(FigureFormat):
        path = stem.with_suffix(f".{extension}")
        if extension in settings.formats:
            figure.savefig(path, dpi=settings.dpi)
        else:
            path.unlink(missing_ok=True)  # it would go on showing older results
