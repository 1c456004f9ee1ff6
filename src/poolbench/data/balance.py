"""Evens out the classes of the training split. Validation and test records are never read."""

from dataclasses import replace
from typing import Any

import numpy as np

from poolbench.config.settings import Balance
from poolbench.data.dataset import TRAIN, Dataset
from poolbench.data.sequences import Sequences

SMOTE_THRESHOLD = 47  # Coronel et al. 2024
NEIGHBOURS = 5
MOST_GROWTH = 3  # by default, oversampling lifts no class past this many times the mean size


def balance(data: Dataset, settings: Balance) -> tuple[Dataset, dict[str, Any]]:
    """The data with records added to training or with class weights, and what was done."""
    train = data.rows(TRAIN)
    sizes = np.bincount(data.labels[train], minlength=len(data.classes))
    if settings.name == "class_weight":
        weights = len(train) / np.count_nonzero(sizes) / np.maximum(sizes, 1)
        balanced = replace(data, class_weights=weights)
        done: dict[str, Any] = {"weights": dict(zip(data.classes, weights.tolist(), strict=True))}
    else:
        usual = (
            SMOTE_THRESHOLD if settings.name == "smote" else MOST_GROWTH * sizes[sizes > 0].mean()
        )
        target = int(min(settings.threshold or usual, sizes.max()))
        small = np.flatnonzero((sizes > 0) & (sizes < target))
        classes = [train[data.labels[train] == label] for label in small]
        if settings.name == "smote":
            lifted = replace(data, inputs=data.sequences + _smote(data.sequences, classes, target))
        else:
            lifted = _with_repeats(data, classes, target)
        labels = np.repeat(small, target - sizes[small])
        balanced = replace(
            lifted,
            labels=np.concatenate([data.labels, labels]),
            splits=np.concatenate([data.splits, np.full(len(labels), TRAIN)]),
        )
        done = {
            "lifted_to": target,
            "records_added": len(labels),
            "added": {data.classes[c]: int(target - sizes[c]) for c in small},
        }
        if settings.name == "smote":
            few = [c for c in small if 1 < sizes[c] <= NEIGHBOURS]
            done["fewer_neighbours"] = {data.classes[c]: int(sizes[c] - 1) for c in few}
            done["single_record_repeated"] = [data.classes[c] for c in small if sizes[c] == 1]
    facts = {"method": settings.name, "fingerprint": balanced.fingerprint()}
    return balanced, facts | {"training_records": len(train)} | done


def _with_repeats(data: Dataset, classes: list[np.ndarray], target: int) -> Dataset:
    """Each record of a class is repeated as often as any other, give or take one."""
    rng = np.random.default_rng(0)
    chosen = [r for rows in classes for r in np.resize(rng.permutation(rows), target - len(rows))]
    if isinstance(data.inputs, Sequences):
        return replace(data, inputs=data.inputs + Sequences.join([data.inputs[r] for r in chosen]))
    batches = data.batches and data.batches + [data.batches[row] for row in chosen]
    return replace(data, inputs=np.concatenate([data.inputs, data.inputs[chosen]]), batches=batches)


def _smote(sequences: Sequences, classes: list[np.ndarray], target: int) -> Sequences:
    from imblearn.over_sampling import SMOTE

    made = []
    # A class at a time, so that memory follows the class and each has its own neighbour count.
    for number, rows in enumerate(classes):
        wanted = target - len(rows)
        parents = sequences.one_hot(np.resize(rows, max(len(rows), 2)))  # a lone record twice
        smote = SMOTE(
            sampling_strategy={0: len(parents) + wanted},
            k_neighbors=min(NEIGHBOURS, len(parents) - 1),
            random_state=number,
        )
        # imbalanced-learn insists on a second class, which it does not read.
        flat = np.pad(parents.reshape(len(parents), -1), [(0, 1), (0, 0)])
        resampled, _ = smote.fit_resample(flat, [0] * len(parents) + [1])
        made += list(resampled[-wanted:].reshape(wanted, -1, 4).astype(np.float16))
    return Sequences.blended(made)
