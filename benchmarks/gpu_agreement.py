"""Train every pooling method on a GPU and on the CPU, and compare their test scores.

Each argument is a model and a data set that the workflow has prepared, as in
motif_cnn=results/datasets/sim_gata1/encoded.npz. Needs neither Snakemake nor the other backend.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np

from poolbench.config.bundles import bundles
from poolbench.config.settings import Experiment
from poolbench.data.dataset import Dataset
from poolbench.pooling.registry import methods
from poolbench.training.bundle import run_bundle

SETTINGS = {
    "motif_cnn": {"kernels": 16, "kernel_length": 15},
    "barcode_cnn": {"kernels": 16},
    "als_net": {"training": {"epochs": 15}},
}


def aucs(given, method, device, backend):
    model, path = given.split("=", 1)
    experiment = Experiment(name="a", datasets="a", model=model, pooling=method, **SETTINGS[model])
    (bundle,) = bundles(experiment, backend, size=100).values()
    with tempfile.TemporaryDirectory() as scratch:
        runs = list(run_bundle(bundle, Dataset.load(path), Path(scratch), 1, device))
    return np.array([run.get("test", {}).get("auc", np.nan) for run, _ in runs])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", metavar="MODEL=DATA")
    parser.add_argument("--backend", default="jax")
    parser.add_argument("--pooling", nargs="+", default=list(methods()))
    parser.add_argument("--jobs", type=int, default=4, help="for each device")
    arguments = parser.parse_args()
    tasks = list(product(arguments.models, arguments.pooling))
    with ProcessPoolExecutor(arguments.jobs) as cpu, ProcessPoolExecutor(arguments.jobs) as gpu:
        pools = {"cpu": cpu, "gpu": gpu}.items()
        jobs = [[p.submit(aucs, *task, d, arguments.backend) for d, p in pools] for task in tasks]
        print("| Model | Pooling | CPU | GPU | Difference | SD over seeds |\n" + "|---" * 6 + "|")
        for (given, method), pair in zip(tasks, jobs, strict=True):
            scores = np.array([job.result() for job in pair])
            means, spread = scores.mean(axis=1), scores.var(axis=1, ddof=1).mean() ** 0.5
            numbers = " | ".join(f"{n:.4f}" for n in [*means, means[1] - means[0], spread])
            print(f"| {given.split('=')[0]} | {method} | {numbers} |", flush=True)


if __name__ == "__main__":
    main()
