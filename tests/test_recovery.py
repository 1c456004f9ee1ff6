"""Damaged stores, killed runs and pruning, through the real commands."""

import json
import os
import re
import shutil
import signal
import time

import pandas as pd
from small_study import new_project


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
