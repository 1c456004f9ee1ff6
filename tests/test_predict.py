"""New records get the preprocessing and the scores of a model's own."""

import numpy as np
import pandas as pd
import pytest
from helpers import bold_text, make_bundle, ragged_dna, reverse_complement, small_dataset, specimens

import poolbench
from poolbench.cli import main
from poolbench.config.datasets import Bold
from poolbench.data.prepare import prepare
from poolbench.errors import InputError
from poolbench.scoring import inputs
from poolbench.training.bundle import run_bundle

TEXTS = ["ACGTTGACTCANNGT" * 4, "ttgacgtca", "ACGU" * 50]


def trained(data, folder, pooling="max", **settings):
    bundle = make_bundle(pooling, training={"epochs": 2}, **settings)
    ((run, _),) = run_bundle(bundle, data, folder, 1)
    return run


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return trained(small_dataset(), tmp_path_factory.mktemp("store"), "expectation")["model_path"]


@pytest.mark.parametrize(
    "text",
    [
        "".join(f">s{n} a\n{t[:5]}\n{t[5:]}\n" for n, t in enumerate(TEXTS)),
        "".join(f">s{n} {t} 1\n" for n, t in enumerate(TEXTS)),
        "Title\nName;DNA\n" + "".join(f"s{n};{t}\n" for n, t in enumerate(TEXTS)),
        "\n".join(TEXTS),
    ],
    ids=["fasta", "zeng", "table", "plain"],
)
def test_any_file_in_any_blocks_gets_the_keras_models_scores(model, text, tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "BLOCK_RECORDS", 2)
    (tmp_path / "new").write_text(text)
    found = poolbench.predict(model, tmp_path / "new")
    expected = poolbench.load_model(model)(poolbench.one_hot(TEXTS))[:, 0]
    np.testing.assert_allclose(found["p_1"], expected, atol=1e-5)
    assert found["id"][2] == ("s2" if "s2" in text else "record_3")


def test_threads_change_no_score(model, tmp_path):
    texts = ragged_dna(np.random.default_rng(0), 1500, 60)
    (tmp_path / "new").write_text("\n".join(texts))
    main(["predict", model, str(tmp_path / "new"), "-o", str(tmp_path / "out"), "--cores", "3"])
    found = pd.read_csv(tmp_path / "out", sep="\t")["p_1"]
    np.testing.assert_allclose(found, poolbench.predict(model, texts)["p_1"], atol=1e-6)


def test_a_record_of_unknown_bases_gets_no_score(model):
    with pytest.warns(UserWarning, match="1 records were without a known base"):
        assert list(poolbench.predict(model, ["NNN", "ACGT"])["p_1"].isna()) == [True, False]


def test_bad_input_leaves_the_output_as_it_was(model, tmp_path):
    (tmp_path / "new.fa").write_text(">a\nACGT\n>b\nMKELV\n")
    (tmp_path / "out").write_text("before")
    with pytest.raises(SystemExit, match="record 'b': 'E'"):
        main(["predict", model, str(tmp_path / "new.fa"), "-o", str(tmp_path / "out")])
    assert {path.name: path.read_text()[:6] for path in tmp_path.glob("*out*")} == {"out": "before"}
    with pytest.raises(InputError, match="not a model"):
        poolbench.predict(tmp_path / "new.fa", TEXTS)


def test_barcodes_are_placed_in_the_frame_of_training(tmp_path):
    records = specimens([12, 12, 12])
    (tmp_path / "bold.tsv").write_text(bold_text(records))
    data = prepare(Bold(format="bold", path=tmp_path / "bold.tsv")).dataset
    run = trained(data, tmp_path, model="barcode_cnn", kernel_length=3, hidden=8)
    stored = pd.read_csv(run["model_path"].replace("model.keras", "predictions.tsv"), sep="\t")
    dna = {id: reverse_complement("GGTCAAC" + text) for id, _, text in records}
    with pytest.warns(UserWarning, match="cut to the model's length"):
        found = poolbench.predict(run["model_path"], stored["id"].map(dna))
    np.testing.assert_allclose(found.filter(like="p_"), stored.filter(like="p_"), atol=1e-5)
    assert np.mean(found["prediction"] == stored["label"]) == pytest.approx(run["test"]["accuracy"])
