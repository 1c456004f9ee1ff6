"""Finished models, kept outside Snakemake's outputs so that no rerun or crash deletes them.

A cell's folder is `<store>/<fingerprint of the data>/<key of the cell>`.
"""

import csv
import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from poolbench.config.cells import Cell
from poolbench.errors import InputError
from poolbench.files import read_json, write_json, write_table

if TYPE_CHECKING:
    import keras
    import numpy as np
    import pandas as pd

    from poolbench.data.dataset import Dataset

ROOT = Path("results/models")
FORMAT = 1
MODEL = "model.keras"
_FILES = (MODEL, "settings.json", "history.tsv", "predictions.tsv", "result.json")


class Trained(NamedTuple):
    model: "keras.Model"
    history: "pd.DataFrame"
    predictions: "pd.DataFrame"
    result: dict[str, Any]
    pooling_sources: dict[str, bytes]


def find(folder: Path) -> dict[str, Any] | None:
    """A cell's result, if all of it is there."""
    whole = all((folder / name).is_file() for name in _FILES)
    try:
        return read_json(folder / "result.json") if whole else None
    except ValueError:  # cut off
        return None


def history(folder: Path) -> dict[str, list[float | None]]:
    """A stored cell's scores per epoch, to the precision of a plot."""
    with (folder / "history.tsv").open() as file:
        columns = zip(*csv.reader(file, delimiter="\t"), strict=True)
        return {
            name: [round(float(v), 5) if v and v != "inf" else None for v in values]
            for name, *values in columns
            if name not in {"seconds", "protocol"}
        }


def settings(folder: Path) -> dict[str, Any]:
    if find(folder) is None:
        raise InputError(f"the model in {folder} is gone. Add `--forcerun train` to your command.")
    return read_json(folder / "settings.json")


def first_layer(folder: Path) -> tuple["np.ndarray", "np.ndarray"]:
    """The kernel and bias of a stored model's convolution, read without Keras."""
    import h5py

    with (
        zipfile.ZipFile(folder / MODEL) as model,
        h5py.File(model.open("model.weights.h5")) as file,
    ):
        return file["layers/conv1d/vars/0"][:], file["layers/conv1d/vars/1"][:]


def save(folder: Path, cell: Cell, data: "Dataset", trained: Trained) -> dict[str, Any]:
    """Store a cell whole or not at all. Of two jobs with one cell, both get the first's result."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder.parent) as scratch:
        draft = Path(scratch, "cell")
        draft.mkdir()
        trained.model.save(draft / MODEL)
        facts = {
            "store_format": FORMAT,
            "classes": data.classes,
            "length": data.length,
            "align_to": data.align_to,
        } | ({"variants": data.variants} if data.variants else {})
        write_json(draft / "settings.json", facts | cell.model_dump(mode="json"))
        if cell.plugin:  # the model needs this version of it, and the user's file may change
            for name, source in trained.pooling_sources.items():
                (draft / name).write_bytes(source)
        write_table(draft / "history.tsv", trained.history)
        write_table(draft / "predictions.tsv", trained.predictions)
        write_json(draft / "result.json", trained.result)
        if folder.exists() and find(folder) is None:
            shutil.rmtree(folder, ignore_errors=True)
        try:
            draft.rename(folder)
        except OSError:
            if find(folder) is None:
                raise
    return read_json(folder / "result.json")
