"""One training job: the cells of a bundle that the store does not have yet."""

import re
import traceback
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from poolbench import store
from poolbench.config.bundles import Bundle
from poolbench.config.cells import Cell
from poolbench.data.dataset import Dataset
from poolbench.data.sequences import Sequences
from poolbench.errors import InputError
from poolbench.training import runtime

if TYPE_CHECKING:
    from poolbench.training.cell import CellTrainer

Run = dict[str, Any]


def run_bundle(
    bundle: Bundle, data: Dataset, root: Path, threads: int, device: str = "cpu"
) -> Iterator[tuple[Run, bool]]:
    """Each cell's run, and whether the store had it already."""

    @cache
    def trainer() -> "CellTrainer":
        # Only now, as importing TensorFlow takes longer than a job with nothing to train.
        dna = isinstance(data.inputs, Sequences)
        name = runtime.configure(threads, bundle.cells[0].backend, device, dna)
        from poolbench.training.cell import CellTrainer

        return CellTrainer(data, name)

    def train_a_stack(waiting: list[Cell]) -> list[Run]:
        ready, cells = trainer(), waiting[:1]
        try:
            cells = waiting[: ready.stack_size(waiting[0])]
            pairs = zip(cells, ready(cells), strict=True)
        except (OSError, MemoryError, InputError):
            raise  # the machine's or the config's fault: fail the job so that it runs again
        except (Exception, SystemExit) as error:
            if device != "cpu" and re.search("(?i)cuda|cudnn|cublas", str(error)):
                raise
            traceback.print_exc()
            if len(cells) > 1:  # the fault may be one seed's
                return [run for cell in cells for run in train_a_stack([cell])]
            failure = {"status": "failed", "error": f"{error!r:.300}"}
            return [failure | data.description]
        return [store.save(shelf / cell.key, cell, data, trained) for cell, trained in pairs]

    def train(cells: list[Cell]) -> Iterator[Run]:
        while cells:
            yield from (runs := train_a_stack(cells))
            cells = cells[len(runs) :]

    shelf, labels = root / data.fingerprint(), iter(bundle.labels)
    for _, group in groupby(bundle.cells, lambda cell: cell.shape):
        found = [(cell, store.find(shelf / cell.key)) for cell in group]
        fresh = train([cell for cell, stored in found if stored is None])
        for cell, stored in found:
            run = store.run_of(next(labels), cell, shelf / cell.key, stored or next(fresh))
            yield run, stored is not None
