"""Rough costs of training on one core, for bundles, plans and a scheduler's limits."""

from collections.abc import Sequence

from poolbench.config.cells import Cell
from poolbench.config.cohorts import WINDOW, Screening
from poolbench.config.source import Source

START_SECONDS, COMPILE_SECONDS = 6, 1
USUAL_EPOCHS = 20  # where training stops early
FIXED_KERNELS = 32  # what a step costs whatever its size, in kernels
SCREENING_MEGABYTES = 3000
FUSED = {"max", "average", "expectation", "hsp", "hsp_positional", "hmax", "top_k"}
FUSED |= {"max_average", "mixed", "gated"}
USUAL_BASES = 7_000_000  # the mean of ENCODE's sets


def seconds_per_base(cell: Cell) -> float:
    """In one epoch."""
    if cell.model == "als_net":
        return 3e-6
    if cell.model == "barcode_cnn":  # the hidden layer has weights for every value that is pooled
        return 2e-6 / (cell.options["window"] or 4) * (2 if cell.pooling == "max_average" else 1)
    per_kernel = 2.5e-9 if cell.pooling in FUSED and not cell.options["window"] else 1e-8
    per_kernel /= 2 if cell.pooling == "max" else 1
    return per_kernel * ((cell.kernels or 0) + FIXED_KERNELS) * (2 if cell.strands == "both" else 1)


def seconds(cells: Sequence[Cell], bases: int, stop_early: bool = True) -> float:
    """Of one job. `bases` counts those of all records, or a cohort's calls."""
    epochs = [
        min(c.training.epochs, USUAL_EPOCHS)
        if stop_early and c.training.patience
        else c.training.epochs
        for c in cells
    ]
    training = sum(n * seconds_per_base(cell) for n, cell in zip(epochs, cells, strict=True))
    return START_SECONDS + COMPILE_SECONDS * len(cells) + bases * training


def guessed_bases(source: Source) -> int:
    """For a data set that has not been prepared yet."""
    facts = dict(source)
    if screening := facts.get("screening"):
        given = facts["chromosomes"]
        promoters = screening.keep * (given if isinstance(given, int) else len(given or ()) or 22)
        return facts.get("people", 2000) * promoters * WINDOW
    if records := facts.get("records") or 4 * facts.get("largest_class", 0):
        return records * facts["length"]
    paths = [p for p in source.files() + source.downloads() if p != facts.get("genome")]
    if not all(path.exists() for path in paths):
        return USUAL_BASES
    size = sum(p.stat().st_size * (3 if p.suffix in {".gz", ".xlsx"} else 1) for p in paths)
    return size * facts["length"] // 30 if facts["format"] == "peaks" else size


def training_minutes(cells: Sequence[Cell], data_bytes: int, attempt: int) -> int:
    """Generous, as if nothing stopped early. A job that is cut short keeps its finished cells."""
    return min(10 + round(seconds(cells, data_bytes, stop_early=False) / 60), 480) * attempt


def training_megabytes(cells: Sequence[Cell], data_bytes: int, attempt: int) -> int:
    model = 2000 if cells[0].model == "motif_cnn" else 3500
    return (model + 4 * data_bytes // 2**20) * attempt


def data_megabytes(source: Source) -> int:
    """To read, split and encode it."""
    return 2000 + 15 * guessed_bases(source) // 2**20


def table_megabytes(models: int) -> int:
    return 2000 + models // 20


def screening_minutes(screening: Screening, window_bytes: float) -> int:
    """Generous, for a shard with this much of the compressed windows."""
    return 30 + round(window_bytes * screening.folds * screening.epochs * 3e-8)
