"""One timed training run for `training.py`. Times cover building and compiling, not imports."""

import json
import os
import sys
import time
from dataclasses import dataclass

import numpy as np

from poolbench.config.cells import bundles
from poolbench.config.datasets import Simulated
from poolbench.config.settings import Experiment
from poolbench.data.dataset import TRAIN, VALIDATION
from poolbench.data.prepare import prepare
from poolbench.training import runtime

WIDTH, BATCH, RATE, Q = 24, 32, 0.01, 10
CORES = len(os.sched_getaffinity(0))


@dataclass
class Task:
    length: int
    pooling: str
    kernels: int
    records: int
    epochs: int
    xla: bool = False
    onednn: bool = False

    def __post_init__(self):
        self.data = prepare(
            Simulated(motifs="long", length=self.length, records=self.records)
        ).dataset
        self.train, self.validation = self.data.rows(TRAIN), self.data.rows(VALIDATION)
        rng, k = np.random.default_rng(0), self.kernels
        shapes = (WIDTH, 4, k), (k,), (k, 1), (1,)
        self.weights = [rng.uniform(-0.04, 0.04, shape).astype(np.float32) for shape in shapes]

    def arrays(self, rows):
        return self.data.sequences.one_hot(rows), self.data.labels[rows, None].astype(np.float32)


def with_poolbench(task):
    runtime.configure(CORES)
    from poolbench.models import build
    from poolbench.training.step import parameters_of
    from poolbench.training.trainer import engine_for, fit

    training = {"epochs": task.epochs, "patience": None}
    settings = {"pooling": task.pooling, "kernels": task.kernels, "training": training}
    (bundle,) = bundles(Experiment(name="timed", datasets="timed", **settings)).values()
    cell, data = bundle.cells[0], task.data

    start = time.perf_counter()
    model = build(cell, classes=2, length=data.length)
    model.set_weights(task.weights)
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
    from keras import layers, ops

    train, validation, ends = task.arrays(task.train), task.arrays(task.validation), []

    start = time.perf_counter()
    dna = keras.Input((task.length, 4))
    x = layers.Conv1D(task.kernels, WIDTH, padding="same")(dna)
    activate = layers.ReLU(negative_slope=0.5, max_value=10)
    # Both peers take maxima before the activation, which is quicker and gives the same model.
    if task.pooling == "max":
        x = activate(layers.MaxPooling1D(task.length)(x))[:, 0]
    elif task.pooling == "average":
        x = layers.GlobalAveragePooling1D()(activate(x))
    else:
        x = (
            ops.pad(x, [(0, 0), (0, -task.length % Q), (0, 0)], constant_values=-1e9)
            if task.length % Q
            else x
        )
        x = activate(layers.MaxPooling1D(Q)(x))
        x = ops.sum(x * ops.softmax(x, axis=1), axis=1)
    model = keras.Model(dna, layers.Dense(1, "sigmoid")(x))
    model.set_weights(task.weights)
    model.compile(
        keras.optimizers.Adam(RATE),
        "binary_crossentropy",
        jit_compile=task.xla,
        steps_per_execution=32,
    )
    clock = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: ends.append(time.perf_counter()))
    history = model.fit(
        *train, BATCH, task.epochs, verbose=0, callbacks=[clock], validation_data=validation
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
        return f.pad(x.transpose(1, 2), ((WIDTH - 1) // 2, WIDTH // 2)).contiguous(), y

    def activate(x):
        return f.leaky_relu(x, 0.5).clamp(max=10)

    def loss(x, y):
        x = f.conv1d(x, kernel, bias)
        if task.pooling == "max":
            x = activate(x.max(2).values)
        elif task.pooling == "average":
            x = activate(x).mean(2)
        else:
            x = activate(f.max_pool1d(x, Q, ceil_mode=True))
            x = (x * x.softmax(2)).sum(2)
        return f.binary_cross_entropy_with_logits(f.linear(x, dense, offset), y)

    (x, y), validation, ends, losses = tensors(task.train), tensors(task.validation), [], []

    start = time.perf_counter()
    weights = [torch.tensor(w.T.copy(), requires_grad=True) for w in task.weights]
    kernel, bias, dense, offset = weights
    optimiser = torch.optim.Adam(weights, RATE, eps=1e-7, fused=True)
    for _ in range(task.epochs):
        total = 0.0
        for rows in torch.randperm(len(x)).split(BATCH):
            optimiser.zero_grad()
            value = loss(x[rows], y[rows])
            value.backward()
            optimiser.step()
            total += value.item() * len(rows)
        with torch.no_grad():
            for batch in zip(*(part.split(BATCH) for part in validation), strict=True):
                loss(*batch)
        ends.append(time.perf_counter())
        losses.append(total / len(x))
    return time.perf_counter() - start, np.diff([start, *ends]), losses


if __name__ == "__main__":
    runtime.keep_freed_memory()  # it helps the peers too
    contender = {"poolbench": with_poolbench, "keras": with_keras, "torch": with_torch}[sys.argv[1]]
    seconds, epochs, losses = contender(Task(**json.loads(sys.argv[2])))
    print(json.dumps({"seconds": seconds, "last_epoch": epochs[-1], "losses": losses}))
