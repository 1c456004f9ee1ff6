"""Balancing, the baseline, and the proof that nothing held out reaches training."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from helpers import as_sequences, bold_text, make_bundle, ragged_dna, specimens
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.class_weight import compute_class_weight

import poolbench
from poolbench.baselines import nearest_neighbour as neighbours
from poolbench.config.datasets import Bold, SimulatedBarcodes
from poolbench.config.settings import Balance
from poolbench.data.balance import balance
from poolbench.data.dataset import TEST, TRAIN, VALIDATION, Dataset
from poolbench.data.prepare import prepare
from poolbench.data.sequences import Sequences
from poolbench.training.bundle import run_bundle

SIZES = [300, 50, 20, 4, 2, 1]


def uneven(longest=40):
    """Training classes of SIZES, and held-out records of each."""
    labels = np.r_[np.repeat(range(6), SIZES), np.arange(24) % 6]
    splits = np.repeat([TRAIN, VALIDATION, TEST], [sum(SIZES), 12, 12])
    texts = ragged_dna(np.random.default_rng(0), len(labels), longest)
    return Dataset(
        as_sequences(texts), labels, splits, list("abcdef"), list("t" * 12), longest, np.ones(6)
    )


def training_sizes(data):
    return np.bincount(data.labels[data.rows(TRAIN)]).tolist()


def distance_to_a_segment(point, ends):
    """From the nearest line segment between any two of `ends`."""
    starts, spans = ends[:, None], ends[None] - ends[:, None]
    along = ((point - starts) * spans).sum(axis=2) / np.maximum((spans**2).sum(axis=2), 1)
    return np.abs(starts + along.clip(0, 1)[..., None] * spans - point).max(axis=2).min()


def test_smote_lifts_small_classes_with_blends_of_their_own_training_records(tmp_path):
    data = uneven()
    lifted, report = balance(data, Balance(name="smote"))
    lifted.save(tmp_path / "stored.npz")
    lifted = Dataset.load(tmp_path / "stored.npz")
    assert training_sizes(lifted) == [300, 50, 47, 47, 47, 47]
    assert report["added"] == {"c": 27, "d": 43, "e": 45, "f": 46}
    assert (report["fewer_neighbours"], report["single_record_repeated"]) == (
        {"d": 3, "e": 1},
        ["f"],
    )

    x, real = lifted.sequences.one_hot().reshape(len(lifted.labels), -1), len(data.labels)
    assert np.array_equal(x[:real].ravel(), data.sequences.one_hot().ravel())
    assert np.array_equal(lifted.rows(TEST), data.rows(TEST))
    for made, label in zip(x[real:], lifted.labels[real:], strict=True):
        parents = x[:real][(data.labels == label) & (data.splits == TRAIN)]
        assert distance_to_a_segment(made, parents) < 1e-3  # half precision
        assert label == 5 or ((made > 0) & (made < 1)).any()


@pytest.mark.parametrize(
    "settings, sizes",
    [
        ({"name": "smote", "threshold": 100}, [300] + [100] * 5),
        ({"name": "smote", "threshold": 10**9}, [300] * 6),
        ({"name": "smote", "threshold": 1}, SIZES),
        ({"name": "oversample", "threshold": 10}, [300, 50, 20, 10, 10, 10]),
        ({"name": "oversample"}, [300] + [3 * sum(SIZES) // 6] * 5),
    ],
)
def test_the_threshold_decides_how_far_classes_are_lifted(settings, sizes):
    assert training_sizes(balance(uneven(), Balance(**settings))[0]) == sizes


def test_oversampling_repeats_a_classs_training_records_evenly():
    data = uneven(400)
    lifted, _ = balance(data, Balance(name="oversample", threshold=50))
    before, after = (
        Counter(d.sequences[row] for row in d.rows(TRAIN) if d.labels[row] == 2)
        for d in (data, lifted)
    )
    assert after.keys() == before.keys()
    assert set(after.values()) == {2, 3}


def test_class_weights_are_scikit_learns():
    data = uneven()
    expected = compute_class_weight(
        "balanced", classes=np.arange(6), y=data.labels[data.rows(TRAIN)]
    )
    np.testing.assert_allclose(
        balance(data, Balance(name="class_weight"))[0].class_weights, expected
    )


@pytest.mark.parametrize("method", ["none", "smote", "oversample", "class_weight"])
def test_nothing_held_out_reaches_training(method, tmp_path):
    """From a file to a model: rewrite every held-out record, and the weights stay bit for bit.

    One epoch, so that the validation set has no epoch to choose. A training record is then
    rewritten too, which shows that the comparison can fail.
    """
    records, others = specimens([30, 9, 5, 3]), specimens([30, 9, 5, 3], seed=1)
    bundle = make_bundle(model="barcode_cnn", kernels=2, training={"epochs": 1, "batch_size": 16})

    def trained(rewritten):
        given = [others[row] if row in rewritten else record for row, record in enumerate(records)]
        (tmp_path / "bold.tsv").write_text(bold_text(given))
        data = prepare(Bold(format="bold", path=tmp_path / "bold.tsv")).dataset
        balanced = data if method == "none" else balance(data, Balance(name=method))[0]
        ((run, reused),) = run_bundle(bundle, balanced, tmp_path, threads=1)
        assert not reused
        return data, np.concatenate(poolbench.load_model(run["model_path"]).get_weights(), None)

    data, weights = trained([])
    rewritten, same = trained(np.flatnonzero(data.splits != TRAIN))
    assert np.array_equal(rewritten.splits, data.splits)
    assert np.array_equal(same, weights)
    assert not np.array_equal(trained(data.rows(TRAIN)[:1])[1], weights)


@pytest.mark.parametrize("protocol, leaks", [("leak_free", False), ("smote_before_split", True)])
def test_only_the_papers_protocol_puts_copies_and_blends_on_both_sides(protocol, leaks):
    prepared = prepare(SimulatedBarcodes(protocol=protocol))
    data = prepared.dataset
    train, test = (data.sequences.one_hot(data.rows(split)) for split in (TRAIN, TEST))
    assert bool({x.tobytes() for x in train} & {x.tobytes() for x in test}) == leaks
    assert (test % 1).any() == leaks
    assert bool(prepared.audit["leaks"]["test_in_train"]["same_sequence"]) == leaks
    assert ("leaking" in prepared.splits.to_csv()) == leaks
    if leaks:
        assert np.bincount(data.labels).min() == 47
        assert np.bincount(data.splits) / len(data.splits) == pytest.approx(
            [0.7, 0.2, 0.1], abs=1e-3
        )
        synthetic = sum(id.startswith("synthetic") for id in data.test_ids)
        assert prepared.audit["smote_before_split"]["synthetic"]["test"] == synthetic > 0


def test_the_baseline_is_scikit_learns_nearest_neighbour_on_6_mers(monkeypatch):
    monkeypatch.setattr(neighbours, "_BLOCK", 37)
    data = uneven(300)
    texts = ragged_dna(np.random.default_rng(0), len(data.labels), 300)
    counts = CountVectorizer(
        analyzer=lambda text: [k for i in range(len(text) - 5) if "N" not in (k := text[i : i + 6])]
    ).fit_transform(texts)
    train, held_out = data.rows(TRAIN), data.splits != TRAIN
    reference = KNeighborsClassifier(1, metric="cosine").fit(counts[train], data.labels[train])
    ours = neighbours.nearest_neighbour(data)
    distances, _ = reference.kneighbors(counts[held_out], 2)
    clear = np.diff(distances)[:, 0] > 1e-4
    assert clear.sum() > 20
    assert np.array_equal(ours.argmax(axis=1)[clear], reference.predict(counts[held_out])[clear])
    np.testing.assert_allclose(ours.sum(axis=1), 1)


def test_a_sequence_that_two_classes_share_goes_to_the_larger():
    data = uneven()
    same = replace(data, inputs=Sequences.join([bytes([0, 1, 2, 3] * 5)] * len(data.labels)))
    same = replace(same, labels=5 - data.labels)
    assert set(neighbours.nearest_neighbour(same).argmax(axis=1)) == {5}
