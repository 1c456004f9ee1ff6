"""The parts of the tuned recipe."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from helpers import (
    make_cell,
    make_training,
    plain_one_hot,
    random_dna,
    reverse_complement,
    small_dataset,
)

import poolbench
from poolbench.config.datasets import PRESETS
from poolbench.data.dataset import TEST, TRAIN, VALIDATION
from poolbench.data.prepare import prepare
from poolbench.data.sequences import Sequences
from poolbench.models import build
from poolbench.training import cell as cell_module
from poolbench.training.cell import CellTrainer
from poolbench.training.lookup import LookupEngine
from poolbench.training.seeding import enriched_words
from poolbench.training.step import Parameters, cross_entropy, parameters_of
from poolbench.training.trainer import engine_for, fit


@pytest.mark.parametrize("pooling", ["max", "expectation", "hmax", "top_k"])
def test_a_saved_two_strand_model_scores_either_strand_alike_with_any_padding(pooling, tmp_path):
    rng = np.random.default_rng(0)
    texts = [random_dna(rng, length) for length in (37, 20, 8, 3)]
    build(make_cell(pooling, strands="both"), 2, 37).save(tmp_path / "m.keras")
    model = poolbench.load_model(tmp_path / "m.keras")
    scores = model(plain_one_hot(texts, 37))
    assert np.ptp(scores) > 1e-3
    mirrored = plain_one_hot(list(map(reverse_complement, texts)), 44)
    np.testing.assert_allclose(model(mirrored), scores, atol=1e-6)


def test_two_strands_pool_as_the_better_of_two_single_scans():
    one, both = (build(make_cell(strands=s), 2, 30) for s in ("forward", "both"))
    texts = [random_dna(np.random.default_rng(seed), 30) for seed in range(5)]
    x, other = plain_one_hot(texts, 30), plain_one_hot(list(map(reverse_complement, texts)), 30)
    best = np.maximum(*(one.get_layer("scan")(s) for s in (x, other))).max(axis=1)
    np.testing.assert_allclose(both(x), one.layers[-1](one.get_layer("logits")(best)), atol=1e-6)


class Drift:
    """An engine whose one weight rises by its pace at each step, and whose losses are scripted."""

    lengths, criterion = np.ones(8, int), staticmethod(cross_entropy)

    def __init__(self, logits):
        self.script = iter([0, *logits])

    def train(self, state, batches):
        steps = len(batches.rows)
        moved = state.parameters._replace(weights=state.parameters.weights + steps * state.pace)
        logits = np.zeros((1, *batches.rows.shape, 1))
        return state._replace(parameters=moved), np.ones((1, steps)), logits

    def logits(self, parameters, rows):
        return np.full((1, len(rows), 1), next(self.script), np.float32)


def drifted(logits, **settings):
    training = make_training(epochs=len(logits), batch_size=1, **settings)
    rows, start = np.arange(8), Parameters(np.zeros(1, np.float32), [])
    (done,) = fit(Drift(logits), [start], np.ones(8, int), rows, rows, training)
    return done.best.weights[0]


def test_the_rate_falls_after_each_epoch_without_a_gain():
    assert drifted([1, 0, 2, 0, 0, 3], decay=0.5) == 8 * (1 + 1 + 0.5 + 0.5 + 0.25 + 0.125)


def test_averaged_weights_are_the_mean_over_the_best_epoch():
    assert drifted([1, 2, 0], average_weights=True) == np.mean(range(9, 17))


def test_words_are_ranked_from_the_training_records_alone():
    data = prepare(PRESETS["sim_short"].model_copy(update={"length": 60, "records": 600})).dataset
    words = enriched_words(data, 6, both_strands=False)
    assert "".join("ACGT"[base] for base in words[0]) == "ATGATA"
    assert len(enriched_words(data, 6, both_strands=True)) == (4**6 + 4**3) / 2
    flipped = replace(data, labels=np.where(data.splits == TRAIN, data.labels, 1 - data.labels))
    assert np.array_equal(enriched_words(flipped, 6, both_strands=False), words)


def test_only_shuffles_in_training_are_drawn_anew_and_alike_for_every_cell(monkeypatch):
    data = small_dataset(60, 30)
    data = replace(data, shuffles=np.flatnonzero(data.labels == 0))
    original, seen = data.sequences.bases.copy(), []

    def spy(model, sequences, *rest):
        engine = engine_for(model, sequences, *rest)
        load = engine.load
        engine.load = lambda fresh: (seen.append(fresh.bases), load(fresh))
        return engine

    monkeypatch.setattr(cell_module, "engine_for", spy)
    trainer = CellTrainer(data, "cpu")
    for seed in 1, 2:
        trainer([make_cell(seeds=[seed], training={"epochs": 2, "fresh_shuffles": True})])
    first, second, *again = seen
    assert np.array_equal([first, second], again)
    assert np.array_equal(data.sequences.bases, original)
    epochs = [Sequences(bases, data.sequences.offsets) for bases in (original, first, second)]
    for row, (label, split) in enumerate(zip(data.labels, data.splits, strict=True)):
        versions = [epoch[row] for epoch in epochs]
        assert len(set(versions)) == (3 if label == 0 and split not in {VALIDATION, TEST} else 1)
        assert Counter(pairwise(versions[0])) == Counter(pairwise(versions[2]))


def test_the_tuned_recipe_learns_long_sequences_on_the_look_up_path():
    data = prepare(PRESETS["sim_short"]).dataset
    cell = make_cell("expectation", recipe="tuned", kernels=16, kernel_length=None)
    (trained,) = CellTrainer(data, "cpu")([cell])
    assert isinstance(engine_for(trained.model, data.sequences), LookupEngine)
    assert trained.result["test"]["auc"] > 0.7


def test_a_hidden_layer_and_a_penalty_sit_after_the_pooling():
    model = build(make_cell(hidden=5, dropout=0.3, l1=0.1), 2, 30)
    assert model.count_params() == 8 * 33 + (8 * 5 + 5) + 6
    assert model.get_layer("dropout").rate == 0.3
    dense = [model.get_layer(name).kernel.numpy() for name in ("hidden", "logits")]
    assert float(sum(model.losses)) == pytest.approx(0.1 * sum(np.abs(w).sum() for w in dense))
    assert len(parameters_of(model).weights) == model.count_params()
