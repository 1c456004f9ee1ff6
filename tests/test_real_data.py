"""Published files."""

import json
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from helpers import TABLES_ONLY, Project, make_cell
from pydantic import TypeAdapter

from poolbench.config.cohorts import Genotypes, PromoterTraining
from poolbench.config.datasets import Bold, Definition, TrainAndTestFiles
from poolbench.data.dataset import TEST
from poolbench.data.prepare import prepare
from poolbench.data.sequences import BLANK
from poolbench.errors import InputError
from poolbench.genotypes.gather import gather
from poolbench.screening.shards import screen
from poolbench.training.cell import CellTrainer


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
    experiment["motifs"] = False
    project = Project(
        tmp_path, {"datasets": datasets, "experiments": [experiment], "bundle_size": 3}
    )
    project.run(*TABLES_ONLY)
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


def test_a_folder_of_deepbind_sets_gives_each_factors_motif(real_data, tmp_path):
    families = {"USF2": "bHLH-ZIP", "GABPA": "Ets-related", "SRF": "SRF"}
    sets = {"format": "deepbind", "folder": str(real_data / "chipseq/deepbind")}
    datasets = {"factors": sets | {"only": [f"{factor}_*" for factor in families]}}
    table = {"path": str(real_data / "chipseq/published_auc/deepbind2015_auc.csv")}
    experiment = {"name": "study", "datasets": "factors", "pooling": "expectation", "kernels": 16}
    experiment |= {"recipe": "tuned", "seeds": [1], "published": table | {"column": "DeepBind*"}}
    project = Project(tmp_path, {"datasets": datasets, "experiments": [experiment]})
    project.run("--until", "collect", "motifs")
    runs = project.runs()
    assert len(runs) == 3
    assert (runs["auc"] > runs["published_auc"] - 0.02).all()
    for name in runs["dataset"]:
        top = pd.read_csv(tmp_path / "results/study/motifs" / name / "kernels.tsv", sep="\t")[:3]
        assert top["jaspar_family"].str.contains(families[name.split("_")[0]]).any()


@pytest.mark.parametrize(
    "path, settings, records, classes",
    [
        ("bold_v4/Coelioxys.fas.gz", {}, 137, 5),
        ("bold_v4/Coelioxys_combined.tsv.gz", {}, 137, 5),
        ("bold_v5/Drosophila.tsv.gz", {}, 16_789, 76),
        ("fish/vlf_fish_aligned.fas.gz", {}, 1766, 23),
        ("large/mammalia.fas.gz", {"format": "fasta", "label_pattern": "([^;]+)$"}, 41_001, 381),
    ],
)
def test_barcode_files_load_and_split_without_leaks(real_data, path, settings, records, classes):
    source = {"format": "bold", "path": real_data / "barcodes" / path, "min_class_size": 20}
    source |= {"uncertain_names": "keep" if "Coelioxys" in path else "drop"} | settings
    dataset, _, audit = prepare(TypeAdapter(Definition).validate_python(source))
    assert (len(dataset.labels), len(dataset.classes), dataset.length) == (records, classes, 655)
    assert audit["files"]["path"]["aligned"] > 0.99 * records
    assert not any(count for leak in audit["leaks"].values() for count in leak.values())

    # Without the package's own idea of a relative: no test record lies within one of its class.
    seen = defaultdict(set)
    for row in np.flatnonzero(dataset.splits != TEST):
        seen[dataset.labels[row]].add(dataset.sequences[row])
    for row in dataset.rows(TEST):
        bases = dataset.sequences[row].strip(bytes([BLANK]))
        assert not any(bases in other for other in seen[dataset.labels[row]])


def test_an_export_of_specimens_alone_is_said_to_have_no_sequences(real_data):
    path = real_data / "barcodes/bold_v4/specimen_only_no_sequences.tsv.gz"
    with pytest.raises(InputError, match="has no sequences"):
        prepare(Bold(format="bold", path=path))


def test_capsules_classify_myc(real_data):
    (train,) = (real_data / "chipseq/deepbind").glob("MYC_*_AC.seq.gz")
    source = TrainAndTestFiles(format="deepbind", train=train, test=str(train).replace("_AC", "_B"))
    cell = make_cell("capsule", kernels=None, kernel_length=None, training={"epochs": 4})
    (trained,) = CellTrainer(prepare(source).dataset, "cpu")([cell])
    assert trained.result["test"]["auc"] >= 0.85


def test_screening_ranks_a_genes_own_promoter_high_for_its_expression(real_data, tmp_path):
    folder, gene = real_data / "genotypes/geuvadis_chr22", "ENSG00000100321.10"
    genes = folder / "genes.50percent.chr22.bed.gz"
    expression = pd.read_csv(genes, sep="\t", index_col=3).loc[gene].iloc[5:].astype(float)
    labels = (expression > expression.median()).rename("label")
    labels.to_csv(tmp_path / "labels.csv", index_label="id")
    source = Genotypes(
        format="genotypes",
        path=folder / "genotypes.chr22.vcf.gz",
        genes=genes,
        phenotypes=tmp_path / "labels.csv",
        split={"fractions": [0.65, 0.1, 0.25]},
    )
    cohort = gather(source, tmp_path / "cohort.h5")
    assert (len(cohort.people), len(cohort.promoters)) == (358, 607)
    (own,) = np.flatnonzero(cohort.promoters["gene"] == gene)
    scores = dict(screen(cohort, [own, *range(0, 600, 90)], PromoterTraining(), tmp_path))
    assert scores.pop(own)["auc"] > 0.1 + max(other["auc"] for other in scores.values())
