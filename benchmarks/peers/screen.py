"""One Keras `fit` for each promoter and fold, on a model that each process compiles once."""

import sys
import time
from functools import cache, partial

import numpy as np

from peers.cores import on_all_cores
from poolbench.analysis.metrics import score
from poolbench.config.cohorts import PromoterTraining
from poolbench.data.split import assign
from poolbench.files import read_json, write_json
from poolbench.genotypes.cohort import Cohort


@cache
def compiled(seed, rate, xla):
    import keras

    from poolbench.models.promoter_cnn import promoter_cnn

    model, loss = promoter_cnn(2, seed), "sparse_categorical_crossentropy"
    model.compile(keras.optimizers.SGD(rate), loss, jit_compile=xla, steps_per_execution=32)
    return model, model.get_weights()


def run(task, promoter):
    """The cross-validated AUC; or in a trial, the seconds for a few epochs once compiled."""
    cohort, training = Cohort.load(task["data"]), PromoterTraining(**task["training"])
    model, initial = compiled(training.seed, training.learning_rate, task["xla"])
    labels = cohort.people["label"].to_numpy()[cohort.train]
    ((calls, _),) = cohort.windows([promoter])
    x, predicted = calls[cohort.train, :, None].astype("f4"), np.empty((len(labels), 1))
    fit = partial(model.fit, batch_size=training.batch_size, verbose=0)
    if task["trial"]:
        fit(x, labels)
        start = time.perf_counter()
        fit(x, labels, epochs=10)
        return time.perf_counter() - start
    folds = assign(np.arange(len(labels)), labels, np.ones(training.folds), training.seed)
    for fold in range(training.folds):
        model.set_weights(initial)
        fit(x[folds != fold], labels[folds != fold], epochs=training.epochs)
        predicted[folds == fold] = model(x[folds == fold])[:, 1:]
    return score(labels, predicted, ["auc"])["auc"]


if __name__ == "__main__":
    task = read_json(sys.argv[1])
    write_json(sys.argv[2], on_all_cores(partial(run, task), task["promoters"], task["onednn"]))
