"""Motif files, kernels as motifs, Tomtom, and the workflow that joins them."""

import copy
import gzip
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from Bio import motifs as biopython
from helpers import (
    Project,
    as_sequences,
    plain_one_hot,
    random_dna,
    reverse_complement,
    small_dataset,
    zeng_text,
)
from sklearn.metrics import roc_auc_score

from poolbench.data.dataset import TEST, Dataset
from poolbench.data.jaspar import by_id
from poolbench.data.matrices import consensus, other_strand, read_motifs, write_meme
from poolbench.data.planted import BUILT_IN
from poolbench.errors import InputError
from poolbench.figures.logos import plot_logos
from poolbench.files import read_table
from poolbench.motifs.kernels import learned_motifs, sample_rows

COUNTS = np.array([[8, 1, 1, 0], [0, 10, 0, 0], [2, 2, 5, 1], [1, 0, 0, 9], [3, 3, 2, 2]])
ROWS = {base: " ".join(map(str, row)) for base, row in zip("ACGT", COUNTS.T, strict=True)}
FILES = {
    "jaspar": ">M1 first\n" + "".join(f"{base}  [ {row} ]\n" for base, row in ROWS.items()),
    "bare rows": "".join(f"{row}\n" for row in ROWS.values()),
    "rows in another order": "".join(f"{base}:\t{ROWS[base]}\n" for base in "TGCA"),
    "meme": "MEME version 4\n\nALPHABET= ACGT\n\nMOTIF M1 first\n"
    "log-odds matrix: alength= 4 w= 1\n 1 -2 3 4\n"
    "letter-probability matrix: alength= 4 w= 5 nsites= 1 E= 0\n"
    + "".join(" ".join(map(str, row / 10)) + "\n" for row in COUNTS)
    + "URL none\n",
    "transfac": "AC  M1\nXX\nID  first\nXX\nP0      A      C      G      T\n"
    + "".join(f"0{i + 1}\t" + "\t".join(map(str, row)) + "\tN\n" for i, row in enumerate(COUNTS))
    + "XX\nRN  [1]; RE0000231.\n//\n",
}


@pytest.mark.parametrize("form", FILES)
def test_motif_files_give_one_matrix_however_they_were_saved(form, tmp_path):
    text, path = FILES[form], tmp_path / "motif"
    saved = [text, "\ufeff" + text.replace("\n", "\r\n\r\n"), text.lower(), "My motifs\n" + text]
    for content in [*map(str.encode, saved), gzip.compress(text.encode())]:
        path.write_bytes(content)
        ((_, motif),) = read_motifs(path)
        np.testing.assert_allclose(motif, COUNTS / 10)
    path.write_text(text * 2 if form in {"jaspar", "meme", "transfac"} else f">a\n{text}>b\n{text}")
    assert len(read_motifs(path)) == 2


def test_a_matrix_of_unmarked_positions_is_not_taken_for_several_motifs(tmp_path):
    (tmp_path / "homer.motif").write_text(">AAAAAAAA mine 5.1\n" + "0.7 0.1 0.1 0.1\n" * 8)
    with pytest.raises(InputError, match="has 8 rows"):
        read_motifs(tmp_path / "homer.motif")


@pytest.mark.parametrize("form", FILES)
def test_a_motif_file_that_is_cut_off_is_refused(form, tmp_path):
    lines = FILES[form].splitlines()
    (tmp_path / "motif").write_text("\n".join(lines[: -4 if len(lines) > 5 else -1]))
    with pytest.raises(InputError, match="not a sound"):
        read_motifs(tmp_path / "motif")


def test_real_motif_files_equal_jaspars_own_entry(real_data):
    for path in (real_data / "motifs").iterdir():
        ((_, motif),) = read_motifs(path)
        np.testing.assert_allclose(motif, by_id("MA0139.1").motif, atol=1e-5)
    assert consensus(motif).upper() == "TGGCCACCAGGGGGCGCTA"


