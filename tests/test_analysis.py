import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from poolbench.analysis.metrics import at_chance, curve_point, probabilities, score
from poolbench.analysis.overall import overall_table
from poolbench.analysis.tables import METRICS, runs_table, summary_table, with_yardsticks


def test_many_classes_are_scored_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    labels = rng.choice(4, 300, p=[0.5, 0.3, 0.15, 0.05])
    p = probabilities(rng.normal(size=(300, 4)) + np.eye(4)[labels])
    guesses = p.argmax(axis=1)
    confusion = metrics.multilabel_confusion_matrix(labels, guesses)
    assert score(labels, p) == pytest.approx(
        {
            "auc": metrics.roc_auc_score(labels, p, multi_class="ovr"),
            "auc_pr": metrics.average_precision_score(labels, p),
            "accuracy": metrics.accuracy_score(labels, guesses),
            "precision": metrics.precision_score(labels, guesses, average="macro"),
            "recall": metrics.recall_score(labels, guesses, average="macro"),
            "specificity": np.mean(confusion[:, 0, 0] / confusion[:, 0].sum(axis=1)),
            "f1": metrics.f1_score(labels, guesses, average="macro"),
            "mcc": metrics.matthews_corrcoef(labels, guesses),
            "loss": metrics.log_loss(labels, p),
        }
    )


@pytest.mark.parametrize("classes, outputs", [(2, 1), (5, 5)])
def test_the_best_of_ten_guesses_is_at_chance_and_a_signal_is_not(classes, outputs):
    rng, labels = np.random.default_rng(0), np.arange(200) % classes
    truth = np.eye(classes)[labels][:, -outputs:]

    def best_guess():
        tries = rng.normal(size=(10, 200, outputs))
        return probabilities(max(tries, key=lambda logits: np.sum(logits * (truth - truth.mean()))))

    assert np.mean([at_chance(labels, best_guess()) for _ in range(200)]) > 0.9
    assert at_chance(labels, probabilities(np.zeros((200, outputs))))
    assert not at_chance(labels, probabilities(rng.normal(size=(200, outputs)) + truth))


def test_ties_and_classes_that_the_test_set_lacks_are_scored_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    labels, present = rng.choice([0, 2, 3], 200), [0, 2, 3]
    logits = (rng.normal(size=(200, 5)) + np.eye(5)[labels]).round().clip(0, 1)
    p, truth = probabilities(logits), np.eye(5)[labels][:, present]
    ours = score(labels, p)
    assert ours["auc_pr"] == pytest.approx(metrics.average_precision_score(truth, p[:, present]))
    assert ours["f1"] == metrics.f1_score(labels, p.argmax(axis=1), labels=present, average="macro")
    assert curve_point(labels, logits).items() <= ours.items()


def test_a_test_set_of_one_class_has_only_the_scores_that_are_defined():
    labels, p = np.ones(4, int), np.array([[0.9], [0.8], [0.7], [0.1]])
    ours = score(labels, p)
    assert {name for name in ours if ours[name] is None} == {"auc", "auc_pr", "specificity", "mcc"}
    assert ours["accuracy"] == 0.75
    assert at_chance(labels, p)


def run(pooling, seed, auc, status="ok", **options):
    row = {"dataset": "d", "model": "motif_cnn", "pooling": pooling, "kernels": 8, "seed": seed}
    row |= {"protocol": "standard"}
    scores = {"test": dict.fromkeys(METRICS, auc), "validation": {"auc": 0.6}, "epochs": 3}
    return row | {"status": status, "options": options} | (scores if status != "failed" else {})


