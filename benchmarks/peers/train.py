"""Train a task's cells on data that poolbench has prepared, or time a trial of each."""

import sys
import time
from functools import cache, partial
from importlib import import_module

import numpy as np

from peers.cores import on_all_cores
from poolbench.analysis.metrics import score
from poolbench.config.cells import Cell
from poolbench.data.dataset import TEST, TRAIN, VALIDATION, Dataset
from poolbench.files import read_json, write_json

TRIAL_POSITIONS = 50_000


@cache
def splits(path):
    data = Dataset.load(path)

    def arrays(rows):
        dna = not isinstance(data.inputs, np.ndarray)
        x = data.sequences.one_hot(rows, data.length) if dna else data.inputs[rows].astype("f4")
        return x, data.labels[rows]

    return len(data.classes), *(arrays(data.rows(split)) for split in (TRAIN, VALIDATION, TEST))


def seconds(train, records, validation=None, epochs=1):
    start = time.perf_counter()
    train(records, validation, epochs)
    return time.perf_counter() - start


def run(task, text):
    """The test accuracy and the seconds of training; or in a trial, those of a few batches."""
    cell, (classes, records, validation, test) = (
        Cell.model_validate_json(text),
        splits(task["data"]),
    )
    length, library = test[0].shape[1], task["library"]
    option = task["xla"] if library == "keras" else task["onednn"]
    train, predict = import_module(f"peers.in_{library}").trainer(cell, classes, length, option)
    if task["trial"]:
        size = cell.training.batch_size
        few = [part[: size * max(TRIAL_POSITIONS // (length * size), 5)] for part in records]
        one = [part[:size] for part in few]  # to take off what a call costs
        *_, long, short = (seconds(train, part) for part in (few, one, few, one))
        return long - short
    took = seconds(train, records, validation, cell.training.epochs)
    return score(test[1], predict(test[0]), ["accuracy"])["accuracy"], took


if __name__ == "__main__":
    task = read_json(sys.argv[1])
    write_json(sys.argv[2], on_all_cores(partial(run, task), task["cells"], task["onednn"]))
