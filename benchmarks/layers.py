"""Time the pooling layers in a user's own Keras model, beside Keras's, in one process."""

import time
from itertools import product

import numpy as np

from poolbench.training import runtime

PAIRS = [
    ("MaxPooling", "GlobalMaxPooling1D", []),
    ("AveragePooling", "GlobalAveragePooling1D", []),
    ("MaxPooling", "MaxPooling1D", [4]),
    ("AveragePooling", "AveragePooling1D", [4]),
]


def seconds(model, x):
    start = time.perf_counter()
    model.train_on_batch(x, np.arange(len(x)) % 2)
    return time.perf_counter() - start


def main():
    runtime.configure(threads=1)
    import keras
    from keras import layers

    from poolbench import pooling

    def model_with(layer, length, xla):
        front = [keras.Input((length, 4)), layers.Conv1D(64, 15, activation="relu")]
        model = keras.Sequential([*front, layer, layers.Flatten(), layers.Dense(1, "sigmoid")])
        model.compile("adam", "binary_crossentropy", jit_compile=xla)
        return model

    for (ours, theirs, window), length, xla in product(PAIRS, [101, 1000], [False, True]):
        x = np.eye(4, dtype="f4")[np.random.default_rng(0).integers(4, size=(32, length))]
        pair = getattr(pooling, ours)(*window), getattr(layers, theirs)(*window)
        models = [model_with(layer, length, xla) for layer in pair]
        times = np.median([[seconds(model, x) for model in models] for _ in range(15)], axis=0)
        print(f"{theirs}, {length:,} bp, XLA {xla}: {times[1] / times[0]:.2f}x", flush=True)


if __name__ == "__main__":
    main()
