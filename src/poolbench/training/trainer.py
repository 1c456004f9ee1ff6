"""The training loop: epochs, early stopping and best weights, for a stack of cells."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import keras
import numpy as np

from poolbench.analysis.metrics import curve_point
from poolbench.config.settings import Training
from poolbench.data.sequences import Sequences, outlier_length
from poolbench.training.dense import DenseEngine
from poolbench.training.first_layer import can_look_up
from poolbench.training.lookup import LookupEngine
from poolbench.training.memory import release_freed_memory
from poolbench.training.optimisers import step_sizes
from poolbench.training.step import (
    Batches,
    Engine,
    Parameters,
    State,
    select,
    stack,
)

PREDICTION_POSITIONS = 2**17  # a batch that hides the cost of a call, and needs little memory
SNAPSHOTS = 8  # of the weights in an epoch, where they are averaged
MOST_LOGITS = 2**24  # for a cell's training curve; past that, it shows the epoch's last batches


@dataclass
class Fit:
    """One cell's training. Until it has a finite epoch, its weights are zeros, which guess."""

    cell: int
    best: Parameters
    best_epoch: int = 0
    best_loss: float = np.inf
    diverged: bool = False
    history: list[dict[str, float]] = field(default_factory=list)

    def record(self, parameters: Parameters, scores: dict[str, float]) -> None:
        epoch = len(self.history) + 1
        self.history.append({"epoch": epoch} | scores)
        loss, validation_loss = scores["loss"], scores["validation_loss"]
        finite = (
            np.isfinite([loss, validation_loss]).all() and np.isfinite(parameters.weights).all()
        )
        self.diverged = not finite
        if finite and validation_loss < self.best_loss:
            self.best, self.best_epoch, self.best_loss = parameters, epoch, validation_loss

    @property
    def epochs_without_gain(self) -> int:
        return len(self.history) - self.best_epoch

    def finished(self, training: Training) -> bool:
        stalled = training.patience is not None and self.epochs_without_gain >= training.patience
        return self.diverged or stalled or len(self.history) == training.epochs


def engine_for(
    model: keras.Model,
    inputs: Sequences | np.ndarray,
    optimiser: str = "adam",
    on_gpu: bool = False,
) -> Engine:
    """The fastest way to run `model`, and any model that differs from it only in its seed."""
    if (
        not on_gpu
        and optimiser == "adam"
        and isinstance(inputs, Sequences)
        and can_look_up(model, len(inputs.blends) > 0)
    ):
        return LookupEngine(model, inputs)
    return DenseEngine(model, inputs, optimiser, whole_epochs=on_gpu)


def fit(
    engine: Engine,
    initial: Sequence[Parameters],
    labels: np.ndarray,
    train_rows: np.ndarray,
    validation_rows: np.ndarray,
    training: Training,
    class_weights: np.ndarray | None = None,
    before_epoch: Callable[[int], None] | None = None,
) -> Iterator[Fit]:
    """Train a stack of cells on shared batches, and yield each as it stops."""
    fits = [Fit(i, p._replace(weights=np.zeros_like(p.weights))) for i, p in enumerate(initial)]
    state = State.at_start(stack(initial))
    long = engine.lengths[train_rows] > outlier_length(engine.lengths[train_rows].mean())
    train_rows, long_rows = train_rows[~long], train_rows[long]
    weights = np.ones(labels.max() + 1) if class_weights is None else class_weights

    if len(fits) == 1 or isinstance(engine, LookupEngine):
        # Compile on one batch, or the first of the stacks in turn would pay for it.
        engine.train(state, epoch_batches(train_rows[: training.batch_size], labels, training, 0))
    outputs = predict(engine, state.parameters, validation_rows[:1]).shape[2]

    for epoch in range(training.epochs):
        start = time.perf_counter()
        if before_epoch:
            before_epoch(epoch)
        batches = epoch_batches(train_rows, labels, training, epoch)
        if len(long_rows):
            state = engine.train(state, _weighted(_singly(long_rows, labels, batches), weights))[0]
        state, candidates, losses, seen_logits, seen_labels = _train(
            engine, state, _weighted(batches, weights), outputs, training.average_weights
        )
        logits = predict(engine, candidates, validation_rows)
        per_record = [engine.criterion(own, labels[validation_rows]) for own in logits]
        validation_losses = np.asarray(per_record, float).mean(axis=1)
        scores = [
            {"loss": losses[i], "validation_loss": validation_losses[i]}
            | curve_point(seen_labels, seen_logits[i])
            | curve_point(labels[validation_rows], logits[i], prefix="validation_")
            for i in range(len(fits))
        ]
        share = {"seconds": (time.perf_counter() - start) / len(fits)}
        for i, one in enumerate(fits):
            one.record(select(candidates, i), scores[i] | share)
        decays = [training.decay if one.epochs_without_gain else 1 for one in fits]
        state = state._replace(pace=state.pace * np.array(decays, np.float32))

        if time.perf_counter() - start > 1:  # too costly after a short epoch
            release_freed_memory()

        going = np.flatnonzero([not one.finished(training) for one in fits])
        yield from (one for one in fits if one.finished(training))
        if len(going) == 0:
            return
        if len(going) < len(fits):
            fits, state = [fits[i] for i in going], select(state, going)


