"""Snakemake leaves a file in place when the config stops asking for it."""

from collections.abc import Container
from pathlib import Path
from typing import get_args

from poolbench.config.figures import Plot

_OPTIONAL = [
    *(f"figures/{plot}.???" for plot in [*get_args(Plot), "sweep_*_violin", "sweep_*_box"]),
    *(f"motifs/*/{name}" for name in ("kernels.tsv", "kernels.meme", "recovery.tsv", "logos.???")),
]


def remove_outdated(runs: Path, wanted: Container[str]) -> None:
    """Removes the optional outputs beside `runs` that will not be made again.

    Logos that were asked for by path stay for as long as they are of the present runs.
    """
    if not runs.exists():
        return
    for path in [path for pattern in _OPTIONAL for path in runs.parent.glob(pattern)]:
        if str(path) not in wanted and (path.parent.name == "figures" or _older(path, runs)):
            path.unlink()
            if not any(path.parent.iterdir()):
                path.parent.rmdir()


def _older(path: Path, other: Path) -> bool:
    return path.stat().st_mtime_ns < other.stat().st_mtime_ns
