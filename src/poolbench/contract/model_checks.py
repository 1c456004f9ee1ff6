"""Checks of a layer inside models. Each raises `Broken` if the method fails it."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import keras
import numpy as np

from poolbench.analysis.metrics import probabilities
from poolbench.config.cells import cells
from poolbench.config.settings import Experiment
from poolbench.contract.subject import LENGTHS, Broken, Subject, close, require
from poolbench.data.sequences import Sequences
from poolbench.models import build
from poolbench.training.step import parameters_of, set_parameters, stack
from poolbench.training.trainer import engine_for, fit, predict

_LOAD_AND_RUN = """
import sys, pathlib, numpy, poolbench
for path in pathlib.Path(sys.argv[1]).glob("*.keras"):
    try:
        model = poolbench.load_model(path, sys.argv[2:])
        numpy.save(path.with_suffix(".out.npy"), model(numpy.load(path.with_suffix(".in.npy"))))
    except Exception as error:
        path.with_suffix(".error").write_text(str(error).strip().splitlines()[-1])
"""


def trains(subject: Subject, **window: int | None) -> None:
    """In each model for DNA, compiled as the workflow compiles it."""
    rng, rows = np.random.default_rng(0), np.arange(8)
    sequences = Sequences.join([rng.integers(4, size=32 - r, dtype="u1").tobytes() for r in rows])
    entry = {"name": subject.method.name} | subject.changed | window
    for name in "motif_cnn", "barcode_cnn":
        settings: dict = {"name": "check", "datasets": "check", "pooling": entry, "model": name}
        settings |= {"kernels": subject.channels, "kernel_length": 3, "training": {"epochs": 2}}
        experiment = Experiment.model_validate(settings, context={entry["name"]: subject.method})
        cell = next(cells(experiment))[1]
        model = build(cell, classes=3, length=sequences.longest)
        engine, start = engine_for(model, sequences), parameters_of(model)
        before = model.get_layer("scan").kernel.numpy()
        (done,) = fit(engine, [start], rows % 3, rows, rows, cell.training)
        require(not done.diverged, f"{name} diverges.")
        set_parameters(model, done.best)
        moved = not np.array_equal(model.get_layer("scan").kernel.numpy(), before)
        require(moved, f"no gradient reaches the kernels of {name}.")
        require(
            close(
                probabilities(predict(engine, stack([done.best]), rows)[0]),
                model(sequences.one_hot()),
            ),
            f"{name} predicts otherwise once it is saved. Override `pool`, not `call`, and draw "
            "at random only in `pool_in_training`.",
        )


def reload_elsewhere(subjects: Sequence[Subject]) -> list[Broken | None]:
    """Save each in a user's own model and load it in a new process, which all of them share."""
    problems: dict[int, Broken | None] = {}
    with tempfile.TemporaryDirectory() as scratch:
        expected = {}
        for number, subject in enumerate(subjects):
            try:
                expected[number] = _save(subject, Path(scratch, str(number)))
            except Exception as error:
                problems[number] = Broken(f"it cannot be saved: {error}")
        plugins = [str(subjects[n].method.plugin) for n in expected if subjects[n].method.plugin]
        subprocess.run(
            [sys.executable, "-c", _LOAD_AND_RUN, scratch, *plugins], capture_output=True
        )
        for number, wanted in expected.items():
            found, failure = Path(scratch, f"{number}.out.npy"), Path(scratch, f"{number}.error")
            if not found.exists():
                why = failure.read_text() if failure.exists() else "the process ended."
                problems[number] = Broken(f"it cannot be loaded: {why}")
            elif not close(np.load(found), wanted):
                problems[number] = Broken("it gives another result once loaded.")
    return [problems.get(number) for number in range(len(subjects))]


def _save(subject: Subject, stem: Path) -> np.ndarray:
    x = subject.inputs()
    x[np.arange(x.shape[1]) >= LENGTHS[:, None]] = 0
    inputs = keras.Input((None, subject.channels))
    masked = keras.layers.Masking()(inputs)
    windows = keras.ops.sum(subject.layer(window=2)(masked), axis=1)
    model = keras.Model(inputs, keras.ops.concatenate([subject.layer()(masked), windows], axis=1))
    model.save(stem.with_suffix(".keras"))
    np.save(stem.with_suffix(".in.npy"), x)
    return np.asarray(model(x))