def test_biopython_reads_our_meme_files(tmp_path):
    write_meme(tmp_path / "m.meme", {"a one": (COUNTS / 10, 10), "b two": (COUNTS[:2] / 10, 20)})
    with (tmp_path / "m.meme").open() as file:
        first, second = biopython.parse(file, "minimal")
    assert (first.name, second.length) == ("a", 2)
    np.testing.assert_allclose([first.counts[base] for base in "ACGT"], COUNTS.T)


@pytest.mark.parametrize("strands", [1, 2])
def test_kernels_become_the_motifs_of_a_plain_loop(strands):
    rng, width = np.random.default_rng(0), 7
    texts = [random_dna(rng, rng.integers(10, 40)) for _ in range(120)]
    labels, splits = np.arange(120) % 2, np.arange(120) % 3
    data = Dataset(as_sequences(texts), labels, splits, ["0", "1"], [], 40, np.ones(2))
    kernel = rng.normal(size=(width, 4, 19)).astype(np.float32)
    bias = np.array([-100] + [-1] * 18, np.float32)
    learned = learned_motifs(data, sample_rows(data), kernel, bias, strands, 0)
    assert sorted(each.kernel for each in learned) == list(range(2, 20))
    assert [each.auc for each in learned] == sorted((each.auc for each in learned), reverse=True)

    used = np.flatnonzero(splits != TEST)
    for each in learned:
        counts, best = np.full((width, 4), 1e-4), []
        for row in used:
            scanned = [texts[row], reverse_complement(texts[row])][:strands]
            padded = [f"NNN{text}NNN" for text in scanned]
            sites = [text[i : i + width] for text in padded for i in range(len(texts[row]))]
            x = plain_one_hot(sites, width)
            scores = (x * kernel[:, :, each.kernel - 1]).sum(axis=(1, 2)) + bias[each.kernel - 1]
            best.append(scores.max())
            if labels[row] and scores.max() > 0:
                site = x[scores.argmax()]
                counts += site + (1 - site.sum(axis=1, keepdims=True)) / 4
        motif = counts / counts.sum(axis=1, keepdims=True)
        bits = 2 + (motif * np.log2(motif)).sum(axis=1)
        kept = np.flatnonzero(bits >= max(0.1, 0.1 * bits.max()))
        np.testing.assert_allclose(each.motif, motif[kept[0] : kept[-1] + 1], atol=1e-6)
        assert each.auc == pytest.approx(roc_auc_score(labels[used], best), abs=1e-3)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("motifs")
    for name in "train", "test":
        (folder / "sets/ap1").mkdir(parents=True, exist_ok=True)
        (folder / f"sets/ap1/{name}.data").write_text(zeng_text(len(name), 1200))
    (folder / "paper.csv").write_text("Our table\nname;AUC;AUC*\nAP1;0,5;0,75\nother;0,1;0,2\n")
    config = {
        "datasets": {
            "real": {"format": "zeng", "folder": "sets"},
            "ctcf": {"format": "simulated", "motifs": "ma0139.2", "length": 40, "records": 1500},
        },
        "experiments": {
            "name": "study",
            "datasets": ["real", "ctcf"],
            "pooling": {"name": "expectation", "m": [1, 3]},
            "reference": "expectation m=1",
            "kernels": 8,
            "kernel_length": 16,
            "seeds": [1],
            "training": {"epochs": 6},
            "motifs": {"top": 3},
            "published": {"path": "paper.csv", "column": "AUC*"},
        },
        "figures": {"formats": "svg"},
    }
    project = Project(folder, config)
    return project, project.run(), folder / "results/study"


def test_a_study_names_kernels_and_scores_recovery(study):
    project, _, results = study
    kernels = read_table(results / "motifs/ap1/kernels.tsv")
    assert list(kernels["rank"]) == [1, 2, 3] * 2
    assert kernels[kernels["rank"] == 1]["jaspar_family"].str.contains("Fos|Jun|B-ATF|bZIP").all()
    assert len(read_motifs(results / "motifs/ap1/kernels.meme")) == 6
    recovery = project.runs().groupby("dataset")["motif_recovery"]
    assert recovery.count().to_dict() == {"ap1": 0, "ctcf": 2}
    assert recovery.min()["ctcf"] > 6
    assert "MA0139.2 CTCF" in (results / "motifs/ctcf/logos.svg").read_text()
    assert kernels["jaspar_name"][0] in (results / "motifs/ap1/logos.svg").read_text()


