"""Promoter-CNN against stock Keras, and what screening reads, keeps and repeats."""

from dataclasses import replace
from itertools import islice

import keras
import numpy as np
import pandas as pd
import pytest
from helpers import make_training
from sklearn.metrics import roc_auc_score

from poolbench.config.cohorts import PromoterTraining, Screening, SimulatedGenotypes
from poolbench.data.dataset import TRAIN
from poolbench.genotypes.gather import gather
from poolbench.genotypes.selection import promoters_table
from poolbench.models.promoter_cnn import promoter_cnn
from poolbench.screening import patterns
from poolbench.screening.shards import cross_validate, screen, shard
from poolbench.training.trainer import epoch_batches

QUICK = PromoterTraining(folds=2, epochs=6)


@pytest.fixture(scope="module")
def engine():
    return patterns.PatternEngine(promoter_cnn(2, seed=0))


@pytest.fixture
def shared_engine(engine, monkeypatch):
    """Spares each call of `screen` a compilation."""
    monkeypatch.setattr(patterns, "PatternEngine", lambda _: engine)


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    source = SimulatedGenotypes(people=600, chromosomes=2, promoters=20, causal=2, interaction=0)
    return gather(source, tmp_path_factory.mktemp("cohort") / "cohort.h5")


def test_promoter_cnn_has_the_published_size():
    assert promoter_cnn(2, seed=0).count_params() == 292_814


def test_each_network_of_a_stack_trains_as_stock_keras_does():
    rng = np.random.default_rng(0)
    windows, labels = rng.choice([-1, 0, 0, 0, 1, 2], (2, 230, 64)), rng.integers(3, size=230)
    windows[1, :, 10:] = windows[1, :, 9:10]  # few patterns, as in real data
    training = make_training(optimiser="sgd", batch_size=16, learning_rate=0.02)
    epochs = [epoch_batches(np.arange(80), labels, training, epoch) for epoch in range(2)]
    engine = patterns.PatternEngine(promoter_cnn(3, seed=7))
    logits = engine.train_and_predict(windows, epochs, np.arange(80, 230))

    for window, ours in zip(windows[:, :, :, None].astype("float32"), logits, strict=True):
        model = promoter_cnn(3, seed=7)
        model.compile(keras.optimizers.SGD(0.02), "sparse_categorical_crossentropy")
        to_logits = keras.Model(model.input, model.get_layer("logits").output)
        before = to_logits(window[80:]).numpy()
        for rows in np.concatenate([batches.rows for batches in epochs]):
            model.train_on_batch(window[rows], labels[rows])
        assert np.abs(ours - before).max() > 0.3
        np.testing.assert_allclose(ours, to_logits(window[80:]), atol=2e-3)


def test_each_person_is_scored_by_a_network_that_did_not_train_on_them():
    class Spy:
        def train_and_predict(self, windows, epochs, held_out):
            seen = {row for batches in epochs for row in batches.rows.ravel()}
            assert seen == set(range(50)) - set(held_out)
            return np.stack([0 * windows[:, held_out, 0], windows[:, held_out, 0]], axis=2)

    rng = np.random.default_rng(0)
    windows, labels = rng.normal(size=(2, 50, 64)), rng.integers(2, size=50)
    windows[1, 7, 0] = np.nan
    sound, diverged = cross_validate(Spy(), windows, labels, np.arange(50) % 3, QUICK)
    assert sound["auc"] == pytest.approx(roc_auc_score(labels, windows[0, :, 0]), abs=1e-6)
    assert sound["accuracy"] == np.mean((windows[0, :, 0] > 0) == labels)
    assert (sound["diverged"], diverged["diverged"], diverged["auc"]) == (False, True, 0.5)


def test_screening_finds_causal_promoters_and_ignores_held_out_people(
    cohort, tmp_path, shared_engine
):
    scores = dict(screen(cohort, range(20), QUICK, tmp_path / "first"))
    table = promoters_table(cohort.promoters, [scores[n] for n in range(20)], Screening(keep=1))
    assert table["selected"].tolist() == table["causal"].tolist()

    people = cohort.people
    flipped = people.assign(label=people["label"].where(people["split"] == TRAIN, 0))
    again = dict(screen(replace(cohort, people=flipped), range(8), QUICK, tmp_path / "second"))
    assert again.items() <= scores.items()


def test_a_broken_off_job_resumes_and_company_changes_no_score(
    cohort, tmp_path, shared_engine, engine, monkeypatch
):
    whole = dict(screen(cohort, range(20), QUICK, tmp_path / "unbroken"))
    assert len(list(islice(screen(cohort, range(3, 20), QUICK, tmp_path), 8))) == 8
    stored = sorted(tmp_path.glob("screening/*/*.json"))
    stored[0].write_text('{"auc": 0.')

    calls, train = [], engine.train_and_predict
    monkeypatch.setattr(engine, "train_and_predict", lambda *a: calls.append(1) or train(*a))
    assert dict(screen(cohort, range(20), QUICK, tmp_path)) == whole
    assert len(calls) == 2 * QUICK.folds  # 13 promoters are two stacks
    assert dict(screen(cohort, range(20), QUICK, tmp_path)) == whole
    assert len(calls) == 2 * QUICK.folds
    longer = QUICK.model_copy(update={"epochs": 7})
    assert dict(screen(cohort, range(1), longer, tmp_path))[0] != whole[0]


@pytest.mark.parametrize("promoters, shards", [(1, 8), (120, 8), (608, 7), (20_000, 400)])
def test_shards_cover_each_promoter_once_and_are_even(promoters, shards):
    parts = [shard(promoters, number + 1, shards) for number in range(shards)]
    assert [promoter for part in parts for promoter in part] == list(range(promoters))
    assert max(map(len, parts)) <= promoters / shards + 8


def test_the_best_of_each_chromosome_are_selected_by_the_chosen_score():
    promoters = pd.DataFrame({"gene": [*"abcde"], "chromosome": [*"11122"], "strand": "+"})
    pairs = [(0.9, 0.5), (0.6, 0.7), (0.7, 0.7), (0.4, 0.4), (0.3, 0.3)]
    scores = [{"auc": auc, "accuracy": accuracy} for auc, accuracy in pairs]
    for score, kept in ("auc", "ad"), ("accuracy", "cd"):
        table = promoters_table(promoters, scores, Screening(keep=1, score=score))
        assert "".join(table["gene"][table["selected"]]) == kept
        assert list(table)[:4] == ["gene", "chromosome", "score", "selected"]