def test_the_summary_has_t_intervals_paired_differences_and_counts():
    runs = [run("max", seed, auc) for seed, auc in enumerate([0.7, 0.8, 0.75])]
    runs += [run("soft", 2, 0.5, "at_chance"), run("soft", 1, None, "failed"), run("soft", 0, 0.72)]
    runs += [run("once", 0, 0.9), run("never", 0, None, "failed")]
    summary = summary_table(runs_table(runs, "auc"), "auc", "max").set_index("pooling")
    interval = stats.ttest_1samp([0.7, 0.8, 0.75], 0).confidence_interval()
    assert list(summary.loc["max", ["auc_mean", "auc_low", "auc_high"]]) == pytest.approx(
        [0.75, *interval]
    )
    assert list(summary.loc["soft", ["runs", "at_chance", "diverged", "failed"]]) == [3, 1, 0, 1]
    assert summary.loc["soft", "auc_mean"] == pytest.approx(0.61)
    assert summary.loc["soft", "difference_mean"] == pytest.approx((0.02 - 0.25) / 2)
    assert list(summary.loc["soft", ["auc_low", "auc_high"]]) == [0, 1]
    assert list(summary.loc["once", ["auc_mean", "auc_low"]].isna()) == [False, True]
    assert summary.loc["never", "failed"] == 1


def test_an_option_gets_a_column_when_it_varies():
    runs = [run("max", 1, 0.7), run("a", 1, 0.7, m=1.0, q=10), run("b", 1, 0.7, m=1.0, q=5)]
    table = runs_table(runs, "auc")
    assert table[["pooling", "q"]].to_csv(index=False).split() == [
        "pooling,q",
        "max,",
        "a,10",
        "b,5",
    ]
    assert "m" not in table


@pytest.mark.parametrize("metric, sign", [("auc", 1), ("loss", -1)])
def test_data_sets_count_once_in_an_exact_one_sided_test(metric, sign):
    gains = np.array([0.05, 0.04, -0.03, 0.02, 0.01, 0.06, 0])
    runs = [
        run(method, seed, 0.7 + sign * gain * (method == "soft") + noise) | {"dataset": f"d{n}"}
        for n, gain in enumerate(gains)
        for method in ("max", "soft")
        for seed, noise in enumerate([0.1, -0.1])
    ]
    table = with_yardsticks(runs_table(runs, metric), published_auc={"d0": 0.6, "d1": 0.7})
    overall = overall_table(summary_table(table, metric, "max"), {f"d{n}" for n in range(7)})
    reference, soft = overall.to_dict("records")
    assert (soft["datasets"], soft["better"], soft["equal"], soft["worse"]) == (7, 5, 1, 1)
    assert soft["share_improved"] == pytest.approx(5 / 7)
    assert soft["mean"] - reference["mean"] == pytest.approx(sign * gains.mean())
    # Of the 64 ways to sign the ranks 1 to 6, five give the negative ones a sum of 3 or less.
    assert soft["wilcoxon_p_one_sided"] == pytest.approx(5 / 64)
    assert soft["auc_minus_published"] == pytest.approx(0.05 + sign * 0.045)
    assert soft["note"] == "demonstration on simulated data"


def test_methods_that_tie_everywhere_or_fail_give_no_winner():
    runs = [run("max", 1, 0.7), run("same", 1, 0.7), run("broken", 1, None, "failed")]
    overall = overall_table(summary_table(runs_table(runs, "auc"), "auc", "max"), ())
    assert list(overall["wilcoxon_p_one_sided"].fillna(-1)) == [-1, 1, -1]
    assert list(overall["datasets"]) == [1, 1, 0]


def test_a_method_that_fails_on_the_hard_set_does_not_look_better():
    runs = [run("max", 1, 0.95), run("soft", 1, 0.94)]
    runs += [r | {"dataset": "hard"} for r in (run("max", 1, 0.6), run("soft", 1, None, "failed"))]
    table = with_yardsticks(runs_table(runs, "auc"), published_auc={"d": 0.9})
    soft = overall_table(summary_table(table, "auc", "max"), (), {"d"}).iloc[1]
    assert list(soft[["mean", "reference_mean", "failed"]]) == pytest.approx([0.94, 0.95, 1])
    assert soft["note"] == (
        "soft has no score on 1 of 2 data sets; published AUCs are from other test records"
    )
