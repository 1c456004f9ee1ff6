"""One timed training run for `training.py`. Times cover building and compiling, not imports."""

import json
import os
import sys
import time
from dataclasses import dataclass

import numpy as np
from networks import keras_network, torch_network

from poolbench.config.bundles import bundles
from poolbench.config.datasets import Simulated, SimulatedBarcodes
from poolbench.config.settings import Balance, Experiment
from poolbench.data.balance import balance
from poolbench.data.dataset import TRAIN, VALIDATION
from poolbench.data.prepare import prepare
from poolbench.training import runtime

CORES = len(os.sched_getaffinity(0))


@dataclass
class Task:
    model: str
    length: int
    pooling: str
    kernels: int | None
    records: int
    epochs: int
    xla: bool = False
    onednn: bool = False

    def __post_init__(self):
        entry = {"name": self.pooling} | ({"window": 2} if self.pooling == "max_average" else {})
        training = {"epochs": self.epochs, "patience": None}
        settings = {
            "model": self.model,
            "pooling": entry,
            "kernels": self.kernels,
            "training": training,
        }
        (bundle,) = bundles(Experiment(name="timed", datasets="timed", **settings), size=9).values()
        self.cell = bundle.cells[0]
        if self.model == "barcode_cnn":
            source = SimulatedBarcodes(species=max(self.records // 50, 3), length=self.length)
            self.data, _ = balance(prepare(source).dataset, Balance(name="smote"))
        else:
            source = Simulated(motifs="long", length=self.length, records=self.records)
            self.data = prepare(source).dataset
        self.train, self.validation = self.data.rows(TRAIN), self.data.rows(VALIDATION)

    @property
    def weights(self):
        rng, k, width = np.random.default_rng(0), self.cell.kernels, self.cell.kernel_length
        if self.model == "barcode_cnn":
            per_window = {"max": k, "hsp": 2, "max_average": 2 * k}[self.pooling]
            features = (self.length - width + 1) // self.cell.options["window"] * per_window
            classes = len(self.data.classes)
            rest = [(features, 256), (256,), (256, classes), (classes,)]
        else:
            rest = [
                *{"attention": [(k, k)], "autopool": [(k,)]}.get(self.pooling, []),
                (k, 1),
                (1,),
            ]
        shapes = [(width, 4, k), (k,), *rest]
        return [rng.uniform(-0.04, 0.04, shape).astype(np.float32) for shape in shapes]

    def arrays(self, rows):
        return self.data.sequences.one_hot(rows), self.data.labels[rows, None].astype(np.float32)


def with_poolbench(task):
    runtime.configure(CORES)
    from poolbench.models import build
    from poolbench.training.step import parameters_of
    from poolbench.training.trainer import engine_for, fit

    cell, data, weights = task.cell, task.data, task.weights

    start = time.perf_counter()
    model = build(cell, len(data.classes), data.length)
    model.set_weights(weights)
    engine, initial = engine_for(model, data.sequences), [parameters_of(model)]
    (done,) = fit(engine, initial, data.labels, task.train, task.validation, cell.training)
    seconds = time.perf_counter() - start
    return seconds, [e["seconds"] for e in done.history], [e["loss"] for e in done.history]


def with_keras(task):
    os.environ.update(
        TF_ENABLE_ONEDNN_OPTS=str(int(task.onednn)),
        TF_NUM_INTRAOP_THREADS=str(CORES),
        TF_NUM_INTEROP_THREADS="1",
    )
    import keras

    train, validation, ends = task.arrays(task.train), task.arrays(task.validation), []
    training, weights = task.cell.training, task.weights

    start = time.perf_counter()
    model = keras_network(task)
    model.set_weights(weights)
    model.compile(
        keras.optimizers.Adam(training.learning_rate),
        "sparse_categorical_crossentropy" if len(task.data.classes) > 2 else "binary_crossentropy",
        jit_compile=task.xla,
        steps_per_execution=32,
    )
    clock = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: ends.append(time.perf_counter()))
    history = model.fit(
        *train,
        training.batch_size,
        task.epochs,
        verbose=0,
        callbacks=[clock],
        validation_data=validation,
    )
    return time.perf_counter() - start, np.diff([start, *ends]), history.history["loss"]


def with_torch(task):
    import torch
    from torch.nn import functional as f

    torch.set_num_threads(CORES)
    torch.set_flush_denormal(True)
    torch.backends.mkldnn.enabled = task.onednn
    torch.optim.Adam([torch.zeros(1, requires_grad=True)])  # its first use imports much more

    def tensors(rows):
        x, y = map(torch.from_numpy, task.arrays(rows))
        width = task.cell.kernel_length if task.model == "motif_cnn" else 1
        return f.pad(x.transpose(1, 2), ((width - 1) // 2, width // 2)).contiguous(), y

    (x, y), validation, ends, losses = tensors(task.train), tensors(task.validation), [], []
    training, initial = task.cell.training, task.weights

    start = time.perf_counter()
    weights = [torch.tensor(w.T.copy(), requires_grad=True) for w in initial]
    loss = torch_network(task, weights)
    optimiser = torch.optim.Adam(weights, training.learning_rate, eps=1e-7, fused=True)
    for _ in range(task.epochs):
        total = 0.0
        for rows in torch.randperm(len(x)).split(training.batch_size):
            optimiser.zero_grad()
            value = loss(x[rows], y[rows], True)
            value.backward()
            optimiser.step()
            total += value.item() * len(rows)
        with torch.no_grad():
            for batch in zip(
                *(part.split(training.batch_size) for part in validation), strict=True
            ):
                loss(*batch, False)
        ends.append(time.perf_counter())
        losses.append(total / len(x))
    return time.perf_counter() - start, np.diff([start, *ends]), losses


if __name__ == "__main__":
    runtime.keep_freed_memory()  # it helps the peers too
    contender = {"poolbench": with_poolbench, "keras": with_keras, "torch": with_torch}[sys.argv[1]]
    seconds, epochs, losses = contender(Task(**json.loads(sys.argv[2])))
    print(json.dumps({"seconds": seconds, "last_epoch": epochs[-1], "losses": losses}))
