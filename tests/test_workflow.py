"""The workflow as users run it, through the real Snakemake."""

import json
import os
import re
import subprocess
import sys
import zipfile
from itertools import product

import numpy as np
import pandas as pd
import pytest
from helpers import REPOSITORY, plain_one_hot
from sklearn import metrics
from small_study import DATASETS, new_project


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


def test_predict_gives_the_tables_metrics(project):
    run = project.runs().iloc[0]
    project.command("predict", run["model_path"], "my data/test.data", "-o", "scores.tsv")
    scores = pd.read_csv(project.folder / "scores.tsv", sep="\t")
    y = ~scores["id"].str.endswith("_shuf")
    assert metrics.roc_auc_score(y, scores["p_1"]) == pytest.approx(run["auc"])
    assert metrics.log_loss(y, scores["p_1"]) == pytest.approx(run["loss"], abs=1e-6)
    assert metrics.f1_score(y, scores["prediction"]) == pytest.approx(run["f1"])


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
