"""One training job: the cells of a bundle that the store does not have yet."""

import traceback
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from poolbench.config.cells import Bundle, Cell
from poolbench.data.dataset import Dataset
from poolbench.errors import InputError
from poolbench.training import runtime, store


def run_bundle(
    bundle: Bundle, data: Dataset, root: Path, threads: int
) -> Iterator[tuple[dict[str, Any], bool]]:
    """Each cell's run, and whether the store had it already."""

    @cache
    def trainer() -> Callable[[Cell], store.Trained]:
        # Only now, as importing TensorFlow takes longer than a job with nothing to train.
        device = runtime.configure(threads)
        from poolbench.training.cell import CellTrainer

        return CellTrainer(data, device)

    shelf = root / data.fingerprint()
    for cell in bundle.cells:
        folder = shelf / cell.key
        run = cell.model_dump(include={"model", "options", "kernels", "seed"})
        run |= {"pooling": bundle.label} | data.description
        result = stored = store.find(folder)
        if result is None:
            train = trainer()
            try:
                trained = train(cell)
            except (OSError, MemoryError, InputError):
                raise  # the machine's or the config's fault: fail the job so that it runs again
            except Exception as error:
                traceback.print_exc()
                yield run | {"status": "failed", "error": f"{error!r:.300}"}, False
                continue
            result = store.save(folder, cell, data, trained)
        run |= {"model_path": str(folder / store.MODEL), "history": store.history(folder)}
        yield run | result, stored is not None
