"""A paragraph for a paper's methods section, made from what was run."""

from typing import Any

import pandas as pd

from poolbench import __version__
from poolbench.analysis.metrics import METRIC_NAMES
from poolbench.analysis.paired import ALPHA
from poolbench.analysis.verdict import listing
from poolbench.config.datasets import STANDARD

_MODELS = {
    "motif_cnn": "a network with one convolutional layer (after Luo et al. 2020)",
    "barcode_cnn": "a shallow network that reads fixed positions (after Coronel et al. 2024)",
    "als_net": "ALS-Net on promoters selected in the training people (after Yin et al. 2019)",
}
_BALANCES = {"smote": "SMOTE", "oversample": "oversampling", "class_weight": "class weights"}


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def methods_paragraph(
    experiment: dict[str, Any], runs: pd.DataFrame, comparisons: pd.DataFrame, metric: str
) -> str:
    training, networks = experiment["training"], runs.dropna(subset="pooling")
    methods, rates = networks["method"].unique(), training["learning_rate"]
    kernels = experiment["kernels"] and (
        f", with {listing(experiment['kernels'], 99)} kernels "
        f"of length {experiment['kernel_length']}"
    )
    patience = (
        training["patience"] and f", stopping after {training['patience']} without improvement"
    )
    sentences = [
        f"We compared {listing(methods, 99)} pooling on "
        f"{_counted(networks['dataset'].nunique(), 'data set')} with poolbench {__version__}, in "
        f"{_MODELS[experiment['model']]}{kernels or ''}.",
        f"Each was trained from {_counted(len(experiment['seeds']), 'seed')} with "
        f"{training['optimiser'].replace('sgd', 'SGD').replace('ada', 'Ada')} (learning rate "
        f"{' or '.join(f'{rate:g}' for rate in rates)}, batch size {training['batch_size']}) "
        f"for up to {_counted(training['epochs'], 'epoch')}{patience or ''}, and the "
        "weights with the lowest validation loss were kept.",
    ]
    extras = {
        "scanned both strands": experiment["strands"] == "both",
        "started its kernels from enriched 6-mers": experiment["start"] == "words",
        f"used a dropout of {experiment['dropout']:g}": experiment["dropout"],
        f"had an L1 penalty of {experiment['l1']:g}": experiment["l1"],
        f"multiplied its learning rate by {training['decay']:g} after each epoch without "
        "improvement": training["decay"] != 1,
        "was validated with its weights averaged over each epoch": training["average_weights"],
        "had any shuffled negatives drawn anew for each epoch": training["fresh_shuffles"],
    }
    if used := [what for what, on in extras.items() if on]:
        sentences.append(f"Each model {listing(used, 99)}.")
    if balance := _BALANCES.get(experiment["balance"]["name"]):
        sentences.append(f"The training split alone was balanced by {balance}.")
    if (runs["protocol"] != STANDARD).any():
        sentences.append("Some data were balanced by SMOTE before they were split, which leaks.")
    if not networks["chosen"].all():
        sentences.append("Each method's settings were chosen by mean validation score.")
    name, tests = METRIC_NAMES.get(metric, metric), comparisons.dropna(subset="outcome")
    if tests["dataset"].notna().any():
        sentences.append(
            f"Test {name} was compared within each data set, with intervals that combine a "
            "Bayesian bootstrap over groups of related test records and a t interval over "
            "paired seeds."
        )
    elif len(tests):
        sentences.append(
            f"Test {name} was averaged over seeds, and methods were compared across data sets by "
            "two-sided Wilcoxon signed-rank tests."
        )
    if len(tests) and experiment["margin"]:
        sentences.append(
            f"Equivalence within {experiment['margin']:g} was judged by two one-sided tests."
        )
    if len(tests):
        count = _counted(len(tests) * (2 if experiment["margin"] else 1), "test")
        sentences.append(f"Holm's correction held the error rate over {count} at {ALPHA:.0%}.")
    return " ".join(sentences)
