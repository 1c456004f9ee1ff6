"""ALS-Net, its optimiser, its baselines, and a cohort through the real Snakemake."""

from dataclasses import replace

import keras
import numpy as np
import pandas as pd
import pytest
from helpers import Project, make_cell, make_training, small_dataset, vcf_text
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import poolbench
from poolbench.analysis.confounding import batch_scores
from poolbench.baselines import classical
from poolbench.baselines.run import run_baseline
from poolbench.config.cohorts import SimulatedGenotypes
from poolbench.data.dataset import TEST, TRAIN
from poolbench.errors import InputError
from poolbench.files import read_table
from poolbench.genotypes.gather import gather
from poolbench.genotypes.selection import prepare_cohort
from poolbench.genotypes.simulate import simulate_cohort
from poolbench.models import build
from poolbench.training.optimisers import adagrad, step_sizes

SMALL = SimulatedGenotypes(
    people=500, chromosomes=2, promoters=8, causal=2, heritability=0.9, confounding=0.6
)


def als_net(pooling, promoters, classes=2):
    cell = make_cell(pooling, model="als_net", kernels=None, kernel_length=None)
    return build(cell, classes, 64 * promoters)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    cohort = gather(SMALL, tmp_path_factory.mktemp("cohort") / "cohort.h5")
    promoters = cohort.promoters.assign(selected=cohort.promoters["causal"], diverged=False)
    return prepare_cohort(cohort, promoters).dataset


def test_als_net_has_the_published_size_and_takes_any_promoters_and_pooling():
    assert als_net("average", 32).count_params() == 842_098
    chances = als_net("capsule", 3, classes=4)(np.ones((2, 192, 1), "float32"))
    np.testing.assert_allclose(np.sum(chances, axis=1), [1, 1], atol=1e-6)


def test_adagrad_with_decay_equals_keras():
    rates = keras.optimizers.schedules.InverseTimeDecay(0.002, 1, 0.1)
    theirs, weights = keras.optimizers.Adagrad(rates, 0), keras.Variable(np.ones(5, "float32"))
    training = make_training(optimiser="adagrad", learning_rate=0.002, step_decay=0.1)
    ours, gradients = (np.ones(5), 0, 0), np.random.default_rng(0).normal(size=(9, 5))
    for gradient, rate in zip(gradients, step_sizes(training, 0, 9), strict=True):
        theirs.apply([keras.ops.convert_to_tensor(gradient, "float32")], [weights])
        ours = adagrad(*ours, gradient, rate)
    np.testing.assert_allclose(ours[0], weights.numpy(), atol=2e-6)


def test_a_simulated_cohort_has_linkage_and_a_batch_that_follows_the_label():
    calls, genes, people = simulate_cohort(SMALL)
    sites = np.array([site.calls for site in calls.read(np.arange(300), np.arange(500))])
    r2 = np.corrcoef(sites) ** 2
    assert np.diag(r2, 1).mean() > 5 * np.diag(r2, 250).mean()
    assert genes.groupby("chromosome")["causal"].sum().tolist() == [1, 1]
    cases = people.groupby("batch")["label"].mean().tolist()
    assert cases == pytest.approx([0.2, 0.8, 0.2, 0.8], abs=0.1)


@pytest.mark.parametrize("name", classical.CLASSIFIERS)
def test_a_baseline_learns_from_genotypes_or_dna_and_never_from_test_labels(
    name, data, monkeypatch
):
    model = classical.CLASSIFIERS[name]()
    fewer = {"n_estimators": 20} if "n_estimators" in model.get_params() else {}
    monkeypatch.setitem(classical.CLASSIFIERS, name, lambda: model.set_params(**fewer))
    run, predictions = run_baseline(name, data)
    assert run["test"]["auc"] > 0.75
    blind = replace(data, labels=np.where(data.splits == TEST, 1 - data.labels, data.labels))
    assert run_baseline(name, blind)[1]["p_case"].equals(predictions["p_case"])
    assert run_baseline(name, small_dataset())[1]["p_1"].between(0, 1).all()


