"""Trains and scores cells on one data set."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial

import keras
import numpy as np
import pandas as pd

from poolbench.analysis.evaluation import evaluate
from poolbench.analysis.metrics import probabilities
from poolbench.config.cells import Cell
from poolbench.data.dataset import TEST, TRAIN, VALIDATION, Dataset
from poolbench.data.shuffle import shuffle_in_place
from poolbench.models import build
from poolbench.store import Trained
from poolbench.training import backend
from poolbench.training.seeding import start_from_words
from poolbench.training.step import Engine, parameters_of, set_parameters, stack
from poolbench.training.trainer import Fit, engine_for, fit, predict


@cache
def _software() -> str:
    name = keras.backend.backend()
    return ", ".join(f"{m} {sys.modules[m].__version__}" for m in ("poolbench", "keras", name))


@contextmanager
def _memory_errors(cell: Cell) -> Iterator[None]:
    """Each backend has an error of its own."""
    try:
        yield
    except Exception as error:
        if backend.is_out_of_memory(error):
            raise MemoryError(f"{cell.model} with {cell.pooling} is too large") from error
        raise


class CellTrainer:
    """Stacks that follow one another and differ only in their seeds share one compilation."""

    def __init__(self, data: Dataset, device: str) -> None:
        self._data, self._device = data, device
        self._engines: dict[str, Engine] = {}
        self._shuffles = np.intersect1d(data.shuffles, data.rows(TRAIN))

    def stack_size(self, cell: Cell) -> int:
        with _memory_errors(cell):
            return self._engine(cell).stack_size(cell.training.batch_size)

    def __call__(self, cells: Sequence[Cell]) -> list[Trained]:
        """Trains cells of one `shape` side by side, or half at a time if memory is short."""
        try:
            with _memory_errors(cells[0]):
                return self._train(cells)
        except MemoryError:
            if len(cells) == 1:
                raise
        self._engines = {}
        return self(cells[: len(cells) // 2]) + self(cells[len(cells) // 2 :])

    def _engine(self, cell: Cell) -> Engine:
        if cell.shape not in self._engines:
            data, on_gpu = self._data, self._device != "cpu"
            model = build(cell, len(data.classes), data.length)
            engine = engine_for(model, data.inputs, cell.training.optimiser, on_gpu)
            self._engines = {cell.shape: engine}
        return self._engines[cell.shape]

    def _shuffle_anew(self, engine: Engine, epoch: int) -> None:
        """A shuffle of a shuffle is a new shuffle of its peak. The epoch alone decides which."""
        fresh = replace(self._data.sequences, bases=self._data.sequences.bases.copy())
        rng = np.random.default_rng([epoch, 3])
        shuffle_in_place(fresh.bases, fresh.offsets, self._shuffles, rng)
        engine.load(fresh)

    def _start(self, cell: Cell) -> keras.Model:
        model = build(cell, len(self._data.classes), self._data.length)
        if cell.start == "words":
            start_from_words(model, self._data, cell.strands == "both")
        return model

    def _train(self, cells: Sequence[Cell]) -> list[Trained]:
        data, engine, training = self._data, self._engine(cells[0]), cells[0].training
        sources, models = cells[0].method().sources, list(map(self._start, cells))
        reshuffles = training.fresh_shuffles and len(self._shuffles)
        stopping = fit(
            engine,
            list(map(parameters_of, models)),
            data.labels,
            data.rows(TRAIN),
            data.rows(VALIDATION),
            training,
            data.class_weights,
            partial(self._shuffle_anew, engine) if reshuffles else None,
        )
        fits = sorted(stopping, key=lambda done: done.cell)
        best = stack([done.best for done in fits])
        logits = [predict(engine, best, data.rows(split)) for split in (VALIDATION, TEST)]
        return list(map(partial(self._scored, sources), models, fits, *logits))

    def _scored(
        self, sources: dict[str, bytes], model: keras.Model, done: Fit, *logits: np.ndarray
    ) -> Trained:
        set_parameters(model, done.best)
        result, predictions = evaluate(self._data, *map(probabilities, logits))
        result |= {
            "status": "diverged" if done.diverged else result["status"],
            "parameters": model.count_params(),
            "epochs": len(done.history),
            "best_epoch": done.best_epoch,
            "train_seconds": round(sum(epoch["seconds"] for epoch in done.history), 3),
            "device": self._device,
            "software": _software(),
        }
        history = pd.DataFrame(done.history).assign(**self._data.warning)
        return Trained(model, history, predictions, result, sources)
