"""The stacked dense path, as a GPU runs it, against the look-up path: on both backends."""

import os
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from helpers import make_bundle, small_dataset

from poolbench.training import backend, dense
from poolbench.training.cell import CellTrainer

TRAINING = {"epochs": 12, "patience": 1, "learning_rate": 0.03, "fresh_shuffles": True}


@pytest.mark.parametrize("pooling, wait", [("expectation", 1e9), ("max", 0)])
def test_a_stack_of_whole_epochs_trains_as_the_look_up_does(pooling, wait, monkeypatch):
    monkeypatch.setattr(dense, "COMPILING_SECONDS", wait)  # the stack never or always narrows
    data, cells = small_dataset(200), make_bundle(pooling, seeds=[1, 2, 3], training=TRAINING).cells
    stacked, in_turn = CellTrainer(data, "a card")(cells), CellTrainer(data, "cpu")
    assert len({one.result["epochs"] for one in stacked}) > 1
    for cell, together in zip(cells, stacked, strict=True):
        (alone,) = in_turn([cell])
        np.testing.assert_allclose(together.history["loss"], alone.history["loss"], atol=1e-3)
        np.testing.assert_allclose(together.predictions["p_1"], alone.predictions["p_1"], atol=5e-3)


def test_a_stack_that_is_too_large_is_halved(monkeypatch):
    def train(self, cells):
        if len(cells) > room:
            raise RuntimeError("full")
        return [(cell.seed, len(cells)) for cell in cells]

    monkeypatch.setattr(CellTrainer, "_train", train)
    monkeypatch.setattr(backend, "is_out_of_memory", lambda error: "full" in str(error))
    trainer, cells = CellTrainer(small_dataset(), "a card"), make_bundle(seeds=[*range(5)]).cells
    room = 2
    assert trainer(cells) == [(0, 2), (1, 2), (2, 1), (3, 2), (4, 2)]
    room = 0
    with pytest.raises(MemoryError):
        trainer(cells)


@pytest.mark.skipif(not find_spec("jax"), reason="JAX is not installed")
def test_the_same_holds_on_jax_without_tensorflow(tmp_path):
    (tmp_path / "tensorflow.py").write_text("raise ImportError")
    env = os.environ | {"PYTHONPATH": str(tmp_path), "POOLBENCH_TEST_BACKEND": "jax"}
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", __file__, "-k", "look_up"]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert "2 passed" in done.stdout, done.stdout


def test_jobs_on_one_machine_take_different_cards(tmp_path):
    script = (
        "from poolbench.training.cards import *; print(claim(visible_cards()), flush=1); input()"
    )
    env = os.environ | {"CUDA_VISIBLE_DEVICES": "2,5", "TMPDIR": str(tmp_path)}
    jobs = []

    def start():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        jobs.append(subprocess.Popen([sys.executable, "-c", script], env=env, **pipes))
        return jobs[-1].stdout.readline().strip()

    try:
        assert [start(), start(), start()] == ["2", "5", "2"]
        jobs[1].kill()
        jobs[1].wait()
        assert start() == "5"
    finally:
        for job in jobs:
            job.communicate("\n")


def test_a_job_keeps_to_its_threads_and_takes_a_cards_memory_as_it_needs_it():
    script = """
import os, sys
from poolbench.training.runtime import configure
configure(threads=int(sys.argv[1]))
import keras
keras.ops.ones((9, 9)) @ keras.ops.ones((9, 9))
print(len(os.listdir("/proc/self/task")))
print(os.environ["TF_FORCE_GPU_ALLOW_GROWTH"], os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"])
"""
    env = {key: value for key, value in os.environ.items() if not key.startswith(("TF_", "XLA_"))}
    (few, *memory), (many, *_) = (
        subprocess.check_output([sys.executable, "-c", script, n], env=env, text=True).split()
        for n in "16"
    )
    assert (int(many) - int(few), memory) == (5, ["true", "false"])
