"""The contract over every built-in method, and what it leaves to tests of their own."""

import keras
import numpy as np
import pytest

from poolbench import pooling
from poolbench.config.costs import FUSED
from poolbench.contract import layer_checks, model_checks
from poolbench.contract.subject import Subject, subjects
from poolbench.contract.suite import CHECKS
from poolbench.pooling.registry import methods

METHODS = methods()
SUBJECTS = [subject for method in METHODS.values() for subject in subjects(method)]
VARIANTS = [
    Subject(METHODS[name], options)
    for name, options in [
        ("expectation", {"q": 10}),
        ("expectation", {"m": 0.3, "q": 3, "above_mean": True}),
        ("expectation", {"m": 0}),
        ("expectation", {"m": 30, "q": 100}),
        ("gem", {"p": 1.5, "eps": 0.5}),
        ("logsumexp", {"r": 8}),
        ("top_k", {"k": 1}),
        ("top_k", {"k": 30}),
    ]
]


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("subject", SUBJECTS, ids=str)
def test_the_contract(subject, check):
    CHECKS[check](subject)


@pytest.mark.parametrize("subject", VARIANTS, ids=str)
def test_options(subject):
    layer_checks.values(subject)
    layer_checks.padding(subject)


def test_every_method_loads_in_a_new_process():
    assert not any(model_checks.reload_elsewhere(SUBJECTS + VARIANTS))


@pytest.mark.parametrize("name, window", [("top_k", 5), ("stochastic", None), ("hsp", 5)])
def test_a_window_may_be_set_against_the_models_own(name, window):
    model_checks.trains(Subject(METHODS[name], {}), window=window)


@pytest.mark.parametrize("name", METHODS)
def test_values_whose_squares_overflow_give_finite_results(name):
    subject = Subject(METHODS[name], {})
    assert np.isfinite(subject.layer()(subject.inputs() * 1e30)).all()


WINDOW = np.array([[1, 8, 0, 2, 9], [6, 2, 4, 0, 9], [3, 0, 2, 0, 9], [2, 2, 2, 6, 9]], np.float32)


@pytest.mark.parametrize(
    "layer, expected",
    [
        (pooling.HSPPooling(), [7, 5]),
        (pooling.HSPPositionalPooling(), [4.5, 5, 3, 4, 9]),
        (pooling.HMaxPooling(), [4, 4, 3, 3, 9]),
        (pooling.ExpectationPooling(m=0, above_mean=True), [6, 8, 4, 6, 9]),
        (pooling.AutoPooling(), [3, 3, 2, 2, 9]),
        (pooling.GatedPooling(), [4.5, 5.5, 3, 4, 9]),
    ],
)
def test_a_window_worked_out_by_hand(layer, expected):
    np.testing.assert_allclose(layer(WINDOW[None])[0], expected)


def test_learned_settings_start_where_their_papers_say():
    attention, gem = pooling.AttentionPooling(), pooling.GeMPooling()
    attention(WINDOW[None])
    assert np.array_equal(attention.get_weights()[0], 2 * np.eye(5))
    assert gem.get_weights() == [3]
    assert pooling.ExpectationPooling(m=0.5, learn_m=True).get_weights() == [0.5]
    assert not pooling.ExpectationPooling().weights


@pytest.mark.parametrize(
    "name, chances", [("stochastic", {1: 0.1, 3: 0.3, 6: 0.6}), ("mixed", {6: 0.5, 2: 0.5})]
)
def test_training_draws_with_the_right_chances_and_afresh_each_time(name, chances):
    layer = Subject(METHODS[name], {}).layer()
    x = np.tile(np.array([1, -2, 6, 3, 50], np.float32)[:, None], (2000, 1, 6))
    first, second = (layer(x, mask=x[:, :, 0] < 50, training=True).numpy() for _ in range(2))
    drawn, counts = np.unique(first, return_counts=True)
    assert dict(zip(drawn, counts / first.size, strict=True)) == pytest.approx(chances, abs=0.02)
    assert not np.array_equal(first, second)


def test_hsp_refuses_fewer_than_four_channels():
    with pytest.raises(ValueError, match="needs 4 channels"):
        pooling.HSPPooling()(WINDOW[None, :, :3])


def test_all_layers_train_in_a_users_own_model_under_keras_fit():
    rng, inputs = np.random.default_rng(0), keras.Input((None, 4))
    features = keras.layers.Dense(4)(keras.layers.Masking()(inputs))
    layers = [method.layer_class() for method in METHODS.values()]
    pooled = [pooling.MaxPooling()(each(window=3)(features)) for each in layers]
    pooled += [each()(features) for each in layers]
    model = keras.Model(inputs, keras.layers.Dense(1)(keras.ops.concatenate(pooled, axis=1)))
    model.compile(keras.optimizers.Adam(0.01), "mse")
    x = rng.normal(size=(40, 9, 4))
    losses = model.fit(x, x[:, :, 0].max(axis=1), batch_size=16, epochs=10, verbose=0).history[
        "loss"
    ]
    assert losses[-1] < losses[0] / 2
    np.testing.assert_allclose(model(np.pad(x, [(0, 0), (0, 7), (0, 0)])), model(x), atol=1e-4)


def test_a_subclass_keeps_a_shortcut_only_while_it_pools_as_its_parent():
    class Lowest:
        def pool(self, x, mask):
            return -pooling.masked_max(-x, mask)

    for parent in pooling.GatedPooling, pooling.MaxPooling, pooling.TopKPooling:
        same = type("Same", (parent,), {})()
        assert same.sufficient or same.starts_with
        for bases, own in ((Lowest, parent), {}), ((parent,), {"call": lambda self, x: x[:, 0]}):
            other = type("Other", bases, own)()
            assert not (other.sufficient or other.starts_with)


@pytest.mark.parametrize("summary", [("max", 2, 2), ("mean", 2, 1), ("max_and_mean", 1, 2)])
def test_a_summary_that_the_scan_lacks_is_refused(summary):
    with pytest.raises(ValueError, match="mixes"):
        pooling.Summary(*summary)


def test_costs_know_which_methods_are_fused():
    layers = {name: method.layer_class()() for name, method in methods().items()}
    assert {name for name, own in layers.items() if own.starts_with or own.sufficient} == FUSED
