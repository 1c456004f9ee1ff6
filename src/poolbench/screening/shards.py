"""One screening job: cross-validates a network for each promoter of a shard.

It reads the training people only. A promoter's scores are stored under all that decides them, so
a job that was killed, or a new number of shards, repeats none that finished.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from poolbench.analysis.metrics import probabilities, score
from poolbench.config.cells import TRAINING_VERSION
from poolbench.config.cohorts import PromoterTraining
from poolbench.config.settings import Training
from poolbench.data.split import assign
from poolbench.files import canonical, digest, read_json, write_json
from poolbench.genotypes.cohort import Cohort
from poolbench.genotypes.gather import relatives
from poolbench.training import runtime

if TYPE_CHECKING:
    from poolbench.screening.patterns import PatternEngine

STACK = 8  # networks side by side; always this many, so that none depends on its company
Scores = dict[str, float]


def shard(promoters: int, number: int, shards: int) -> range:
    """The promoters of a shard, counted from 1. Shards hold whole stacks, so some may be empty."""
    stacks = -(-promoters // STACK)
    return range(promoters)[
        stacks * (number - 1) // shards * STACK : stacks * number // shards * STACK
    ]


def screen(
    cohort: Cohort, promoters: Sequence[int], training: PromoterTraining, root: Path
) -> Iterator[tuple[int, Scores]]:
    """Each promoter's scores, as they become known."""

    @cache
    def engine() -> "PatternEngine":
        runtime.configure(threads=1)
        from poolbench.models.promoter_cnn import promoter_cnn
        from poolbench.screening.patterns import PatternEngine

        return PatternEngine(promoter_cnn(len(cohort.classes), training.seed))

    people = cohort.people.iloc[cohort.train]
    labels = people["label"].to_numpy(np.int64)
    folds = assign(relatives(people), labels, np.ones(training.folds), training.seed)
    settings = f"{TRAINING_VERSION} {len(cohort.classes)} {training.model_dump_json()}"
    shelf = root / "screening" / digest(labels, folds.astype(np.int64), settings.encode())
    shelf.mkdir(parents=True, exist_ok=True)

    waiting: list[tuple[int, np.ndarray, Path]] = []
    for promoter, (calls, _) in zip(promoters, cohort.windows(promoters), strict=True):
        window = np.ascontiguousarray(calls[cohort.train])
        path = shelf / f"{digest(window)}.json"
        if stored := _stored(path):
            yield promoter, stored
        else:
            waiting.append((promoter, window, path))
        if len(waiting) == STACK or (waiting and promoter == promoters[-1]):
            numbers, windows, paths = zip(*waiting, strict=True)
            results = cross_validate(engine(), np.stack(windows), labels, folds, training)
            for path, scores in zip(paths, results, strict=True):
                write_json(path, [scores, _seal(scores)])
            yield from zip(numbers, results, strict=True)
            waiting = []


def _stored(path: Path) -> Scores | None:
    try:
        scores, seal = read_json(path)
    except (FileNotFoundError, ValueError, TypeError):
        return None
    return scores if seal == _seal(scores) else None


def _seal(scores: Scores) -> str:
    return digest(canonical(scores).encode())


def cross_validate(
    engine: "PatternEngine",
    windows: np.ndarray,
    labels: np.ndarray,
    folds: np.ndarray,
    training: PromoterTraining,
) -> list[Scores]:
    """Each person is predicted by a network that did not see them, as its last epoch left it."""
    from poolbench.training.trainer import epoch_batches

    steps = Training(
        **training.model_dump(exclude={"folds", "seed"}), patience=None, optimiser="sgd"
    )
    filled, held_out, logits = np.resize(windows, (STACK, *windows.shape[1:])), [], []
    for fold in np.unique(folds):
        rows = np.flatnonzero(folds != fold)
        epochs = (epoch_batches(rows, labels, steps, n) for n in range(training.epochs))
        held_out.append(np.flatnonzero(folds == fold))
        logits.append(engine.train_and_predict(filled, epochs, held_out[-1]))
    truth = labels[np.concatenate(held_out)]
    return [_scores(truth, own) for own in np.hstack(logits)[: len(windows)]]


def _scores(labels: np.ndarray, logits: np.ndarray) -> Scores:
    """A network that diverged is scored as guessing."""
    diverged = not np.isfinite(logits).all()
    found = score(labels, probabilities(np.zeros_like(logits) if diverged else logits))
    return {name: round(found[name] or 0, 6) for name in ("auc", "accuracy")} | {
        "diverged": diverged
    }
