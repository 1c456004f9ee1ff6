"""A small project that has run once, and copies of it for tests to change."""

import copy
import fcntl
import os
import shutil

import pytest
from helpers import Project, zeng_text

CONFIG = {
    "datasets": {
        "ap1 (HeLa)": {
            "format": "zeng",
            "train": "my data/train.data",
            "test": "my data/test.data",
        },
        "007": {"format": "simulated", "motifs": "long", "length": 40, "records": 300},
        "spare": {"format": "simulated", "motifs": "short", "length": 40, "records": 300},
        "unused": {"format": "deepbind", "train": "not there", "test": "not there"},
    },
    "experiments": [
        {
            "name": "study",
            "datasets": ["ap1 (HeLa)", "007"],
            "pooling": ["expectation"],
            "kernels": [8],
            "kernel_length": 8,
            "seeds": [1, 2],
            "training": {"epochs": 4},
            "motifs": False,
        }
    ],
    "figures": {"formats": ["png"], "dpi": 60, "plots": ["violin", "box"]},
    "bundle_size": 2,
}
DATASETS = CONFIG["experiments"][0]["datasets"]


def new_project(folder):
    (folder / "my data").mkdir()
    (folder / "my data/train.data").write_text(zeng_text(seed=1, count=400))
    (folder / "my data/test.data").write_text(zeng_text(seed=2, count=100))
    return Project(folder, copy.deepcopy(CONFIG))


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    """The project and what its run printed. Pytest's workers share them."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "first"
    with folder.with_suffix(".log").open("a+") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        if not folder.exists():
            folder.mkdir()
            log.write(new_project(folder).run())
        log.seek(0)
        return Project(folder, None), log.read()


@pytest.fixture
def project(first_run, tmp_path):
    """A finished project of the test's own."""
    project = Project(tmp_path, copy.deepcopy(CONFIG))
    shutil.copytree(first_run[0].folder, tmp_path, dirs_exist_ok=True)
    return project


@pytest.fixture
def experiment(project):
    return project.config["experiments"][0]


@pytest.fixture
def no_tensorflow(tmp_path_factory):
    """An environment in which importing TensorFlow or Keras fails."""
    folder = tmp_path_factory.mktemp("blocked")
    for name in "tensorflow", "keras":
        (folder / f"{name}.py").write_text("raise SystemExit('imported')")
    return {"PYTHONPATH": str(folder)}
