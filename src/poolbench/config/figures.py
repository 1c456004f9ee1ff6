"""How the config styles the figures, and which of them an experiment gets."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field

from poolbench.config.fields import AnyNumber, Choice, Distinct, Metric, Name, OneOrMore, Section
from poolbench.errors import InputError

FigureFormat = Literal["png", "pdf", "svg"]
Plot = Literal[
    "violin", "box", "ranks", "differences", "heatmap", "kernels", "cost", "curves", "confusion"
]
MOST_DATASETS = 24  # that a figure names, and that get logos unasked
PRINTED_TABLES, TABLE_FORMATS = ["ranking", "comparisons", "summary"], ["md", "tex"]

# Okabe and Ito's colours, then Tol's, which colour-blind readers can tell apart.
_COLOURS = "#0072B2 #E69F00 #009E73 #CC79A7 #56B4E9 #D55E00 #332288 #999933 #882255 #777777"
_COLOURS += " #44AA99 #AA4499 #117733 #DDCC77 #CC6677 #000000 #661100 #6699CC"
_BASIC = ["max", "average", "expectation"]


def _colour(text: str) -> str:
    from matplotlib.colors import is_color_like, to_hex

    if not is_color_like(text):
        raise InputError(f"{text!r} is not a colour. Write a name, or '#0072B2' in quotes.")
    return to_hex(text)


Inches = Annotated[float, Field(ge=1.5, le=50)]


class Figures(Section):
    formats: Annotated[OneOrMore[Choice[FigureFormat]], Distinct] = ["png", "pdf"]
    dpi: int = Field(200, ge=30, le=1200)
    metric: Choice[Metric] | None = None
    plots: Annotated[OneOrMore[Choice[Plot]], Distinct] = list(get_args(Plot))
    order: Annotated[AnyNumber[str], Distinct] = []
    labels: dict[str, Name] = {}
    palette: dict[str, Annotated[str, AfterValidator(_colour)]] = {}
    width: Inches | None = None
    height: Inches | None = None

    @property
    def saved_formats(self) -> list[str]:
        """The report needs one that a browser shows."""
        return [*self.formats, *["png"] * (self.formats == ["pdf"])]

    def plots_for(self, datasets: int, methods: Mapping[str, str], kernel_counts: int) -> list[str]:
        """`methods` is by label."""
        suits = {
            "ranks": datasets > 1 and len(set(methods.values())) > 1,
            "differences": datasets > 1 and len(methods) > 1,
            "kernels": kernel_counts > 1,
        }
        return [plot for plot in self.plots if suits.get(plot, True)]


def colours(experiments: Iterable[Sequence[str]]) -> dict[str, str]:
    """One for each name in all experiments; within each, they differ for as long as they last."""
    assigned = dict(zip(_BASIC, _COLOURS.split(), strict=False))
    for names in experiments:
        for name in names:
            here, anywhere = Counter(map(assigned.get, names)), Counter(assigned.values())
            assigned.setdefault(name, min(_COLOURS.split(), key=lambda c: (here[c], anywhere[c])))
    return assigned