def test_a_study_draws_its_sweep_and_shows_published_scores(study):
    project, output, results = study
    assert list(project.runs()["m"]) == [1, 3, 1, 3]
    assert list(project.runs()["published_auc"].fillna(0)) == [0.75, 0.75, 0, 0]
    assert "0.750" in output
    assert "were chosen on validation data" in output
    assert "Some data sets are simulated" in output
    assert project.runs()["auc_ceiling"][2] == pytest.approx(
        project.audit("ctcf")["test_auc_ceiling"]
    )
    assert "published" in (results / "figures/box.svg").read_text()
    assert "expectation, 8 kernels" in (results / "figures/sweep_m_violin.svg").read_text()
    assert "better on" in (results / "figures/differences.svg").read_text()


def test_outputs_that_leave_the_config_are_removed(study, tmp_path):
    project = Project(tmp_path, copy.deepcopy(study[0].config))
    shutil.copytree(study[0].folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "results/study/figures/mine.svg").touch()
    experiment = project.config["experiments"]
    experiment.update(datasets="ctcf", pooling="expectation", reference=None, published=None)
    experiment["metric"] = "motif_recovery"
    project.run()
    left = {Path(path).stem for path in project.written("study/figures/*")}
    assert left == {"violin", "box", "curves", "heatmap", "cost", "confusion", "mine"}
    assert [path.name for path in (tmp_path / "results/study/motifs").iterdir()] == ["ctcf"]
    assert project.runs()["validation_score"][0] > 0.8

    shutil.rmtree(tmp_path / "results/models")
    experiment["motifs"] = {"top": 2}
    assert "Run `poolbench verify`" in project.run(succeeds=False)


def test_untrained_kernels_do_not_recover_a_weak_motif(study):
    from poolbench.motifs.survey import _closest
    from poolbench.motifs.tomtom import among_decoys, load_targets

    known = load_targets(study[0].folder / "resources/jaspar/vertebrates.json")
    data, weak = small_dataset(2000, 100), BUILT_IN["long"]
    kernel = np.random.default_rng(0).uniform(-0.04, 0.04, (24, 4, 128)).astype(np.float32)

    def e_value():
        found = learned_motifs(data, sample_rows(data), kernel, np.zeros(128, np.float32), 1, 0)
        return _closest(dict(enumerate(found)), among_decoys(weak), known)["e_value"]

    assert e_value() > 0.05
    kernel[:23, :, 0] = np.log(4 * weak)
    assert e_value() < 1e-20


@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize("first, last", [(0, 11), (3, 15)])
def test_a_logo_is_drawn_over_the_columns_that_it_matches(study, flip, first, last):
    from poolbench.motifs.tomtom import compare, load_targets

    known = [
        each.motif for each in load_targets(study[0].folder / "resources/jaspar/vertebrates.json")
    ]
    planted = by_id("MA0139.2").motif
    part = planted[first:last]
    query = other_strand(part) if flip else part
    e_value, offset, reverse = (x[0, -1] for x in compare([query], [*known, planted]))
    model = {"dataset": "d", "pooling": "max", "kernels": 8, "learning_rate": 1, "seed": 1}
    run = model | {"model_path": "p", "validation_score": 1, "status": "ok", "protocol": "standard"}
    match = {"planted": "CTCF", "e_value": e_value, "motif": "q", "offset": offset}
    recovery = pd.DataFrame([model | match | {"strand": "reverse" if reverse else "forward"}])
    figure = plot_logos(pd.DataFrame([run]), "auc", None, recovery, {"q": query}, {"CTCF": planted})
    ours, truth = (
        {path.vertices.round(6).tobytes() for path in axes.collections[0].get_paths()}
        for axes in figure.axes
    )
    assert reverse == flip
    assert len(ours) > last - first
    assert ours < truth
