"""Time promoter screening in poolbench, and as one plain Keras `fit` per promoter and fold.

Both train the same networks on the same folds for the same epochs, on one core, and score the
held-out people. Keras gets the best of its settings, chosen by a trial of each, and compiles
one model, whose weights it resets for each fit. Needs Linux.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from poolbench.config.cohorts import PromoterTraining, SimulatedGenotypes
from poolbench.data.split import assign
from poolbench.genotypes.gather import gather
from poolbench.training import runtime
from poolbench.training.screening import screen


def with_poolbench(cohort, training):
    runtime.configure(threads=1)
    start = time.perf_counter()
    scores = dict(screen(cohort, range(len(cohort.promoters)), training, cohort.path.parent))
    return time.perf_counter() - start, [scores[n]["auc"] for n in sorted(scores)]


def with_keras(cohort, training, xla, onednn):
    os.environ.update(
        TF_ENABLE_ONEDNN_OPTS=str(int(onednn)),
        TF_NUM_INTRAOP_THREADS="1",
        TF_NUM_INTEROP_THREADS="1",
    )
    import keras

    from poolbench.models.promoter_cnn import promoter_cnn

    start, model, aucs = time.perf_counter(), None, []
    labels = cohort.people["label"].to_numpy()[cohort.train]
    folds = assign(np.arange(len(labels)), labels, np.ones(training.folds), training.seed)
    for calls, _ in cohort.windows(range(len(cohort.promoters))):
        x, predicted = calls[cohort.train, :, None].astype("float32"), np.empty(len(labels))
        for fold in range(training.folds):
            if model is None:
                model = promoter_cnn(2, training.seed)
                model.compile(
                    keras.optimizers.SGD(training.learning_rate),
                    "sparse_categorical_crossentropy",
                    jit_compile=xla,
                    steps_per_execution=32,
                )
                initial = model.get_weights()
            model.set_weights(initial)
            rest = folds != fold
            model.fit(x[rest], labels[rest], training.batch_size, training.epochs, verbose=0)
            predicted[~rest] = model(x[~rest])[:, 1]
        aucs.append(roc_auc_score(labels, predicted))
    return time.perf_counter() - start, aucs


def run(people, promoters, training, keras=None):
    """In a process of its own, as TensorFlow reads its settings once."""
    runtime.keep_freed_memory()  # it helps Keras too
    source = SimulatedGenotypes(
        people=people, chromosomes=1, promoters=promoters, causal=1, interaction=0
    )
    with tempfile.TemporaryDirectory() as scratch:
        task = gather(source, Path(scratch, "cohort.h5")), PromoterTraining(**training)
        return with_keras(*task, **keras) if keras else with_poolbench(*task)


def measure(**task):
    command = [sys.executable, __file__, "--run", json.dumps(task)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout.splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, nargs="+", default=[400, 2000])
    parser.add_argument("--promoters", type=int, default=8)
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--run", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.run:
        return print(json.dumps(run(**json.loads(arguments.run))))
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:1])

    trial = {"people": 2000, "promoters": 1, "training": {"folds": 2}}
    options = [{"xla": x, "onednn": o} for x, o in product([False, True], repeat=2)]
    best = min(options, key=lambda each: measure(**trial, keras=each)[0])
    measure(**trial)  # fills Numba's disk cache
    print(f"Keras: {best}\n")
    print("| People | poolbench, s | Keras, s | Speed-up | AUCs differ by |")
    print("|---|---|---|---|---|")
    for people in arguments.people:
        task = {"people": people, "promoters": arguments.promoters}
        task["training"] = {"folds": arguments.folds}
        ours, aucs = measure(**task)
        peer, theirs = measure(**task, keras=best)
        gap = np.abs(np.subtract(aucs, theirs)).mean()
        print(
            f"| {people} | {ours:.1f} | {peer:.0f} | {peer / ours:.1f}x | {gap:.3f} |", flush=True
        )


if __name__ == "__main__":
    main()
