"""The Numba kernels against a stock Conv1D, on seeded random shapes."""

import os
import subprocess
import sys

import keras
import numpy as np
import pytest
import tensorflow as tf
from helpers import as_sequences, plain_one_hot, ragged_dna

from poolbench.training import scan


@pytest.mark.parametrize("kind", ["max", "mean", "linear mean"])
@pytest.mark.parametrize("seed", range(24))
def test_values_and_gradients_equal_conv1d(seed, kind):
    rng = np.random.default_rng(seed)
    width = int(rng.choice([seed + 1, 24, 25, 49, 70]) if seed % 2 else seed // 2 + 1)
    filters, longest = int(rng.integers(1, 50)), int(rng.choice([1, 2, 7, 30, 101, 260]))
    size = int(rng.choice([1, 3, 10, longest]))
    windows = -(-longest // size) + seed % 3
    slope, cap = (0.5, 1.5) if kind == "mean" else (1.0, np.inf)
    texts = ragged_dna(rng, 5, longest)
    kernel = rng.normal(0, 0.5, (width, 4, filters)).astype(np.float32)
    bias = rng.normal(size=filters).astype(np.float32)
    upstream = rng.normal(size=(5, windows, filters)).astype(np.float32)

    conv = keras.layers.Conv1D(filters, width, padding="same")
    conv.build((None, None, 4))
    conv.set_weights([kernel, bias])
    inside = np.arange(windows * size) < np.array([len(text) for text in texts])[:, None]
    inside = inside.reshape(5, windows, size, 1)
    with tf.GradientTape() as tape:
        scores = tf.reshape(conv(plain_one_hot(texts, windows * size)), (5, windows, size, -1))
        if kind == "max":
            expected = tf.reduce_max(tf.where(inside, scores, -1e9), 2) * inside.any(2)
        else:
            activated = tf.minimum(tf.maximum(scores, slope * scores), cap)
            expected = tf.reduce_sum(activated * inside, 2) / inside.sum(2).clip(1)
    expected_gradients = tape.gradient(expected, conv.trainable_weights, tf.constant(upstream))

    data = as_sequences(texts)
    bases = scan.gather(data.bases, data.offsets[:-1], data.lengths, longest, width, 1)
    layer = bases, data.lengths, kernel, bias
    if kind == "max":
        values, where = scan.window_max(*layer, size, windows)
        gradients = scan.window_max_gradient(bases, data.lengths, where, upstream, width, size)
    else:
        values = scan.window_mean(*layer, size, windows, slope, cap)
        gradients = scan.window_mean_gradient(*layer, upstream, size, slope, cap)

    np.testing.assert_allclose(values, expected, atol=2e-5)
    for gradient, reference in zip(gradients, expected_gradients, strict=True):
        np.testing.assert_allclose(gradient, reference, atol=2e-4)


def test_kernels_are_right_on_a_cpu_without_avx(tmp_path):
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    test = f"{__file__}::test_values_and_gradients_equal_conv1d"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test],
        env=os.environ | generic,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
