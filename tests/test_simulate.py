import numpy as np
import pytest
from Bio import motifs
from pyjaspar import jaspardb
from sklearn.metrics import roc_auc_score

from poolbench.config.datasets import PRESETS, Simulated
from poolbench.data.dataset import TEST, TRAIN
from poolbench.data.planted import BUILT_IN
from poolbench.data.prepare import prepare
from poolbench.errors import InputError


@pytest.mark.parametrize("name, bits", [("short", 10), ("long", 12)])
def test_motifs_have_the_papers_information_content(name, bits):
    assert (BUILT_IN[name] * np.log2(4 * BUILT_IN[name])).sum() == pytest.approx(bits, abs=0.1)


@pytest.mark.parametrize(
    "name, ceiling", [("sim_short", 0.828), ("sim_long", 0.88), ("sim_mixed", 0.816)]
)
def test_presets_have_the_papers_shape_and_difficulty(name, ceiling):
    audit = prepare(PRESETS[name].model_copy(update={"extra_test": 3400})).audit
    sizes = {split: list(counts.values()) for split, counts in audit["splits"].items()}
    assert sizes == {"train": [2430] * 2, "validation": [270] * 2, "test": [300 + 1700] * 2}
    assert audit["length"]["min"] == audit["length"]["max"] == 1000
    assert audit["test_auc_ceiling"] == pytest.approx(ceiling, abs=0.02)  # three standard errors


def test_sites_lie_in_positives_away_from_the_ends():
    data = prepare(Simulated(motifs="short", length=100, records=4000)).dataset
    texts = ["".join("ACGT"[b] for b in row) for row in data.sequences.bases.reshape(-1, 100)]
    starts = np.array([text.find("ATGATA") for text in texts])
    positive = data.labels == 1
    assert np.mean(starts[positive] >= 0) == pytest.approx(0.69, abs=0.04)
    assert np.mean(starts[~positive] >= 0) < 0.04
    found = starts[positive & (starts >= 0)]
    assert np.mean((found < 10) | (found >= 90)) < 0.02
    assert np.percentile(found, [25, 75]) == pytest.approx([30, 70], abs=4)


def test_extra_test_records_leave_the_training_data_alone():
    plain, larger = (
        prepare(Simulated(motifs="long", length=50, records=200, extra_test=n)).dataset
        for n in (0, 100)
    )
    assert len(larger.test_ids) == len(plain.test_ids) + 100
    trained_on = [data.sequences.one_hot(data.rows(TRAIN)) for data in (plain, larger)]
    assert np.array_equal(*trained_on)


def texts_by_label(tmp_path, **settings):
    (tmp_path / "m.pfm").write_text(
        "9 9 0 0 0 0 0 9 9 0\n0 0 9 9 9 0 0 0 0 9\n0 0 0 0 0 9 9 0 0 0\n" + "0 " * 10
    )
    data, _, audit = prepare(
        Simulated(motifs=tmp_path / "m.pfm", length=100, records=1000, **settings)
    )
    texts = np.array(
        ["".join("ACGT"[b] for b in row) for row in data.sequences.bases.reshape(-1, 100)]
    )
    return texts[data.labels == 0], texts[data.labels == 1], audit


def test_gc_content_strand_and_sites_are_as_asked(tmp_path):
    negatives, positives, audit = texts_by_label(tmp_path, gc=0.3, strand="both", sites=3)
    assert np.mean([base in "GC" for text in negatives for base in text]) == pytest.approx(
        0.3, abs=0.01
    )
    counts = np.array([[text.count(s) for s in ("AACCCGGAAC", "GTTCCGGGTT")] for text in positives])
    assert set(counts.sum(axis=1)) == {3}
    assert counts.mean(axis=0) == pytest.approx([1.5, 1.5], abs=0.15)
    assert audit["test_auc_ceiling"] == 1


def test_the_ceiling_is_the_auc_of_biopythons_scores_on_both_strands():
    source = Simulated(motifs="MA0035.5", length=60, records=600, gc=0.3, strand="both")
    data, _, audit = prepare(source)
    motif = jaspardb("JASPAR2026").fetch_motif_by_id("MA0035.5")
    pwm = motifs.Motif(counts=motif.counts).counts.normalize()
    pssm = pwm.log_odds({"A": 0.35, "C": 0.15, "G": 0.15, "T": 0.35})
    texts = ["".join("ACGT"[b] for b in data.sequences[row]) for row in data.rows(TEST)]
    ratios = [
        sum(np.exp2(m.calculate(t)).sum() for m in (pssm, pssm.reverse_complement())) for t in texts
    ]
    expected = roc_auc_score(data.labels[data.rows(TEST)], ratios)
    assert audit["test_auc_ceiling"] == pytest.approx(expected, abs=2e-3)
    assert 0.8 < expected < 1


@pytest.mark.parametrize(
    "settings, message",
    [({"motifs": "MA9999.1"}, "no motif MA9999.1"), ({"motifs": "long", "sites": 5}, "no room")],
)
def test_a_simulation_that_cannot_be_made_says_why(settings, message):
    with pytest.raises(InputError, match=message):
        prepare(Simulated(length=100, **settings))
