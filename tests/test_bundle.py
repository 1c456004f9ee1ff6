"""Training jobs and the model store."""

import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tensorflow as tf
from helpers import make_bundle, small_dataset

import poolbench
from poolbench import store
from poolbench.data.dataset import TEST, Dataset
from poolbench.errors import InputError
from poolbench.pooling.expectation import ExpectationPooling
from poolbench.training import scan
from poolbench.training.bundle import run_bundle
from poolbench.training.cell import CellTrainer

SHORT = {"epochs": 3}


def runs_of(bundle, data, root):
    return [run for run, _ in run_bundle(bundle, data, root, threads=1)]


def weights_of(run):
    return poolbench.load_model(run["model_path"]).get_weights()


@pytest.mark.parametrize("pooling", ["max", "average", "expectation"])
def test_a_cell_trains_the_same_alone_and_in_a_bundle(tmp_path, pooling):
    data = small_dataset()
    whole = make_bundle(pooling, kernels=[4, 8], seeds=[1, 2], training=SHORT)
    single = make_bundle(pooling, kernels=8, seeds=[2], training=SHORT)
    in_bundle, alone = (
        runs_of(whole, data, tmp_path / "a")[-1],
        runs_of(single, data, tmp_path / "b")[0],
    )
    assert alone["test"] == in_bundle["test"]
    assert all(map(np.array_equal, weights_of(alone), weights_of(in_bundle)))


def test_test_labels_do_not_reach_training(tmp_path):
    data, bundle = small_dataset(), make_bundle(training=SHORT)
    flipped = replace(data, labels=np.where(data.splits == TEST, 1 - data.labels, data.labels))
    (run,), (other,) = runs_of(bundle, data, tmp_path), runs_of(bundle, flipped, tmp_path)
    assert run["model_path"] != other["model_path"]
    assert all(map(np.array_equal, weights_of(run), weights_of(other)))
    assert other["test"]["auc"] == pytest.approx(1 - run["test"]["auc"])


def test_a_stuck_expectation_run_is_at_chance(tmp_path):
    """At this rate a plain ReLU dies, as it does on the paper's sets at the paper's rate."""
    data = small_dataset(1000, 100)
    stuck = make_bundle(
        "expectation", activation="relu", training={"learning_rate": 1, "patience": 3}
    )
    (run,) = runs_of(stuck, data, tmp_path)
    assert run["status"] == "at_chance"
    assert run["test"]["auc"] == pytest.approx(0.5, abs=0.1)
    (run,) = runs_of(make_bundle("expectation", kernel_length=16), data, tmp_path)
    assert run["status"] == "ok"
    assert run["test"]["auc"] > 0.8


def test_a_run_with_no_finite_epoch_is_diverged_and_guesses(tmp_path):
    data, bundle = (
        small_dataset(),
        make_bundle(activation="exponential", training={"learning_rate": 1e3}),
    )
    (run,) = runs_of(bundle, data, tmp_path)
    assert (run["status"], run["epochs"], run["best_epoch"]) == ("diverged", 1, 0)
    assert run["test"]["auc"] == 0.5
    assert run["test"]["loss"] == pytest.approx(np.log(2))
    assert np.all(poolbench.load_model(run["model_path"])(data.sequences.one_hot()) == 0.5)


def test_a_cell_that_raises_fails_alone_and_is_not_stored(tmp_path, monkeypatch):
    pool = ExpectationPooling.pool
    monkeypatch.setattr(
        ExpectationPooling,
        "pool",
        lambda self, x, mask: pool(self, x, mask) if x.shape[2] > 4 else 1 / 0,
    )
    bundle = make_bundle("expectation", kernels=[4, 8], training=SHORT)
    failed, trained = runs_of(bundle, small_dataset(), tmp_path)
    assert failed["status"] == "failed"
    assert "ZeroDivisionError" in failed["error"]
    assert "test" not in failed
    assert list(tmp_path.glob("*/*")) == [Path(trained["model_path"]).parent]


def test_one_seeds_error_spares_the_rest_of_its_stack(tmp_path, monkeypatch):
    start = CellTrainer._start
    monkeypatch.setattr(
        CellTrainer, "_start", lambda self, c: start(self, c) if c.seed != 2 else 1 / 0
    )
    runs = runs_of(make_bundle(seeds=[1, 2, 3], training=SHORT), small_dataset(), tmp_path)
    assert [run["status"] == "failed" for run in runs] == [False, True, False]


def test_an_interrupted_bundle_keeps_its_finished_cells(tmp_path, monkeypatch):
    data, bundle = small_dataset(), make_bundle(seeds=[1, 2, 3], training=SHORT)
    write_json = store.write_json

    def disk_fills_at_seed_2(path, value):
        if value.get("seed") == 2:
            raise OSError("No space left on device")
        write_json(path, value)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(store, "write_json", disk_fills_at_seed_2)
        runs_of(bundle, data, tmp_path)
    (kept,) = tmp_path.glob("*/*")
    assert [reused for _, reused in run_bundle(bundle, data, tmp_path, 1)] == [True, False, False]

    for damage in (kept / store.MODEL).unlink, lambda: (kept / "result.json").write_text(""):
        damage()
        assert [reused for _, reused in run_bundle(bundle, data, tmp_path, 1)] == [
            False,
            True,
            True,
        ]


def test_running_out_of_memory_fails_the_job_and_not_the_cell(tmp_path, monkeypatch):
    monkeypatch.setattr(scan, "window_max_gradient", lambda *_: np.empty(2**60, np.uint8))
    with pytest.raises(MemoryError):
        runs_of(make_bundle(), small_dataset(), tmp_path)


def test_so_does_running_out_while_a_model_is_built(tmp_path, monkeypatch):
    def build(*_):
        raise tf.errors.ResourceExhaustedError(None, None, "full")

    monkeypatch.setattr("poolbench.training.cell.build", build)
    with pytest.raises(MemoryError):
        runs_of(make_bundle(), small_dataset(), tmp_path)


def test_the_first_of_two_jobs_with_one_cell_wins(tmp_path):
    data, (cell,) = small_dataset(), make_bundle(training=SHORT).cells
    (trained,) = CellTrainer(data, "cpu")([cell])
    later = trained._replace(result=trained.result | {"train_seconds": -1})
    assert store.save(tmp_path / "cell", cell, data, trained) == trained.result
    assert store.save(tmp_path / "cell", cell, data, later) == trained.result
    assert [path.name for path in tmp_path.iterdir()] == ["cell"]
    assert pd.read_csv(tmp_path / "cell/history.tsv", sep="\t")["epoch"].tolist() == [1, 2, 3]


def test_nothing_is_unpickled_and_a_later_format_is_not_taken_for_damage(tmp_path, monkeypatch):
    (run,) = runs_of(make_bundle(training=SHORT), small_dataset(), tmp_path)
    for name in "load", "loads", "Unpickler":
        monkeypatch.setattr(pickle, name, None)
    small_dataset().save(tmp_path / "data.npz")
    assert Dataset.load(tmp_path / "data.npz").fingerprint() in run["model_path"]
    assert weights_of(run)
    np.savez(tmp_path / "bad.npz", calls=np.array([{}]))
    with pytest.raises(ValueError, match="allow_pickle=False"):
        Dataset.load(tmp_path / "bad.npz")

    manifest = Path(run["model_path"]).with_name(store.MANIFEST)
    manifest.write_text(manifest.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(InputError, match="later poolbench"):
        store.find(manifest.parent)
