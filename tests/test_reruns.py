"""What runs again after a change, through the real Snakemake."""

import os
import shutil
from itertools import product

import pandas as pd
from helpers import TABLES_ONLY, zeng_text
from small_study import DATASETS


def test_a_second_run_does_nothing(project, experiment, no_tensorflow):
    before = project.written()
    assert "Nothing to be done" in project.run(env=no_tensorflow)
    experiment["pooling"] = {"name": "Expectation", "q": 10, "m": 1}  # the same, spelt out
    experiment["seeds"] = [2, 1]
    assert "Nothing to be done" in project.run(env=no_tensorflow)
    assert project.written() == before


def test_editing_figures_redraws_and_trains_nothing(project, no_tensorflow):
    before = project.written()
    project.config["figures"]["dpi"] = 80
    project.run(env=no_tensorflow)
    changed = {path for path, when in project.written().items() if before[path] != when}
    drawn = project.written("study/figures/*") | project.written("study/tables/*")
    assert changed == {*drawn, "results/report.html"}

    style = {"formats": "svg", "plots": "box", "metric": "mcc", "width": 3}
    project.config["figures"] |= style | {
        "labels": {"expectation": "Soft"},
        "palette": {"expectation": "#123456"},
    }
    project.run(env=no_tensorflow)
    assert list(project.written("study/figures/*")) == ["results/study/figures/box.svg"]
    svg = (project.folder / "results/study/figures/box.svg").read_text()
    assert all(text in svg for text in [">Soft<", "#123456", "Test MCC", 'width="216pt"'])


def test_adding_a_seed_method_or_data_set_trains_only_new_cells(project, experiment):
    experiment["seeds"].append(3)
    experiment["pooling"].insert(0, "max")
    experiment["datasets"].append("spare")
    project.config["bundle_size"] = 6
    wanted = set(product([*DATASETS, "spare"], ["max", "expectation"], [1, 2, 3]))
    old = set(product(DATASETS, ["expectation"], [1, 2]))
    assert project.run_and_list_trained() == wanted - old
    assert len(project.runs()) == 18


def test_a_new_learning_rate_retrains_just_its_experiment(project, experiment, no_tensorflow):
    project.config["experiments"].append(experiment | {"name": "other"})
    assert project.run_and_list_trained(env=no_tensorflow) == set()
    original, other = project.runs(), project.written("other/**/*")

    experiment["training"] = {"epochs": 4, "learning_rate": "3e-3"}
    assert project.run_and_list_trained() == set(product(DATASETS, ["expectation"], [1, 2]))
    assert (project.runs()["loss"] != original["loss"]).all()
    assert project.written("other/**/*") == other

    experiment["training"] = {"epochs": 4}
    assert project.run_and_list_trained(env=no_tensorflow) == set()
    pd.testing.assert_frame_equal(project.runs(), original)


def test_new_data_retrains_just_its_own_cells(project, no_tensorflow):
    path = project.folder / "my data/train.data"
    path.write_text(path.read_text().lower(), newline="\r\n")
    assert project.run_and_list_trained(env=no_tensorflow) == set()

    path.write_text(zeng_text(seed=3, count=400))
    os.utime(path, (0, 0))  # as when an older copy is moved into place
    assert project.run_and_list_trained() == set(product(["ap1 (HeLa)"], ["expectation"], [1, 2]))

    project.config["datasets"]["007"]["split"] = {"seed": 1}
    assert project.run_and_list_trained() == set(product(["007"], ["expectation"], [1, 2]))


def test_cells_that_leave_the_config_leave_the_tables(project, experiment, no_tensorflow):
    def listed(name, *columns):
        table = pd.read_csv(project.folder / "results/study" / name, sep="\t", dtype=str)
        return table[list(columns)].to_numpy().tolist()

    experiment["pooling"].append({"name": "expectation", "label": "again"})
    project.run(*TABLES_ONLY, env=no_tensorflow)
    assert len(project.runs()) == 8
    experiment["pooling"].pop(0)
    project.run(*TABLES_ONLY, env=no_tensorflow)
    assert listed("summary.tsv", "dataset", "pooling") == [[name, "again"] for name in DATASETS]
    experiment.update(datasets=["007"], seeds=[2])
    project.run(env=no_tensorflow)
    assert listed("runs.tsv", "dataset", "pooling", "seed") == [["007", "again", "2"]]
    assert listed("summary.tsv", "dataset", "runs") == [["007", "1"]]


def test_tables_follow_the_config_when_snakemakes_records_are_lost(
    project, experiment, no_tensorflow
):
    shutil.rmtree(project.folder / ".snakemake")
    experiment["seeds"] = [2]
    project.run("results/study/runs.tsv", env=no_tensorflow)
    assert list(project.runs()["seed"]) == [2, 2]


def test_a_new_bundle_size_trains_nothing(project, no_tensorflow):
    before = project.runs()
    project.config["bundle_size"] = 1
    assert project.run_and_list_trained(env=no_tensorflow) == set()
    pd.testing.assert_frame_equal(project.runs(), before)
