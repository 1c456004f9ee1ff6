"""The workflow as users run it, through the real Snakemake."""

import copy
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from itertools import product

import numpy as np
import pandas as pd
import pytest
from helpers import REPOSITORY, Project, plain_one_hot, zeng_text
from sklearn import metrics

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
    project = new_project(tmp_path_factory.mktemp("first"))
    return project, project.run()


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


def test_a_run_writes_what_the_docs_promise(first_run):
    project, _ = first_run
    runs = project.runs()
    promised = (
        "dataset model pooling kernels seed status parameters epochs train_seconds model_path "
        "auc auc_pr accuracy precision recall specificity f1 mcc loss validation_score device"
    )
    assert set(promised.split()) <= set(runs)
    assert list(zip(runs["dataset"], runs["seed"], strict=True)) == list(product(DATASETS, [1, 2]))
    assert not runs.drop(columns="auc_ceiling").isna().any(axis=None)
    assert set(runs["parameters"]) == {8 * (4 * 8 + 1) + 8 + 1}
    assert {
        "results/study/summary.tsv",
        "results/study/figures/violin.png",
        "results/study/figures/box.png",
        "results/datasets/007/splits.tsv",
        "results/datasets/007/audit.json",
    } <= project.written().keys()
    assert not project.written("datasets/spare/*")


def test_the_terminal_shows_progress_and_results_but_no_noise(first_run):
    _, output = first_run
    assert "0/4 models done" in output
    assert "4/4 models done" in output
    assert re.search(r"ap1 \(HeLa\) +8 +[01]\.\d{3}", output)
    assert "results/study/" in output
    assert not re.search("cuda|absl|tensorflow|oneDNN|jobid", output, re.IGNORECASE)


def test_a_saved_model_gives_the_tables_metrics_in_a_new_process(first_run, tmp_path):
    project, _ = first_run
    run = project.runs().iloc[0]
    test = pd.read_csv(project.folder / "my data/test.data", sep=" ", names=["id", "dna", "label"])
    np.save(tmp_path / "x.npy", plain_one_hot(test["dna"], 30))
    script = (
        "import sys, numpy, poolbench; model = poolbench.load_model(sys.argv[1]); "
        "numpy.save('p.npy', model.predict(numpy.load('x.npy')))"
    )
    model_path = project.folder / run["model_path"]
    subprocess.run([sys.executable, "-c", script, model_path], cwd=tmp_path, check=True)
    y, p = test["label"], np.load(tmp_path / "p.npy")[:, 0]
    expected = {
        "auc": metrics.roc_auc_score(y, p),
        "auc_pr": metrics.average_precision_score(y, p),
        "accuracy": metrics.accuracy_score(y, p > 0.5),
        "precision": metrics.precision_score(y, p > 0.5),
        "recall": metrics.recall_score(y, p > 0.5),
        "specificity": metrics.recall_score(y, p > 0.5, pos_label=0),
        "f1": metrics.f1_score(y, p > 0.5),
        "mcc": metrics.matthews_corrcoef(y, p > 0.5),
        "loss": metrics.log_loss(y, p),
    }
    assert run[list(expected)].to_dict() == pytest.approx(expected, abs=1e-5)
    stored = pd.read_csv(model_path.with_name("predictions.tsv"), sep="\t")
    assert list(">" + stored["id"]) == list(test["id"])
    np.testing.assert_allclose(stored["p_1"], p, atol=1e-5)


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
    project.run(env=no_tensorflow)
    assert len(project.runs()) == 8
    experiment["pooling"].pop(0)
    project.run(env=no_tensorflow)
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


def test_a_misspelt_config_gives_one_message_before_any_job(tmp_path):
    project = new_project(tmp_path)
    project.config["experiments"][0]["pooling"] = ["max", "expectaton"]
    output = project.run(succeeds=False)
    assert output.count("unknown pooling method 'expectaton'. Did you mean 'expectation'?") == 1
    assert "Traceback" not in output
    assert not (tmp_path / "results").exists()


def test_a_bad_file_is_named_on_the_terminal(tmp_path):
    project = new_project(tmp_path)
    (tmp_path / "my data/test.data").write_text(">a ACGT 1\n>b MKELV 0\n")
    output = project.run(succeeds=False)
    assert "my data/test.data, line 2: 'E' at position 3" in "".join(output.splitlines()[-3:])
    assert "Traceback" not in output
    assert not project.written("models/**/*")


def test_a_record_shorter_than_the_kernel_stops_all_training(tmp_path):
    project = new_project(tmp_path)
    with (tmp_path / "my data/train.data").open("a") as file:
        file.write(">tiny ACGT 1\n")
    output = project.run(succeeds=False)
    assert re.search("my data/train.data, line 401 has 4 bases.*`min_length: 8`", output)
    assert "Traceback" not in output
    assert not project.written("models/**/*")
    project.config["datasets"]["ap1 (HeLa)"]["min_length"] = 8
    project.run("--until", "check")
    assert project.audit("ap1 (HeLa)")["below_min_length"] == 1


def test_predict_gives_the_tables_metrics(first_run):
    project, _ = first_run
    run = project.runs().iloc[0]
    project.command("predict", run["model_path"], "my data/test.data", "-o", "scores.tsv")
    scores = pd.read_csv(project.folder / "scores.tsv", sep="\t")
    y = ~scores["id"].str.endswith("_shuf")
    assert metrics.roc_auc_score(y, scores["p_1"]) == pytest.approx(run["auc"])
    assert metrics.log_loss(y, scores["p_1"]) == pytest.approx(run["loss"], abs=1e-6)
    assert metrics.f1_score(y, scores["prediction"]) == pytest.approx(run["f1"])


