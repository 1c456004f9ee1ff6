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
    step, ranks = [(1, 1), (min(2, size), 1), (1, min(3, size) if kind == "max" else 1)][seed // 8]
    slope, cap = (0.5, 1.5) if kind == "mean" else (1.0, np.inf)
    texts = ragged_dna(rng, 5, longest)
    kernel = rng.normal(0, 0.5, (width, 4, filters)).astype(np.float32)
    bias = rng.normal(size=filters).astype(np.float32)
    upstream = rng.normal(size=(5, windows * step * ranks, filters)).astype(np.float32)

    conv = keras.layers.Conv1D(filters, width, padding="same")
    conv.build((None, None, 4))
    conv.set_weights([kernel, bias])
    inside = np.arange(windows * size) < np.array([len(text) for text in texts])[:, None]
    inside = inside.reshape(5, windows, size, 1)
    with tf.GradientTape() as tape:
        scores = tf.reshape(conv(plain_one_hot(texts, windows * size)), (5, windows, size, -1))
        slots = []
        for start in range(step):
            own, real = scores[:, :, start::step], inside[:, :, start::step]
            if kind == "max":
                best = tf.math.top_k(tf.transpose(tf.where(real, own, -1e9), (0, 1, 3, 2)), ranks)
                slots += [best.values[..., n] * (real.sum(2) > n) for n in range(ranks)]
            else:
                activated = tf.minimum(tf.maximum(own, slope * own), cap)
                slots.append(tf.reduce_sum(activated * real, 2) / real.sum(2).clip(1))
        expected = tf.reshape(tf.stack(slots, 2), upstream.shape)
    d_kernel, d_bias = tape.gradient(expected, conv.trainable_weights, tf.constant(upstream))

    data = as_sequences(texts)
    bases = scan.gather(
        data.bases, data.offsets[:-1], data.lengths, (width - 1) // 2, longest + width + 1, 1
    )
    layer = (
        bases,
        data.lengths,
        np.vstack([*kernel, bias]),
        scan.Windows(size, windows, step, ranks),
    )
    if kind == "max":
        values, where = scan.window_max(*layer)
        gradient = scan.window_max_gradient(*layer, where, upstream)
    else:
        values = scan.window_mean(*layer, slope, cap)
        gradient = scan.window_mean_gradient(*layer, slope, cap, upstream)

    np.testing.assert_allclose(values, expected, atol=2e-5)
    np.testing.assert_allclose(gradient, np.vstack([*d_kernel, d_bias]), atol=2e-4)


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
