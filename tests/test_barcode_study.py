"""The shipped barcode study, shrunk, through the real Snakemake."""

import gzip

import pandas as pd
import pytest
import yaml
from helpers import REPOSITORY, Project, specimens
from sklearn import metrics

from poolbench.files import read_table


def test_the_study_runs_both_ways_and_labels_the_leak_everywhere(tmp_path):
    config = yaml.safe_load(
        (REPOSITORY / "config/studies/horizontal_sequence_pooling.yaml").read_text()
    )
    for experiment in config["experiments"]:
        assert len(experiment["pooling"]) == 5
        experiment.update(pooling=["hsp"], seeds=[1], training={"epochs": 3, "batch_size": 8})
    project = Project(tmp_path, config | {"figures": {"formats": ["svg"]}})
    (tmp_path / "data").mkdir()
    records = [f">{id} Mammalia;{name}\n{dna}\n" for id, name, dna in specimens([90, 30, 20, 19])]
    (tmp_path / "data/mammalia.fas.gz").write_bytes(gzip.compress("".join(records).encode()))
    output = project.run()
    assert "Dropped from 159 records: 19 in classes under `min_class_size`" in output
    assert "barcodes_leaking (leaking: SMOTE before split)" in output
    assert (tmp_path / "results/datasets/barcodes/balanced/smote.json").exists()

    for experiment, dataset in ("hsp_leak_free", "barcodes"), ("hsp_leaking", "barcodes_leaking"):
        results, own = tmp_path / "results" / experiment, tmp_path / "results/datasets" / dataset
        runs = project.runs(experiment).set_index("model")
        assert list(runs["status"]) == ["ok", "ok"]
        assert set(read_table(results / "summary.tsv")["metric"]) == {"f1"}
        count = 64 * 13 + (163 * 2 + 1) * 256 + 257 * 3
        assert list(read_table(results / "parameters.tsv")["parameters"]) == [count]
        assert read_table(results / "curves.tsv").notna().all(axis=1).tolist() == [True] * 3

        stored = (tmp_path / runs["model_path"]["barcode_cnn"]).parent
        predictions = {
            "barcode_cnn": stored / "predictions.tsv",
            "nearest_neighbour": own / "baselines/nearest_neighbour.tsv",
        }
        for model, path in predictions.items():
            table = pd.read_csv(path, sep="\t")
            guesses = table.filter(regex="^p_").idxmax(axis=1).str[2:]
            f1 = metrics.f1_score(table["label"], guesses, average="macro")
            assert runs["f1"][model] == pytest.approx(f1)

        shown = [*results.glob("*.tsv"), *results.glob("figures/*"), *predictions.values()]
        shown = [path for path in shown if path.stem not in {"choices", "comparisons"}]  # no rows
        shown += [
            results / "tables/ranking.md",
            own / "splits.tsv",
            own / "audit.json",
            stored / "history.tsv",
        ]
        assert len(shown) == 19
        for path in shown:
            assert ("leaking: SMOTE" in path.read_text()) == (experiment == "hsp_leaking"), path
        assert "nearest_neighbour" in (results / "figures/violin.svg").read_text()