def test_a_new_bundle_size_trains_nothing(project, no_tensorflow):
    before = project.runs()
    project.config["bundle_size"] = 1
    assert project.run_and_list_trained(env=no_tensorflow) == set()
    pd.testing.assert_frame_equal(project.runs(), before)


def test_damage_is_found_reported_as_missing_and_retrained(project):
    before = project.runs()
    flipped, deleted = (project.folder / path for path in before["model_path"][:2])
    result = flipped.with_name("result.json")
    result.write_text(result.read_text().replace('"epochs": 4', '"epochs": 5'))
    shutil.rmtree(deleted.parent)
    assert "2 of 4 models are not trained yet" in project.command("report")
    assert list(project.runs("partial/study")["dataset"]) == ["007", "007"]
    assert "unfinished" in (project.folder / "results/partial/report.html").read_text()

    found = project.command("verify", succeeds=False)
    assert "result.json is damaged" in found
    assert f"{deleted.parent.name}: it is missing" in found
    project.run()
    pd.testing.assert_frame_equal(untimed(project.runs()), untimed(before))
    assert "All 4 models are whole" in project.command("verify")


def test_plan_counts_and_prune_removes_only_when_asked(project, experiment):
    before = project.written("models/**/model.keras")
    assert "0 models" in project.command("prune")
    (project.folder / "old.yaml").write_text(json.dumps(project.config))
    experiment["seeds"] = [2, 3, 4]
    assert re.search(r"study +6 +4 ", project.command("plan"))
    assert "2 models" in project.command("prune")
    assert "0 models" in project.command("prune", "--delete", "--configfile", "old.yaml")
    assert project.written("models/**/model.keras") == before
    # Without its audit, nothing says which models are a data set's.
    (project.folder / "results/datasets/007/audit.json").unlink()
    assert "Removed 2 models" in project.command("prune", "--delete")
    assert set(project.written("models/**/model.keras")) == set(
        project.runs().query("seed == 2")["model_path"]
    )


def test_runs_that_are_killed_resume_to_the_same_tables_on_any_cores(first_run, tmp_path):
    project, kept = new_project(tmp_path), {}
    for pattern in "datasets/*/encoded.npz", "models/*/*/model.keras", "study/bundles/*/*.json":
        earlier = project.written(pattern).keys()
        with project.start("--cores", "1") as process:
            while project.written(pattern).keys() <= earlier and process.poll() is None:
                time.sleep(0.02)
            os.killpg(process.pid, signal.SIGKILL)
        assert process.returncode == -signal.SIGKILL
        project.run("--unlock")
        kept = project.written("models/*/[!.]*/model.keras") | kept
    project.run("--cores", "1")
    assert kept and kept.items() <= project.written().items()
    pd.testing.assert_frame_equal(untimed(project.runs()), untimed(first_run[0].runs()))


def untimed(runs):
    return runs.drop(columns="train_seconds")


def test_snakemakes_own_report_has_captions(project):
    project.run("--report", "own.zip")
    with zipfile.ZipFile(project.folder / "own.zip") as archive:
        page = archive.read("own/report.html").decode()
    assert all(text in page for text in ["Boxes span the quartiles", "Verdict", "ranking.tex"])


def test_asking_for_a_gpu_where_none_is_visible_is_an_error(project, experiment):
    experiment.update(seeds=[3], datasets=["007"])
    options = "--profile", "profiles/workstation"
    output = project.run(*options, succeeds=False, env={"CUDA_VISIBLE_DEVICES": "-1"})
    assert "sees no GPU" in output
    assert len(project.written("models/**/model.keras")) == 4


def test_a_users_config_file_replaces_experiments_and_whole_definitions(tmp_path):
    mine = {
        "datasets": {"007": {"format": "simulated", "motifs": "long", "length": 30}},
        "experiments": [{"name": "mine", "datasets": "007", "pooling": "max"}],
    }
    (tmp_path / "mine.json").write_text(json.dumps(mine))
    project = new_project(tmp_path)
    options = ["--snakefile", REPOSITORY / "Snakefile", "--configfile", "mine.json"]
    planned = project.run(*options, "--dry-run")
    assert "results/mine/runs.tsv" in planned
    assert "results/study" not in planned
    project.run(*options, "--until", "prepare")
    assert json.loads((tmp_path / "results/datasets/007/audit.json").read_text())["records"] == 6000


def test_a_wheel_carries_the_workflow_and_the_default_study(tmp_path):
    def python(*arguments, cwd):
        env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, *arguments]
        return subprocess.check_output(
            command, cwd=cwd, env=env, stderr=subprocess.STDOUT, text=True
        )

    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=REPOSITORY)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    python("-c", "from poolbench.cli import main; main(['init', 'new'])", cwd=tmp_path)
    assert "results/demo/figures/violin.png" in python(
        "-m", "snakemake", "-n", cwd=tmp_path / "new"
    )
    located = python("-c", "from poolbench.project import WORKFLOW; print(WORKFLOW)", cwd=tmp_path)
    assert located.startswith(str(tmp_path / "site"))
