"""What a project has stored, held against its config: to plan, verify and prune."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from poolbench import store
from poolbench.config import costs
from poolbench.config.bundles import bundles
from poolbench.config.cells import cells
from poolbench.config.settings import Balance, Experiment, Settings
from poolbench.config.source import Source
from poolbench.files import read_json
from poolbench.layout import DATASETS, RESULTS


def _read(path: Path) -> Any:
    try:
        return read_json(path)
    except (FileNotFoundError, ValueError):  # a job may be writing it
        return None


def _since_audit(dataset: str, name: str) -> Path | None:
    """A file that is made from the prepared data, if it is whole and made from the present data."""
    path, audit = DATASETS / dataset / name, DATASETS / dataset / "audit.json"
    fresh = _read(path) is not None and path.stat().st_mtime_ns >= audit.stat().st_mtime_ns
    return path if fresh else None


def baseline_file(dataset: str, baseline: str) -> Path | None:
    return _since_audit(dataset, f"baselines/{baseline}.json")


def _audit(dataset: str, source: Source) -> dict[str, Any] | None:
    audit = _read(DATASETS / dataset / "audit.json")
    return audit if audit and audit["made_from"] == source.origin() else None


def shelf(dataset: str, source: Source, balance: Balance) -> Path | None:
    """Where a data set's models are. Unknown until it is prepared as it is now defined."""
    report = _audit(dataset, source)
    if report and balance.name != "none":
        path = _since_audit(dataset, f"balanced/{balance.stem}.json")
        report = read_json(path) if path else None
    return store.ROOT / report["fingerprint"] if report else None


class Plan(NamedTuple):
    models: int
    to_train: int
    jobs: int
    core_hours: float


def plan(settings: Settings, experiment: Experiment) -> Plan:
    dealt = bundles(experiment, settings.backend, settings.bundle_size).values()
    left, seconds = 0, []
    for dataset in experiment.datasets:
        source = settings.datasets[dataset]
        audit, place = _audit(dataset, source), shelf(dataset, source, experiment.balance)
        bases = audit["records"] * audit["length"]["mean"] if audit else costs.guessed_bases(source)
        stored = {path.name for path in place.glob("*")} if place else set()
        for bundle in dealt:
            pairs = zip(bundle.cells, bundle.keys, strict=True)
            if todo := [cell for cell, key in pairs if key not in stored]:
                left += len(todo)
                seconds.append(costs.seconds(todo, bases))
    return Plan(experiment.size * len(experiment.datasets), left, len(seconds), sum(seconds) / 3600)


def stored_cells() -> list[Path]:
    places = (path for path in store.ROOT.glob("*/*") if path.parent.name != "screening")
    return sorted(path for path in places if path.is_dir() and not path.name.startswith("."))


def verify() -> dict[Path, str]:
    """The damage to each cell. Bundles that list one are deleted, so that their jobs run again."""
    problems = {folder: store.damage(folder) for folder in stored_cells()}
    for path in RESULTS.glob("*/bundles/*/*.json"):
        if (runs := _read(path)) is None:
            problems[path] = "it is damaged"
        listed = [Path(run["model_path"]).parent for run in runs or () if "model_path" in run]
        problems |= {folder: "it is missing" for folder in listed if folder not in problems}
        if runs is None or any(map(problems.get, listed)):
            path.unlink()
    return {path: problem for path, problem in problems.items() if problem}


def unused(configs: Sequence[Settings]) -> list[Path]:
    """While a data set's shelf is unknown, its cells count as used on every shelf."""
    wanted: dict[Path | None, set[str]] = {None: set()}
    for settings in configs:
        for experiment in settings.experiments:
            keys = {cell.key for _, cell in cells(experiment, settings.backend)}
            for name in experiment.datasets:
                place = shelf(name, settings.datasets[name], experiment.balance)
                wanted.setdefault(place, set()).update(keys)
    return [
        folder
        for folder in stored_cells()
        if folder.name not in wanted[None] and folder.name not in wanted.get(folder.parent, ())
    ]


def remove(folders: Sequence[Path]) -> None:
    for folder in folders:
        shutil.rmtree(folder)
    verify()  # another config's bundles may list them
