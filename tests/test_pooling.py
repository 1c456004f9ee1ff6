import keras
import numpy as np
import pytest
import tensorflow as tf
from scipy.special import softmax

from poolbench.pooling.average import AveragePooling
from poolbench.pooling.expectation import ExpectationPooling
from poolbench.pooling.max import MaxPooling


def expectation(m, q):
    def formula(x):
        maxima = np.array([x[i : i + q].max(axis=0) for i in range(0, len(x), q)], float)
        return (softmax(m * maxima, axis=0) * maxima).sum(axis=0)

    return ExpectationPooling, {"m": m, "q": q}, formula


each_method = pytest.mark.parametrize(
    "layer_class, options, formula",
    [
        (MaxPooling, {}, lambda x: x.max(axis=0)),
        (AveragePooling, {}, lambda x: x.mean(axis=0)),
        expectation(1, 10),
        expectation(0.3, 3),
        expectation(0, 1),
        expectation(30, 100),
    ],
)


@each_method
@pytest.mark.parametrize("scale, shift", [(1, 0), (1, -50), (0, 2), (1e4, 0)])
def test_global_pooling_follows_its_formula_whatever_the_padding(
    layer_class, options, formula, scale, shift
):
    lengths = np.array([23, 1, 10, 11, 0])
    x = (scale * np.random.default_rng(0).normal(size=(5, 37, 3)) + shift).astype(np.float32)
    mask = np.arange(37) < lengths[:, None]
    padded = tf.constant(np.where(mask[:, :, None], x, 1e30))
    with tf.GradientTape() as tape:
        tape.watch(padded)
        pooled = layer_class(**options)(padded, mask=mask)
    expected = [formula(row[:n]) if n else np.zeros(3) for row, n in zip(x, lengths, strict=True)]
    np.testing.assert_allclose(pooled, expected, rtol=1e-4, atol=1e-5)
    gradient = tape.gradient(pooled, padded).numpy()
    assert np.isfinite(gradient).all()
    assert not gradient[~mask].any()


@each_method
def test_windows_are_pooled_one_by_one_and_a_remainder_is_dropped(layer_class, options, formula):
    x = np.random.default_rng(0).normal(size=(2, 14, 3)).astype(np.float32)
    expected = [[formula(row[i : i + 4]) for i in (0, 4, 8)] for row in x]
    np.testing.assert_allclose(layer_class(window=4, **options)(x), expected, atol=1e-5)


@each_method
def test_layers_work_in_a_users_own_model(layer_class, options, formula, tmp_path):
    layers = [keras.layers.Masking(), layer_class(window=2, **options), layer_class(**options)]
    keras.Sequential([keras.Input((None, 3)), *layers]).save(tmp_path / "own.keras")
    x = np.random.default_rng(0).normal(size=(7, 3)).astype(np.float32)
    pooled = keras.saving.load_model(tmp_path / "own.keras")(np.pad(x, [(0, 5), (0, 0)])[None])
    expected = formula(np.array([formula(x[i : i + 2]) for i in (0, 2, 4, 6)]))
    np.testing.assert_allclose(pooled[0], expected, atol=1e-5)
