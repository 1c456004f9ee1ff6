"""Time the expectation pooling paper's grid on a GPU, beside one plain Keras `fit` per model.

Needs neither Snakemake nor the other backend. Both sides build, compile, train with early
stopping, predict the test set and save. Keras is timed on the grid's first seeds, at the best
`steps_per_execution` of a trial, and the two are compared in models per second.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from poolbench.config.bundles import bundles
from poolbench.config.datasets import TrainAndTestFiles
from poolbench.config.settings import Experiment
from poolbench.data.dataset import TEST, TRAIN, VALIDATION
from poolbench.data.prepare import prepare
from poolbench.training import runtime
from poolbench.training.bundle import run_bundle

GRID = {"pooling": ["max", "expectation"], "kernels": [8, 16, 32, 64, 128]}


def with_poolbench(experiment, data, folder, arguments):
    for bundle in bundles(experiment, arguments.backend, size=10**6).values():
        for run, _ in run_bundle(bundle, data, folder, arguments.threads, arguments.device):
            yield run["epochs"], run["test"]["auc"]


def with_keras(cells, data, folder, steps):
    import keras
    from peers.in_keras import trainer

    train, validation, test = (
        (data.sequences.one_hot(rows), data.labels[rows, None].astype("float32"))
        for rows in map(data.rows, (TRAIN, VALIDATION, TEST))
    )
    for cell in cells:
        fit, predict = trainer(cell, 2, data.length, xla=True, steps_per_call=steps)
        stop = keras.callbacks.EarlyStopping(
            patience=cell.training.patience, restore_best_weights=True
        )
        done = fit(train, validation, cell.training.epochs, [stop])
        auc = roc_auc_score(test[1], predict(test[0]))
        done.model.save(folder / "model.keras")
        yield len(done.epoch), auc


def timed(runs):
    start, runs = time.perf_counter(), list(runs)
    return time.perf_counter() - start, len(runs), *np.mean(runs, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", help="in Zeng's format")
    parser.add_argument("test")
    parser.add_argument("--backend", default="jax")
    parser.add_argument("--device", default="gpu")
    parser.add_argument("--threads", type=int, default=4)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--keras-seeds", type=int, default=1)
    arguments = parser.parse_args()
    print(runtime.configure(arguments.threads, arguments.backend, arguments.device))
    data = prepare(TrainAndTestFiles(format="zeng", train=arguments.train, test=arguments.test))[0]
    experiment = Experiment(name="grid", datasets="any", seeds=[*range(arguments.seeds)], **GRID)
    cells = [cell for bundle in bundles(experiment).values() for cell in bundle.cells]

    print("| | Models | Seconds | Models a minute | Mean epochs | Mean AUC |\n" + "|---" * 6 + "|")

    def report(name, seconds, models, epochs, auc):
        rate = 60 * models / seconds
        print(f"| {name} | {models} | {seconds:.0f} | {rate:.1f} | {epochs:.1f} | {auc:.3f} |")
        return rate

    with tempfile.TemporaryDirectory() as scratch:
        ours = report(
            "poolbench", *timed(with_poolbench(experiment, data, Path(scratch), arguments))
        )
        if sample := [cell for cell in cells if cell.seed < arguments.keras_seeds]:
            given = data, Path(scratch)
            steps = min([1, 32], key=lambda n: timed(with_keras(sample[:1], *given, n))[0])
            peer = report(f"Keras, {steps} steps a call", *timed(with_keras(sample, *given, steps)))
            print(f"\n{ours / peer:.1f}x")


if __name__ == "__main__":
    main()
