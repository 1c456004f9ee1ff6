"""The tests between methods, the choices before them, and the sentences after."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scikit_posthocs import posthoc_wilcoxon
from scipy import special, stats

from poolbench.analysis import paired
from poolbench.analysis.choices import choices_table, with_choices
from poolbench.analysis.collect import compare
from poolbench.analysis.comparisons import comparisons_table
from poolbench.analysis.metrics import score
from poolbench.config.briefs import Comparison

METHODS = ["max", "a", "b"]


def grid(datasets=1, methods=METHODS, kernels=(8,), seeds=3):
    cells = product([f"d{n}" for n in range(datasets)], kernels, methods, range(seeds))
    runs = pd.DataFrame(cells, columns=["dataset", "kernels", "pooling", "seed"])
    fixed = {"model": "motif_cnn", "status": "ok", "protocol": "standard", "chosen": True}
    return runs.assign(
        method=runs["pooling"], unit=runs["dataset"], model_path=runs.index, auc=0.8, **fixed
    )


def judged(runs, test_set=None, metric="auc", **brief):
    methods = dict(zip(runs["pooling"], runs["method"], strict=True))
    brief = Comparison(datasets=[], methods=methods, reference="max", **brief)
    return compare(runs, metric, brief, test_set or alike)


def alike(_, models):
    return np.arange(20) % 2, np.arange(20), [np.linspace(0, 1, 20)[:, None]] * len(models)


def many(rng, effect=0.0, **shape):
    """A method's luck on a data set is shared by its seeds and kernel counts."""
    runs = grid(**{"datasets": 14, "kernels": (8, 16)} | shape)
    luck = rng.normal(0, 0.01, len(runs))[runs.groupby(["dataset", "pooling"]).ngroup()]
    level = rng.uniform(0.6, 0.9, len(runs))[runs.groupby("dataset").ngroup()]
    noise = rng.normal(0, 0.004, len(runs))
    return runs.assign(auc=level + luck + noise + effect * (runs["pooling"] == "a"))


def one(rng, effect=0.0, of_seeds=0.1, copies=1, classes=2, records=150, seeds=3):
    """Methods that are equal on new records, but each with errors of its own on these."""
    runs, labels = grid(methods=METHODS[:2], seeds=seeds), np.arange(records) % classes
    truth = np.eye(classes)[labels] * (1 if classes == 2 else 3)
    quirks = {method: rng.normal(size=truth.shape) for method in METHODS}
    predictions = []
    for method in runs["pooling"]:
        skill = 1.5 + rng.normal(0, of_seeds) + effect * (method == "a")
        logits = skill * truth + quirks[method] + rng.normal(0, 0.2, truth.shape)
        chances = special.softmax(logits, axis=1).repeat(copies, axis=0)
        predictions.append(chances[:, 1:] if classes == 2 else chances)
    labels, groups = labels.repeat(copies), np.arange(records).repeat(copies)
    metric = "auc" if classes == 2 else "f1"
    runs[metric] = [score(labels, p, [metric])[metric] for p in predictions]
    return runs, lambda _, models: (labels, groups, [predictions[m] for m in models]), metric


def winners(verdict):
    return {finding.winner for finding in verdict.findings} - {None}


def claims_any(runs, test_set=None, metric="auc"):
    """That one method beats another, which any winner takes."""
    return (comparisons_table(runs, metric, "max", None, test_set)["outcome"] != "unclear").any()


def test_equal_methods_on_many_data_sets_seldom_get_any_claim():
    rng = np.random.default_rng(0)
    assert np.mean([claims_any(many(rng)) for _ in range(100)]) <= 0.06
    assert all(winners(judged(many(rng, 0.04))[1]) == {"a"} for _ in range(10))


@pytest.mark.parametrize(
    "world",
    [
        {"of_seeds": 0, "copies": 4},
        {"of_seeds": 0.5},
        {"of_seeds": 0, "classes": 60, "records": 80},
    ],
    ids=["duplicates", "unstable training", "tiny classes"],
)
def test_equal_methods_on_one_data_set_seldom_get_a_winner(world):
    rng = np.random.default_rng(0)
    assert np.mean([claims_any(*one(rng, **world)) for _ in range(100)]) <= 0.07


def test_a_planted_difference_is_found_on_one_data_set_but_not_from_one_seed():
    rng, planted = np.random.default_rng(0), {"effect": 1.2, "records": 600}
    assert all(winners(judged(*one(rng, **planted))[1]) == {"a"} for _ in range(10))
    table, verdict = judged(*one(rng, **planted, seeds=1))
    assert not winners(verdict)
    assert 0 < table["low"][0] < table["difference"][0] < table["high"][0]
    assert "One seed" in " ".join(verdict.caveats)
    assert "needs at least 6" in " ".join(verdict.caveats)


