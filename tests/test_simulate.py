import numpy as np
import pytest

from poolbench.config.datasets import PRESETS, Simulated
from poolbench.data.dataset import TRAIN
from poolbench.data.prepare import prepare
from poolbench.motifs.planted import BUILT_IN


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
    assert audit["length"] == {"min": 1000, "median": 1000, "max": 1000}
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
