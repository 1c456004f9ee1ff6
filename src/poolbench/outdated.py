"""Snakemake leaves a file in place when the config stops asking for it."""

from collections.abc import Container
from pathlib import Path

_OPTIONAL = [
    "figures/differences.???",
    "figures/sweep_*_violin.???",
    "figures/sweep_*_box.???",
    *(f"motifs/*/{name}" for name in ("kernels.tsv", "kernels.meme", "recovery.tsv", "logos.???")),
]


def remove_outdated(runs: Path, wanted: Container[str]) -> None:
    """Removes the optional outputs beside `runs` that are older and will not be made again."""
    if not runs.exists():
        return
    for path in [path for pattern in _OPTIONAL for path in runs.parent.glob(pattern)]:
        if str(path) not in wanted and path.stat().st_mtime_ns < runs.stat().st_mtime_ns:
            path.unlink()
            if not any(path.parent.iterdir()):
                path.parent.rmdir()
