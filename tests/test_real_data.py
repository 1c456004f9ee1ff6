"""Published ChIP-seq files, through the real Snakemake."""

import json

import pandas as pd
from helpers import Project


def test_max_pooling_reaches_zengs_published_auc(real_data, tmp_path):
    datasets = {
        d.name: {
            "format": "zeng",
            "train": str(d / "train.data.gz"),
            "test": str(d / "test.data.gz"),
        }
        for d in (real_data / "chipseq/zeng").iterdir()
    }
    experiment = {"name": "study", "datasets": list(datasets), "pooling": "max", "kernels": 128}
    project = Project(tmp_path, {"datasets": datasets, "experiments": [experiment]})
    project.run()
    published = pd.read_csv(real_data / "chipseq/published_auc/zeng2016_9_models.csv")
    published = published.set_index("data_set")["1layer_128motif"]
    ours = project.runs().groupby("dataset")["auc"].mean()
    assert len(ours) == 2
    for name, auc in ours.items():
        assert auc >= published[name] - 0.02
        audit = json.loads((tmp_path / "results/datasets" / name / "audit.json").read_text())
        assert audit["leaks"]["validation_in_train"]["same_locus_or_shuffle"] == 0
        twins = audit["leaks"]["test_in_train"]["same_locus_or_shuffle"]
        assert 0.65 < twins / sum(audit["splits"]["test"].values()) < 0.85


def test_the_deepbind_sets_run_as_one_experiment(real_data, tmp_path):
    datasets = {
        path.name.removesuffix("_AC.seq.gz"): {
            "format": "deepbind",
            "train": str(path),
            "test": str(path).replace("_AC.seq", "_B.seq"),
        }
        for path in (real_data / "chipseq/deepbind").glob("*_AC.seq.gz")
    }
    experiment = {"name": "study", "datasets": list(datasets), "pooling": "max", "kernels": 16}
    experiment |= {"seeds": [1], "training": {"epochs": 3}}
    project = Project(tmp_path, {"datasets": datasets, "experiments": [experiment]})
    project.run()
    runs = project.runs()
    assert len(runs) == 12
    assert set(runs["status"]) == {"ok"}
    assert runs["auc"].min() > 0.7
