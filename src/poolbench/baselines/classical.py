"""scikit-learn's classifiers, with the settings of Yin et al. 2019.

They read a cohort's selected calls, as the networks do, or the 6-mer counts of sequences.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from poolbench.baselines.chances import fitted_softmax
from poolbench.baselines.nearest_neighbour import kmer_profiles
from poolbench.data.dataset import TEST, TRAIN, VALIDATION, Dataset
from poolbench.data.sequences import Sequences
from poolbench.errors import InputError

MOST_FOR_SVM = 50_000  # training records; its time grows with their square or faster
CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "logistic": lambda: LogisticRegression(C=10, max_iter=5000),
    "svm": lambda: SVC(gamma=0.001, break_ties=True),
    "random_forest": lambda: RandomForestClassifier(1000, max_depth=5, random_state=0),
    "adaboost": lambda: AdaBoostClassifier(
        DecisionTreeClassifier(max_depth=3), n_estimators=1000, random_state=0
    ),
}


def classical(name: str, data: Dataset) -> np.ndarray:
    train, held_out = data.rows(TRAIN), np.concatenate([data.rows(VALIDATION), data.rows(TEST)])
    model = CLASSIFIERS[name]()
    if name == "svm" and len(train) > MOST_FOR_SVM:
        raise InputError(f"svm takes at most {MOST_FOR_SVM:,} training records. Try logistic.")
    if name == "svm" and isinstance(data.inputs, Sequences):
        model.set_params(gamma="scale")  # the paper's suits calls, not counts of unit length
    model.fit(_features(data, train), data.labels[train])
    features, chances = _features(data, held_out), np.zeros((len(held_out), len(data.classes)))
    if name != "svm":
        chances[:, model.classes_] = model.predict_proba(features)
        return chances
    margins = model.decision_function(features)
    scores = chances - np.inf
    scores[:, model.classes_] = np.c_[-margins, margins] / 2 if margins.ndim == 1 else margins
    return fitted_softmax(scores, data.labels[data.rows(VALIDATION)])


def _features(data: Dataset, rows: np.ndarray) -> Any:
    if not isinstance(data.inputs, Sequences):
        return data.inputs[rows, :, 0].astype(np.float32)
    counts = kmer_profiles(data.inputs, rows)
    counts.indices, counts.indptr = counts.indices.astype(np.int32), counts.indptr.astype(np.int32)
    return counts
