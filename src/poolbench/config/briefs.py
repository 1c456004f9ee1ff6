"""What each stage after training needs of the config, and no more, as an edit reruns it."""

import os
from typing import Any

from pydantic import BaseModel

from poolbench.config.figures import Figures, colours
from poolbench.config.settings import Experiment, Settings


class Comparison(BaseModel):
    """For an experiment's tables and verdict."""

    datasets: list[str]
    methods: dict[str, str]  # by label
    reference: str  # a label
    metric: str | None = None
    margin: float | None = None
    published: dict[str, float] = {}
    split_here: list[str] = []
    simulated: list[str] = []
    sources: dict[str, list[str]] = {}  # the files of each data set's records


class Drawing(BaseModel):
    """For an experiment's figures. The palette has all of its methods."""

    figures: Figures
    sweeps: dict[str, dict[str, tuple[str, str]]]

    @property
    def stems(self) -> dict[str, str]:
        """Each figure's file name, and its kind."""
        shapes = [plot for plot in self.figures.plots if plot in {"violin", "box"}]
        sweeps = {f"sweep_{option}_{shape}": "sweep" for option in self.sweeps for shape in shapes}
        return {plot: plot for plot in self.figures.plots} | sweeps


def comparison(
    settings: Settings, experiment: Experiment, published: dict[str, float]
) -> Comparison:
    sources = {name: settings.datasets[name] for name in experiment.datasets}
    return Comparison(
        datasets=experiment.datasets,
        methods=experiment.methods,
        reference=experiment.reference_label,
        metric=experiment.metric,
        margin=experiment.margin,
        published=published,
        split_here=[name for name, source in sources.items() if not source.keeps_its_test_set],
        simulated=[name for name, source in sources.items() if "simulated" in source.format],
        sources={
            name: [os.path.relpath(path.resolve()) for path in each.record_files()]
            for name, each in sources.items()
        },
    )


def drawing(settings: Settings, experiment: Experiment) -> Drawing:
    figures = settings.figures
    palette = colours(map(_names, settings.experiments)) | figures.palette
    own = {
        "palette": {name: palette[name] for name in _names(experiment)},
        "plots": figures.plots_for(
            len(experiment.datasets), experiment.methods, len(experiment.kernels)
        ),
    }
    return Drawing(figures=figures.model_copy(update=own), sweeps=experiment.sweeps)


def _names(experiment: Experiment) -> list[str]:
    return list(dict.fromkeys([*experiment.methods.values(), *experiment.labels]))


def effective(settings: Settings) -> dict[str, Any]:
    """The settings with every default filled in, for the report."""
    experiments = [
        each.model_dump(mode="json", exclude={"pooling", "motifs"})
        | {
            "motifs": each.motifs and each.motifs.model_dump(),
            "seeds": sorted(each.seeds),
            "kernels": sorted(each.kernels),
            "reference": each.reference_label,
            "pooling": [
                {"name": entry.name, "label": label}
                | dict(sorted(entry.options(each.defaults).items()))
                for label, entry in zip(each.labels, each.pooling, strict=True)
            ],
        }
        for each in settings.experiments
    ]
    datasets = {
        name: source.model_dump(mode="json", exclude_none=True)
        for name, source in settings.datasets.items()
    }
    return {"backend": settings.backend, "experiments": experiments, "datasets": datasets}