class _Epoch(NamedTuple):
    state: State
    candidates: Parameters  # to validate, and to keep if they are the best
    losses: np.ndarray
    logits: np.ndarray  # as they were in the last steps
    labels: np.ndarray  # of those logits


def _train(engine: Engine, state: State, batches: Batches, outputs: int, average: bool) -> _Epoch:
    steps, losses, total = np.arange(len(batches.rows)), [], np.float32(0)
    fitting = batches.rows.size * outputs // MOST_LOGITS + 1
    parts = np.array_split(steps, min(max(fitting, SNAPSHOTS if average else 1), len(steps)))
    seen: deque = deque(maxlen=max(len(parts) // fitting, 1))
    for part in parts:
        some = select(batches, part)
        state, part_losses, logits = engine.train(state, some)
        losses.append(part_losses)
        seen.append((logits[:, some.shares > 0], some.labels[some.shares > 0]))
        total = total + np.asarray(state.parameters.weights)
    candidates = state.parameters
    if average:
        candidates = candidates._replace(weights=total / len(parts))
    means = np.average(np.hstack(losses), axis=1, weights=np.count_nonzero(batches.shares, axis=1))
    return _Epoch(state, candidates, means, *map(np.hstack, zip(*seen, strict=True)))


def epoch_batches(rows: np.ndarray, labels: np.ndarray, training: Training, epoch: int) -> Batches:
    """The order depends on the rows and the epoch alone, so any cells can share it."""
    size = min(training.batch_size, len(rows))
    filled = _in_batches(np.random.default_rng(epoch).permutation(rows), size)
    real = (np.arange(filled.size) < len(rows)).reshape(filled.shape)
    shares = (real / real.sum(axis=1, keepdims=True)).astype(np.float32)
    rates = step_sizes(training, epoch * len(filled), len(filled))
    return Batches(filled, labels[filled].astype(np.int32), shares, rates)


def _singly(rows: np.ndarray, labels: np.ndarray, usual: Batches) -> Batches:
    """A step for each very long record, as a batch that is padded to it would not fit in memory."""
    shares = np.full((len(rows), 1), usual.shares[0, 0])
    rates = np.full(len(rows), usual.step_sizes[0])
    return Batches(rows[:, None], labels[rows, None].astype(np.int32), shares, rates)


def _weighted(batches: Batches, class_weights: np.ndarray) -> Batches:
    return batches._replace(shares=batches.shares * class_weights[batches.labels].astype("f4"))


def predict(engine: Engine, parameters: Parameters, rows: np.ndarray) -> np.ndarray:
    """A stack's logits, as (cells, rows, outputs)."""
    lengths = engine.lengths
    usual = lengths <= outlier_length(lengths.mean())
    enough = 1 << (len(lengths) // 16).bit_length()  # about a validation split
    size = min(max(PREDICTION_POSITIONS // max(lengths[usual].max(), 1), 8), 512, max(enough, 8))
    batched, alone = np.flatnonzero(usual[rows]), np.flatnonzero(~usual[rows])
    # Filled in place: small arrays kept among the large ones would fragment the heap.
    logits = np.empty(0, np.float32)
    for part in [*alone[:, None], *_in_batches(batched, size)]:
        found = engine.logits(parameters, rows[part])
        if not logits.size:
            logits = np.empty((len(found), len(rows), found.shape[2]), np.float32)
        logits[:, part] = found
    return logits


def _in_batches(rows: np.ndarray, size: int) -> np.ndarray:
    """(batches, size), the last filled up with repeats: one shape means one compilation."""
    return np.resize(rows, (-(-len(rows) // size), size))
