"""One training job: the cells of a bundle that the store does not have yet."""

import re
import traceback
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from poolbench.config.bundles import Bundle
from poolbench.config.cells import Cell
from poolbench.data.dataset import Dataset
from poolbench.errors import InputError
from poolbench.training import runtime, store

Run = dict[str, Any]


def run_bundle(
    bundle: Bundle, data: Dataset, root: Path, threads: int, device: str = "cpu"
) -> Iterator[tuple[Run, bool]]:
    """Each cell's run, and whether the store had it already.

    A GPU trains a cell's seeds side by side. On a CPU that would gain little, and would make a
    cell's rounding depend on its company.
    """

    @cache
    def trainer() -> Callable[[Sequence[Cell]], list[store.Trained]]:
        # Only now, as importing TensorFlow takes longer than a job with nothing to train.
        name = runtime.configure(threads, bundle.cells[0].backend, device)
        from poolbench.training.cell import CellTrainer

        return CellTrainer(data, name)

    def train(cells: list[Cell]) -> list[Run]:
        ready = trainer()
        try:
            pairs = zip(cells, ready(cells), strict=True)
        except (OSError, MemoryError, InputError):
            raise  # the machine's or the config's fault: fail the job so that it runs again
        except (Exception, SystemExit) as error:
            if device != "cpu" and re.search("(?i)cuda|cudnn|cublas", str(error)):
                raise
            traceback.print_exc()
            failure = {"status": "failed", "error": f"{error!r:.300}"}
            return [failure | data.description] * len(cells)
        return [store.save(shelf / cell.key, cell, data, trained) for cell, trained in pairs]

    shelf, labels = root / data.fingerprint(), iter(bundle.labels)
    for _, group in groupby(bundle.cells, lambda cell: cell.key if device == "cpu" else cell.shape):
        found = [(cell, store.find(shelf / cell.key)) for cell in group]
        missing = [cell for cell, stored in found if stored is None]
        fresh = iter(train(missing) if missing else [])
        for cell, stored in found:
            run = store.run_of(next(labels), cell, shelf / cell.key, stored or next(fresh))
            yield run, stored is not None
