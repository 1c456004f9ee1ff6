import keras
import numpy as np
import pytest
from helpers import as_sequences, make_cell, make_training, random_dna, small_dataset
from sklearn import metrics

from poolbench.data.dataset import TRAIN, VALIDATION
from poolbench.errors import InputError
from poolbench.models import build
from poolbench.pooling.max import MaxPooling
from poolbench.training import trainer
from poolbench.training.dense import DenseEngine
from poolbench.training.lookup import LookupEngine
from poolbench.training.step import parameters_of, set_parameters, stack
from poolbench.training.trainer import engine_for, epoch_batches, fit, predict


def fit_all(engine, initial, data, training):
    fits = fit(engine, initial, data.labels, data.rows(TRAIN), data.rows(VALIDATION), training)
    return sorted(fits, key=lambda one: one.cell)


@pytest.mark.parametrize("engine_class, tolerance", [(LookupEngine, 0), (DenseEngine, 1e-3)])
def test_a_cell_trains_the_same_alone_and_in_a_stack(engine_class, tolerance):
    data, training = small_dataset(200), make_training(epochs=20, patience=1, learning_rate=0.03)
    models = [build(make_cell("expectation", seeds=[seed]), 2, 40) for seed in (1, 2, 3)]
    initial, engine = list(map(parameters_of, models)), engine_class(models[0], data.sequences)
    together = fit_all(engine, initial, data, training)
    assert len({len(one.history) for one in together}) > 1  # so some left the stack early
    for start, stacked in zip(initial, together, strict=True):
        (alone,) = fit_all(engine, [start], data, training)
        assert len(alone.history) == len(stacked.history)
        np.testing.assert_allclose(alone.best.weights, stacked.best.weights, 0, tolerance)


def test_early_stopping_keeps_the_best_epoch():
    data, model = small_dataset(200), build(make_cell(kernels=32), 2, 40)
    engine, start = engine_for(model, data.sequences), [parameters_of(model)]
    (stopped,) = fit_all(engine, start, data, make_training(patience=3, learning_rate=0.05))
    losses = [epoch["validation_loss"] for epoch in stopped.history]
    assert stopped.best_epoch == np.argmin(losses) + 1 == len(losses) - 3

    set_parameters(model, stopped.best)
    rows = data.rows(VALIDATION)
    predicted = model(data.sequences.one_hot(rows))
    restored = keras.losses.BinaryCrossentropy()(data.labels[rows, None], predicted)
    assert float(restored) == pytest.approx(min(losses), rel=1e-4)

    endless = make_training(epochs=len(losses) + 4, patience=None, learning_rate=0.05)
    assert len(fit_all(engine, start, data, endless)[0].history) == len(losses) + 4


def test_each_epoch_sees_each_training_row_once_in_a_new_order():
    rows, labels = np.arange(5, 105), np.zeros(200, int)
    first, second = (epoch_batches(rows, labels, make_training(), epoch) for epoch in (0, 1))
    assert sorted(first.rows[first.shares > 0]) == list(rows)
    assert set(first.rows.ravel()) == set(rows)
    assert not np.array_equal(first.rows, second.rows)


def test_a_seed_starts_every_method_from_the_same_weights():
    def start(pooling, seed):
        return parameters_of(build(make_cell(pooling, seeds=[seed]), 2, 40)).weights

    assert np.array_equal(start("max", 0), start("expectation", 0))
    assert np.array_equal(start("max", 0), start("average", 0))
    assert not np.array_equal(start("max", 0), start("max", 1))


def test_motif_cnn_has_the_papers_parameter_count():
    assert (
        build(make_cell("expectation", kernels=64, kernel_length=24), 2, 40).count_params() == 6273
    )


def with_dropout_and_batch_norm(inputs, features):
    hidden = keras.layers.BatchNormalization(momentum=0.8)(features)
    logits = keras.layers.Dense(3, name="logits")(keras.layers.Dropout(0.2)(hidden))
    return keras.Model(inputs, keras.layers.Softmax()(logits))


