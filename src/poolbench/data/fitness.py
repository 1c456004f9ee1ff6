"""Whether an experiment's model can read a prepared data set."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from poolbench.config.models import reads_fixed_positions
from poolbench.config.settings import Experiment
from poolbench.config.source import Source
from poolbench.data.sequences import outlier_length
from poolbench.errors import InputError


class Needs(NamedTuple):
    experiment: str
    datasets: Sequence[str]
    kernel_length: int
    fixed_positions: bool


def needs(experiment: Experiment, sources: Mapping[str, Source]) -> Needs:
    """Of the data sets that the user supplies. Training need not wait for the last download."""
    own = [name for name in experiment.datasets if sources[name].files()]
    windows = [entry.options(experiment.defaults)["window"] for entry in experiment.pooling]
    fixed = any(reads_fixed_positions(experiment.model, window) for window in windows)
    return Needs(experiment.name, own, experiment.kernel_length or 0, fixed)


def require_fit(need: Needs, dataset: str, audit: dict[str, Any]) -> None:
    length = audit["length"]
    if length["min"] < need.kernel_length:
        raise InputError(
            f"{length['shortest']} has {length['min']} bases, fewer than the kernel_length of "
            f"{need.kernel_length} in the experiment {need.experiment!r}. Lower that, or add "
            f"`min_length: {need.kernel_length}` to the data set {dataset!r} to drop such records."
        )
    if need.fixed_positions and length["max"] > outlier_length(length["mean"]):
        raise InputError(
            f"{length['longest']} has {length['max']:,} bases, against a median of "
            f"{length['median']:,.0f}, and the experiment {need.experiment!r} has weights for "
            f"every position. Remove it, or give the data set {dataset!r} a `length`."
        )
