"""Both ways of training against stock Keras: its layers, its losses and its optimiser."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from helpers import as_sequences, make_cell, make_training, plain_one_hot, ragged_dna

from poolbench.analysis.metrics import probabilities
from poolbench.data.sequences import Sequences
from poolbench.models import build
from poolbench.training import lookup
from poolbench.training.dense import DenseEngine
from poolbench.training.lookup import LookupEngine
from poolbench.training.optimisers import BETA_1
from poolbench.training.step import Batches, State, flatten, parameters_of, stack
from poolbench.training.trainer import epoch_batches, predict

EXPECTATION = {"name": "expectation", "m": 0.7, "q": 4}
CASES = [
    # engine, pooling, activation, kernel length, kernels, longest sequence, classes
    (LookupEngine, "max", "leaky_relu", 24, 128, 101, 2),
    (LookupEngine, "max", "relu", 1, 1, 9, 2),
    (LookupEngine, "max", "exponential", 50, 5, 20, 4),
    (LookupEngine, "expectation", "leaky_relu", 15, 33, 101, 2),
    (LookupEngine, EXPECTATION, "relu", 8, 16, 300, 3),
    (LookupEngine, EXPECTATION | {"q": 1}, "exponential", 2, 7, 13, 2),
    (LookupEngine, EXPECTATION | {"q": 500}, "leaky_relu", 5, 3, 40, 2),
    (LookupEngine, "average", "leaky_relu", 24, 20, 101, 2),
    (LookupEngine, "average", "relu", 7, 8, 33, 5),
    (LookupEngine, "average", "exponential", 4, 17, 50, 2),
    (LookupEngine, EXPECTATION | {"learn_m": True, "above_mean": True}, "relu", 6, 9, 50, 2),
    (LookupEngine, "attention", "leaky_relu", 6, 5, 30, 3),
    (LookupEngine, "hsp", "leaky_relu", 6, 5, 30, 2),
    (DenseEngine, {"name": "gated", "window": 5}, "leaky_relu", 6, 4, 30, 3),
    (DenseEngine, "max", "leaky_relu", 6, 9, 30, 3),
    (DenseEngine, EXPECTATION, "leaky_relu", 9, 4, 30, 2),
]


BOTH = {"strands": "both"}
BARCODES = {"model": "barcode_cnn", "hidden": 6, "dropout": 0}
VARIANTS = [
    (LookupEngine, "max", "relu", 6, 5, 31, 2, BOTH),
    (LookupEngine, "average", "leaky_relu", 7, 17, 31, 3, BOTH),
    (LookupEngine, EXPECTATION, "exponential", 8, 16, 101, 2, BOTH),
    (LookupEngine, "hmax", "exponential", 5, 4, 31, 2, BOTH),
    (DenseEngine, EXPECTATION, "relu", 5, 4, 31, 2, BOTH),
    (LookupEngine, {"name": "max", "window": 5}, "relu", 6, 5, 31, 2, {}),
    (LookupEngine, "max", "relu", 3, 20, 42, 3, BARCODES),
    (LookupEngine, "hsp", "relu", 4, 9, 42, 3, BARCODES),
    (LookupEngine, {"name": "average", "window": None}, "relu", 5, 9, 42, 3, BARCODES),
    (LookupEngine, "max", "relu", 3, 20, 42, 3, BARCODES | {"blended": True}),
    (LookupEngine, "average", "leaky_relu", 4, 5, 42, 3, BARCODES | {"blended": True}),
    (LookupEngine, "gem", "leaky_relu", 8, 5, 30, 2, {"blended": True}),
    (LookupEngine, EXPECTATION, "relu", 5, 4, 31, 2, {"hidden": 7, "l1": 0.01}),
    (LookupEngine, {"name": "max_average", "window": 2}, "relu", 3, 5, 42, 3, BARCODES),
    (LookupEngine, EXPECTATION | {"q": 3}, "relu", 3, 5, 42, 3, BARCODES),
    (LookupEngine, {"name": "l2", "window": 4}, "leaky_relu", 6, 5, 31, 2, {}),
    (LookupEngine, "gated", "exponential", 6, 5, 31, 2, {}),
    (LookupEngine, {"name": "top_k", "k": 20}, "leaky_relu", 6, 5, 31, 2, {}),
]
for summarised in "top_k", "hmax", "hsp_positional", "gated":
    VARIANTS += [
        (LookupEngine, summarised, "leaky_relu", 7, 17, 31, 2, settings)
        for settings in ({}, BOTH, BARCODES | {"blended": True})
    ]


@pytest.mark.parametrize(
    "engine_class, pooling, activation, width, kernels, longest, classes, settings",
    [(*case, {}) for case in CASES] + VARIANTS,
)
def test_outputs_gradients_and_weights_equal_stock_keras(
    engine_class, pooling, activation, width, kernels, longest, classes, settings, monkeypatch
):
    monkeypatch.setattr(lookup, "LARGE", 20)  # so that some weights travel on their own
    rng = np.random.default_rng(width)
    texts, labels = ragged_dna(rng, 22, longest), rng.integers(classes, size=22)
    x = plain_one_hot(texts, longest + 7)  # more padding than the engine sees
    inputs, settings = as_sequences(texts), dict(settings)
    if settings.pop("blended", False):
        x[11:] = 0.75 * x[11:] + 0.25 * x[:11]
        inputs = as_sequences(texts[:11]) + Sequences.blended(list(x[11:]))
    cell = make_cell(
        pooling, activation=activation, kernel_length=width, kernels=kernels, **settings
    )
    model = build(cell, classes, longest + 7)
    conv = model.get_layer("scan")
    assert type(conv) is keras.layers.Conv1D
    # Some filters start beside the activation's cap.
    conv.bias.assign(rng.choice([0.05, -0.1, 9.9 if activation == "leaky_relu" else 0.2], kernels))
    loss = "binary_crossentropy" if classes == 2 else "sparse_categorical_crossentropy"
    model.compile(keras.optimizers.Adam(0.01), loss, run_eagerly=True)

    engine, start = engine_class(model, inputs), stack([parameters_of(model)])
    state = State.at_start(start)
    logits = predict(engine, start, np.arange(22))[0]
    np.testing.assert_allclose(probabilities(logits), model(x), atol=1e-5)

    batches = epoch_batches(np.arange(22), labels, make_training(batch_size=4), epoch=0)
    first = batches.rows[0]
    with tf.GradientTape() as tape:
        value = model.compute_loss(y=labels[first, None], y_pred=model(x[first]))
    gradient = flatten(tape.gradient(value, model.trainable_weights))
    after_one, _, first_logits = engine.train(state, Batches(*(part[:1] for part in batches)))
    np.testing.assert_allclose(first_logits[0, 0], logits[first], atol=1e-4)
    np.testing.assert_allclose(after_one.mean[0] / (1 - BETA_1), gradient, rtol=1e-4, atol=2e-6)

    after_all, losses, _ = engine.train(state, batches)
    for rows, shares, ours in zip(batches.rows, batches.shares, losses[0], strict=True):
        real = rows[shares > 0]
        model.reset_metrics()
        assert ours == pytest.approx(model.train_on_batch(x[real], labels[real]), rel=1e-3)
    assert len(real) == 2
    expected = parameters_of(model).weights
    assert np.abs(expected - start.weights[0]).max() > 0.02
    np.testing.assert_allclose(after_all.parameters.weights[0], expected, atol=2e-4)