@pytest.mark.parametrize("fractional", [False, True])
def test_other_architectures_learn_three_classes(fractional):
    rng, labels = np.random.default_rng(0), np.arange(300) % 3
    sites = ["AAAAAA", "CGCGCG", "TTGTTG"]
    inputs = as_sequences([random_dna(rng, rng.integers(3, 12)) + sites[c] for c in labels])
    keras.utils.set_random_seed(0)
    dna = keras.Input((None, 4))
    scores = keras.layers.Conv1D(16, 6, padding="same", name="scan")(dna)
    pooled = MaxPooling(name="pooling")(keras.layers.ReLU(name="activation")(scores))
    model = with_dropout_and_batch_norm(dna, pooled)
    if fractional:
        inputs = 0.8 * inputs.one_hot() + 0.05

    engine, start = engine_for(model, inputs), parameters_of(model)
    assert isinstance(engine, DenseEngine if fractional else LookupEngine)
    (done,) = fit(
        engine, [start], labels, np.arange(210), np.arange(210, 240), make_training(epochs=8)
    )
    guesses = predict(engine, stack([done.best]), np.arange(240, 300))[0].argmax(axis=1)
    assert np.mean(guesses == labels[240:]) > 0.9
    assert len(start.extras) == 3  # two running statistics and the dropout seed
    assert not any(map(np.array_equal, start.extras, done.best.extras))


@pytest.mark.parametrize(
    "pooling, count",
    [
        ("max", 2_989_075),
        ("average", 2_989_075),
        ("hmax", 2_989_075),
        ("hsp_positional", 2_989_075),
        ("hsp", 401_939),
        ({"name": "max_average", "window": 2}, 11_000_851),
    ],
)
def test_barcode_cnn_has_the_papers_parameter_counts(pooling, count):
    cell = make_cell(pooling, model="barcode_cnn", kernels=None, kernel_length=None)
    assert build(cell, classes=1235, length=655).count_params() == count


def test_barcode_cnn_equals_the_papers_model_in_stock_layers():
    ours, layers = build(make_cell(model="barcode_cnn", kernel_length=3), 5, 41), keras.layers
    stock = [layers.Conv1D(8, 3, activation="relu"), layers.MaxPooling1D(4), layers.Flatten()]
    stock += [layers.Dense(256, "relu"), layers.Dropout(0.5), layers.Dense(5, "softmax")]
    stock = keras.Sequential([keras.Input((41, 4)), *stock])
    rng = np.random.default_rng(0)
    ours.set_weights([rng.normal(0, 0.2, w.shape) for w in ours.weights])
    stock.set_weights(ours.get_weights())
    x = as_sequences([random_dna(rng, 40, "AACCGGTTN") + "A" for _ in range(6)]).one_hot()
    np.testing.assert_allclose(ours(x), stock(x), atol=1e-6)


@pytest.mark.parametrize(
    "length, kernels, message", [(9, 8, "too short for a kernel_length of 8"), (10**5, 64, "limit")]
)
def test_a_model_that_cannot_fit_its_data_is_refused(length, kernels, message):
    with pytest.raises(InputError, match=message):
        build(make_cell(model="barcode_cnn", kernels=kernels), 3, length)


def test_curves_and_class_weights_follow_scikit_learn(monkeypatch):
    """The rate is too small to move the model, so each step's logits are the model's own."""
    data, model = small_dataset(200), build(make_cell(), 2, 40)
    engine, weights = engine_for(model, data.sequences), np.array([0.5, 3])
    splits = data.rows(TRAIN), data.rows(VALIDATION)

    def first_epoch():
        training = make_training(epochs=1, learning_rate=1e-12)
        (done,) = fit(engine, [parameters_of(model)], data.labels, *splits, training, weights)
        return done.history[0]

    epoch = first_epoch()
    for prefix, rows in zip(["", "validation_"], splits, strict=True):
        y, p = data.labels[rows], np.asarray(model(data.sequences.one_hot(rows)))[:, 0]
        total = metrics.log_loss(
            y, p, normalize=False, sample_weight=None if prefix else weights[y]
        )
        assert epoch[prefix + "loss"] == pytest.approx(total / len(y), rel=1e-4)
        assert epoch[prefix + "accuracy"] == metrics.accuracy_score(y, p > 0.5)
        assert epoch[prefix + "auc_pr"] == pytest.approx(
            metrics.average_precision_score(y, p), abs=1e-3
        )
    monkeypatch.setattr(trainer, "MOST_LOGITS", 70)
    assert first_epoch()["loss"] == epoch["loss"]
