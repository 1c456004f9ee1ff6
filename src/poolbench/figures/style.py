"""The look that all figures share, and how they are saved."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any, get_args

import matplotlib
from matplotlib.figure import Figure

from poolbench.config.settings import FigureFormat, Figures

STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8.5,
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


def colours(methods: Sequence[str]) -> dict[str, str]:
    return dict(zip(methods, cycle(_PALETTE.split())))


@matplotlib.rc_context(STYLE)
def save(figure: Figure, stem: Path, settings: Figures) -> None:
    for extension in get_args(FigureFormat):
        path = stem.with_suffix(f".{extension}")
        if extension in settings.formats:
            figure.savefig(path, dpi=settings.dpi)
        else:
            path.unlink(missing_ok=True)  # it would go on showing older results