def test_the_table_equals_scikit_posthocs_and_scipy():
    runs = many(np.random.default_rng(1), 0.01, kernels=[8])
    table = judged(runs)[0]
    means = runs.groupby(["dataset", "pooling"], as_index=False)["auc"].mean()
    holm = posthoc_wilcoxon(means, "auc", "pooling", p_adjust="holm", method="exact")
    wide = means.pivot(index="dataset", columns="pooling", values="auc")
    assert list(table["against"]) == ["max", "max", "a"]
    for row in table.itertuples():
        assert row.p_holm == pytest.approx(holm.loc[row.method, row.against])
        interval = stats.ttest_rel(wide[row.method], wide[row.against]).confidence_interval()
        assert (row.low, row.high) == pytest.approx(interval)
        assert row.wins == (wide[row.method] > wide[row.against]).sum() == 14 - row.losses
        assert row.friedman_p == pytest.approx(stats.friedmanchisquare(*wide.T.to_numpy()).pvalue)
    assert table["p_holm_reference"].min() == pytest.approx(2 * table["p"][:2].min())


def test_data_sets_needed_are_those_of_the_arithmetic():
    assert [paired.datasets_needed(tests) for tests in (1, 10, 28, 66, 4)] == [6, 9, 11, 12, 8]


def test_a_lower_loss_wins():
    runs = many(np.random.default_rng(0), -0.05).rename(columns={"auc": "loss"})
    table, verdict = judged(runs, metric="loss")
    assert winners(verdict) == {"a"}
    assert (table["outcome"][0], table["wins"][0], table["difference"][0] < 0) == (
        "better",
        14,
        True,
    )


def test_a_margin_allows_no_practical_difference():
    runs = many(np.random.default_rng(0), datasets=40)
    assert "No practical difference" in judged(runs, margin=0.02)[1].findings[0].claim
    assert "No clear winner" in judged(runs, margin=0.0005)[1].findings[0].claim


@pytest.mark.parametrize("datasets", [1, 3, 12])
@pytest.mark.parametrize(
    "change, said",
    [
        (lambda runs: runs, "No clear winner among max, a and b"),
        (lambda runs: runs.query("seed == 0"), "No clear winner"),
        (lambda runs: runs.query("method == 'max'"), "Only max has a score"),
        (lambda runs: runs.assign(status="at_chance"), "No method did better than guessing"),
        (lambda runs: runs.assign(status="failed", auc=np.nan), "No model has a test AUC"),
        (lambda runs: spoilt(runs, "a", status="diverged"), "Runs that diverged"),
        (lambda runs: spoilt(runs, "max", status="failed", auc=np.nan), "among a and b"),
        (lambda runs: runs.assign(kernels=np.nan), "No clear winner"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_corner_cases_get_a_plain_answer(datasets, change, said):
    table, verdict = judged(change(grid(datasets)))
    text = " ".join(verdict.sentences())
    assert said in text
    assert "nan" not in text.lower().split()
    assert not winners(verdict)
    assert (table["p_holm"] == 1).all()


def test_copies_of_one_data_set_count_once():
    runs = grid(8, METHODS[:2], seeds=1)
    runs["auc"] += 0.1 * (runs["method"] == "a")
    assert winners(judged(runs)[1]) == {"a"}
    one_file = judged(runs, sources={f"d{n}": ["x.csv"] for n in range(8)})[1]
    one_content = judged(runs.assign(model_path="models/ab12/" + runs["method"] + "/model.keras"))[
        1
    ]
    for verdict in one_file, one_content:
        assert not winners(verdict)
        assert "count as one" in verdict.caveats[0]


def test_failing_on_the_hard_seed_wins_nothing():
    runs = grid(12, METHODS[:2])
    runs.loc[runs["seed"] == 0, "auc"] = np.tile([0.5, np.nan], 12)
    assert judged(runs)[0]["difference"].tolist() == [0]


def test_a_few_records_that_agree_show_no_equivalence():
    assert set(judged(grid(), margin=0.01)[0]["outcome"]) == {"unclear"}
    assert set(judged(grid(), margin=0.3)[0]["outcome"]) == {"equivalent"}


def spoilt(runs, method, **values):
    return runs.assign(**{k: runs[k].mask(runs["method"] == method, v) for k, v in values.items()})


def test_rates_and_variants_are_chosen_on_validation_alone():
    candidates = [
        ("max", 0.1, [0.6, 0.6]),
        ("max", 0.01, [0.7, 0.7]),
        ("x m=1", 0.1, [0.9, np.nan]),
        ("x m=1", 0.01, [0.5, 0.5]),
        ("x m=2", 0.1, [0.8, 0.7]),
        ("x m=2", 0.01, [0.7, 0.8]),
    ]
    runs = pd.DataFrame(candidates, columns=["pooling", "learning_rate", "validation_score"])
    runs = runs.explode("validation_score", ignore_index=True).astype({"validation_score": float})
    runs = runs.assign(dataset="d", kernels=np.nan, auc=1 - runs["validation_score"])
    methods = {"max": "max", "x m=1": "x", "x m=2": "x"}
    marked = with_choices(runs, methods, "auc")
    assert list(marked["best_rate"][::2]) == [False, True, False, True, True, False]
    assert list(marked["chosen"][::2]) == [False, True, False, False, True, False]
    assert list(choices_table(marked)["chosen"]) == list(marked["chosen"][::2])
    lowest = with_choices(runs, methods, "loss")
    assert list(lowest["chosen"][::2]) == [True, False, False, True, False, False]