def test_logistic_and_batch_only_equal_the_same_done_by_hand(data):
    x, train, test = data.inputs[:, :, 0].astype("f4"), data.rows(TRAIN), data.rows(TEST)
    model = LogisticRegression(C=10, max_iter=5000).fit(x[train], data.labels[train])
    ours = run_baseline("logistic", data)[1]["p_case"]
    np.testing.assert_allclose(ours, model.predict_proba(x[test])[:, 1], atol=1e-4)

    batches = pd.Series(data.batches)
    shares = pd.Series(data.labels)[train].groupby(batches).mean()
    run, predictions = run_baseline("batch_only", data)
    np.testing.assert_allclose(predictions["p_case"], batches[test].map(shares), atol=0.01)
    assert (run["test"]["auc_within_batch"], run["test"]["batch_share"]) == (0.5, 1)
    assert run_baseline("batch_only", replace(data, batches=None))[0] is None


def test_batch_scores_tell_the_label_from_the_batch():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=3000)
    batches = labels ^ (rng.random(3000) < 0.2)
    honest = labels + rng.normal(size=3000)
    scores = batch_scores(labels, honest, batches)
    groups = [batches == batch for batch in (0, 1)]
    aucs = [roc_auc_score(labels[own], honest[own]) for own in groups]
    pairs = [np.prod(np.bincount(labels[own])) for own in groups]
    assert scores["auc_within_batch"] == pytest.approx(np.average(aucs, weights=pairs))
    assert abs(scores["batch_share"]) < 0.01
    assert batch_scores(labels, honest + 3 * batches, batches)["batch_share"] > 0.4


def test_a_cohort_goes_from_a_vcf_to_tables_and_figures(tmp_path):
    calls, genes, people = simulate_cohort(SMALL.model_copy(update={"chromosomes": 1}))
    sites = [site.calls for site in calls.read(calls.sites.index, people.index)]
    (tmp_path / "c.vcf").write_text(vcf_text(people["id"], calls.sites["position"], sites))
    bed = genes.assign(first=genes["start"] - 1, score=0)
    bed = bed[["chromosome", "first", "start", "gene", "score", "strand"]]
    bed.to_csv(tmp_path / "genes.bed", sep="\t", header=False, index=False)
    people[["id", "label", "batch"]].sample(frac=1).to_csv(tmp_path / "p.csv", index=False)
    cohort = {"format": "genotypes", "path": "c.vcf", "genes": "genes.bed", "phenotypes": "p.csv"}
    cohort["screening"] = {"keep": 2, "folds": 2, "epochs": 10, "shards": 2}
    experiment = {"name": "study", "datasets": "cohort", "pooling": "capsule", "seeds": [1]}
    experiment |= {"baselines": "logistic", "training": {"epochs": 5}}
    config = {"datasets": {"cohort": cohort}, "experiments": [experiment]}
    project = Project(tmp_path, config | {"figures": {"formats": "png", "dpi": 50}})
    assert "is best" not in project.run()

    promoters = read_table(tmp_path / "results/datasets/cohort/promoters.tsv")
    assert set(promoters["gene"][promoters["selected"]]) == set(genes["gene"][genes["causal"]])
    aucs = project.runs().set_index("model")["auc"]
    assert list(aucs.index) == ["als_net", "logistic", "batch_only"]
    assert aucs.min() > 0.7
    assert project.written("datasets/cohort/promoters.png")

    model = tmp_path / project.runs()["model_path"][0]
    stored = read_table(model.with_name("predictions.tsv")).set_index("id")["p_1"]
    scored = poolbench.predict(model, tmp_path / "c.vcf").set_index("id")["p_1"]
    np.testing.assert_allclose(scored[stored.index], stored, atol=1e-5)
    # The same people, from a file whose reference is the other allele.
    turned = vcf_text(people["id"], calls.sites["position"], 2 - np.array(sites), "chr1")
    (tmp_path / "turned.vcf").write_text(turned.replace("\tA\tG\t", "\tG\tA\t"))
    assert poolbench.predict(model, tmp_path / "turned.vcf")["p_1"].tolist() == scored.tolist()
    (tmp_path / "moved.vcf").write_text(vcf_text(people["id"], calls.sites["position"] + 1, sites))
    with pytest.raises(InputError, match="one assembly"):
        poolbench.predict(model, tmp_path / "moved.vcf")

    before = project.written("models/**/*")
    cohort["screening"]["shards"] = 1
    project.run()
    assert project.written("models/**/*") == before
