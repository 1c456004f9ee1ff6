"""Trains and scores cells on one data set."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from poolbench.analysis.evaluation import evaluate
from poolbench.analysis.metrics import probabilities
from poolbench.config.cells import Cell
from poolbench.data.dataset import TEST, TRAIN, VALIDATION, Dataset
from poolbench.data.sequences import Sequences
from poolbench.data.shuffle import shuffle_in_place
from poolbench.models import build
from poolbench.training.backend import OutOfMemory
from poolbench.training.seeding import start_from_words
from poolbench.training.step import Engine, parameters_of, set_parameters, stack
from poolbench.training.store import Trained
from poolbench.training.trainer import engine_for, fit, predict


class CellTrainer:
    """Cells that follow one another and differ only in their seed share one compilation."""

    def __init__(self, data: Dataset, device: str) -> None:
        self._data, self._device = data, device
        self._engines: dict[str, Engine] = {}
        self._shuffles = np.intersect1d(data.shuffles, data.rows(TRAIN))

    @cached_property
    def _sequences(self) -> Sequences:
        """A copy for `fresh_shuffles` to write to."""
        return replace(self._data.sequences, bases=self._data.sequences.bases.copy())

    def __call__(self, cell: Cell) -> Trained:
        try:
            return self._train(cell)
        except OutOfMemory as error:
            raise MemoryError(f"out of memory in {cell.model} with {cell.pooling}") from error

    def _shuffle_anew(self, epoch: int) -> None:
        """A shuffle of a shuffle is a new shuffle of its peak. The epoch alone decides which."""
        bases, rng = self._sequences.bases, np.random.default_rng([epoch, 3])
        bases[:] = self._data.sequences.bases
        shuffle_in_place(bases, self._sequences.offsets, self._shuffles, rng)

    def _train(self, cell: Cell) -> Trained:
        data = self._data
        sources = cell.method().sources
        model = build(cell, len(data.classes), data.length)
        if cell.start == "words":
            start_from_words(model, data, cell.strands == "both")
        shape = cell.model_copy(update={"seed": 0}).key
        reshuffles = cell.training.fresh_shuffles and len(self._shuffles)
        if shape not in self._engines:
            inputs = self._sequences if reshuffles else data.inputs
            self._engines = {shape: engine_for(model, inputs, cell.training.optimiser)}
        engine = self._engines[shape]

        train, validation, test = map(data.rows, (TRAIN, VALIDATION, TEST))
        (done,) = fit(
            engine,
            [parameters_of(model)],
            data.labels,
            train,
            validation,
            cell.training,
            data.class_weights,
            self._shuffle_anew if reshuffles else None,
        )
        set_parameters(model, done.best)

        def predicted(rows: np.ndarray) -> np.ndarray:
            return probabilities(predict(engine, stack([done.best]), rows)[0])

        result, predictions = evaluate(data, predicted(validation), predicted(test))
        result |= {
            "status": "diverged" if done.diverged else result["status"],
            "parameters": model.count_params(),
            "epochs": len(done.history),
            "best_epoch": done.best_epoch,
            "train_seconds": round(sum(epoch["seconds"] for epoch in done.history), 3),
            "device": self._device,
        }
        history = pd.DataFrame(done.history).assign(**data.warning)
        return Trained(model, history, predictions, result, sources)
