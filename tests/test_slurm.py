"""A small study through profiles/slurm on a real one-node Slurm, whose GPU is a stand-in."""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from helpers import Project

SLURM = Path(__file__).with_name("one-node-slurm.sh")
CONFIG = {
    "datasets": {"a": {"format": "simulated", "motifs": "long", "length": 40, "records": 200}},
    "experiments": [
        {"name": "study", "datasets": "a", "pooling": "max", "kernels": 8, "motifs": False}
    ],
    "figures": {"formats": "png", "dpi": 50, "plots": "box"},
    "bundle_size": 3,
}
QUICKLY = ["--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "1"]


@pytest.fixture
def cluster():
    if not shutil.which("slurmctld") or os.geteuid():
        pytest.skip("this needs Slurm, and root to start it")
    state = subprocess.check_output([SLURM, "start"], text=True).strip()
    yield [SLURM, "run", state]
    subprocess.run([SLURM, "stop", state], check=True)


def test_only_training_asks_for_a_gpu_and_a_killed_job_is_retried_with_more(cluster, tmp_path):
    def slurm(*command):
        return subprocess.check_output([*cluster, *command], text=True)

    project = Project(tmp_path, CONFIG)
    project.launcher = cluster
    options = ["--profile", "profiles/slurm", "--slurm-status-command", "squeue", *QUICKLY]
    options += ["--latency-wait", "2", "--config", "device=cpu"]
    with project.start(*options, program=["snakemake"]) as process:
        while not list(tmp_path.glob("logs/train/*/*/*.log")) and process.poll() is None:
            time.sleep(0.2)
        for job in slurm("squeue", "--noheader", "--format", "%i").split():
            slurm("scancel", "--signal", "KILL", "--full", job)
        output = process.stdout.read()
    assert process.returncode == 0, output
    assert list(project.runs()["device"]) == ["cpu"] * 3
    assert project.written("report.html")

    jobs = slurm("scontrol", "--oneliner", "show", "jobs").splitlines()
    training = [job for job in jobs if "Comment=rule_train" in job]
    assert training == [job for job in jobs if "gpu" in re.findall(r"TresPerJob=\S*?(gpu)", job)]
    assert len(jobs) > len(training) == 2
    for limit in r"TimeLimit=00:(\d+)", r"[ ,]mem=(\d+)M":
        first, second = (int(re.search(limit, job)[1]) for job in training)
        assert second == 2 * first
