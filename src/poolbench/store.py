"""Finished models, kept outside Snakemake's outputs so that no rerun or crash deletes them.

A cell's folder is `<store>/<fingerprint of the data>/<key of the cell>`.
"""

import csv
import hashlib
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from poolbench.config.cells import Cell
from poolbench.errors import InputError
from poolbench.files import read_json, write_json, write_table
from poolbench.layout import RESULTS

if TYPE_CHECKING:
    import keras
    import numpy as np
    import pandas as pd

    from poolbench.data.dataset import Dataset

ROOT = RESULTS / "models"
FORMAT = 1
MODEL, MANIFEST = "model.keras", "manifest.json"
_FILES = (MODEL, "settings.json", "history.tsv", "predictions.tsv", "result.json")


class Trained(NamedTuple):
    model: "keras.Model"
    history: "pd.DataFrame"
    predictions: "pd.DataFrame"
    result: dict[str, Any]
    pooling_sources: dict[str, bytes]


def damage(folder: Path) -> str | None:
    """What is wrong with a cell's folder, if anything."""
    try:
        manifest = read_json(folder / MANIFEST)
        version, sums = manifest["format"], dict(manifest["sha256"])
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return f"{MANIFEST} is missing or damaged"
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"{folder} was stored by a later poolbench. Upgrade to read it.")
    for name in dict.fromkeys([*_FILES, *sums]):
        if not (folder / name).is_file():
            return f"{name} is missing"
        if sums.get(name) != _checksum(folder / name):
            return f"{name} is damaged"
    return None


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def find(folder: Path) -> dict[str, Any] | None:
    """A cell's result, if all of it is there as it was written."""
    return None if damage(folder) else read_json(folder / "result.json")


def intact(folder: Path) -> Path:
    if problem := damage(folder):
        raise InputError(f"in {folder}, {problem}. Run `poolbench verify`, and then Snakemake.")
    return folder


def run_of(label: str, cell: Cell, folder: Path, result: dict[str, Any]) -> dict[str, Any]:
    """All that the tables need of a cell."""
    run = cell.model_dump(include={"model", "options", "kernels", "seed"})
    run |= {"pooling": label, "learning_rate": cell.training.learning_rate} | result
    if run["status"] == "failed":
        return run
    return run | {"model_path": str(folder / MODEL), "history": _history(folder)}


def _history(folder: Path) -> dict[str, list[float | None]]:
    """A stored cell's scores per epoch, to the precision of a plot."""
    with (folder / "history.tsv").open() as file:
        columns = zip(*csv.reader(file, delimiter="\t"), strict=True)
        return {
            name: [round(float(v), 5) if v and v != "inf" else None for v in values]
            for name, *values in columns
            if name not in {"seconds", "protocol"}
        }


def settings(folder: Path) -> dict[str, Any]:
    return read_json(intact(folder) / "settings.json")


def predictions(folder: Path) -> "np.ndarray":
    """The test records' probabilities, as (records, outputs)."""
    import pandas as pd

    path = intact(folder) / "predictions.tsv"
    return pd.read_csv(path, sep="\t", usecols=lambda name: name.startswith("p_")).to_numpy("f4")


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
            "classes": data.classes,
            "length": data.length,
            "align_to": data.align_to,
            "framed": data.framed,
        } | ({"variants": data.variants} if data.variants else {})
        write_json(draft / "settings.json", facts | cell.model_dump(mode="json"))
        if cell.plugin:  # the model needs this version of it, and the user's file may change
            for name, source in trained.pooling_sources.items():
                (draft / name).write_bytes(source)
        write_table(draft / "history.tsv", trained.history)
        write_table(draft / "predictions.tsv", trained.predictions)
        write_json(draft / "result.json", trained.result)
        sums = {path.name: _checksum(path) for path in sorted(draft.iterdir()) if path.is_file()}
        write_json(draft / MANIFEST, {"format": FORMAT, "sha256": sums})
        if folder.exists() and find(folder) is None:
            with suppress(FileNotFoundError):  # in one step, as another job may do the same
                folder.rename(Path(scratch, "damaged"))
        try:
            draft.rename(folder)
        except OSError:
            if find(folder) is None:
                raise
    return read_json(folder / "result.json")
