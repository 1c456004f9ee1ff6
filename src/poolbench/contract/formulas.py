"""The built-in methods in plain NumPy, sharing no code with their layers.

Each takes one window as (positions, channels), with the layer's options and weights by name.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit, logsumexp, softmax


def _expectation(x: np.ndarray, m: float, q: int, above_mean: bool, **_: Any) -> np.ndarray:
    pooled = []
    for maxima in np.array([x[i : i + q].max(axis=0) for i in range(0, len(x), q)]).T:
        kept = maxima[maxima > maxima.mean()] if above_mean and np.ptp(maxima) else maxima
        pooled.append(softmax(m * kept) @ kept)
    return np.array(pooled)


def _halves(x: np.ndarray) -> list[np.ndarray]:
    return [half for half in (x[0::2], x[1::2]) if len(half)]


def _gated(x: np.ndarray, gate: np.ndarray) -> np.ndarray:
    top, mean = x.max(axis=0), x.mean(axis=0)
    return mean + expit((gate * [top, mean, np.ones_like(top)]).sum(axis=0)) * (top - mean)


def _stochastic(x: np.ndarray) -> np.ndarray:
    return np.array([np.average(z, weights=z) if z.any() else 0 for z in x.clip(0).T])


def _squash(s: np.ndarray) -> np.ndarray:
    squared = np.sum(s**2, axis=-1, keepdims=True) + 1e-7
    return squared / (1 + squared) * s / np.sqrt(squared)


def _routing(votes: np.ndarray, rounds: int) -> np.ndarray:
    """Procedure 1 of Sabour et al. on (capsules, classes, dims)."""
    b = np.zeros(votes.shape[:2])
    for _ in range(rounds):
        c = softmax(b, axis=1)
        v = _squash(np.sum(c[:, :, None] * votes, axis=0))
        b += np.sum(votes * v, axis=2)
    return v


def _capsule(
    x: np.ndarray, primary: np.ndarray, offsets: np.ndarray, poses: np.ndarray, **options: int
) -> np.ndarray:
    votes: list[np.ndarray] = []
    stride, x = options["stride"], x - x.mean(axis=0)
    x, primary = x / np.sqrt(np.mean(x**2) + 1e-7), primary / np.sqrt(len(primary))
    for run in (x[i : i + stride].ravel() for i in range(0, len(x), stride)):
        for u in np.split(run @ primary[: len(run)] + offsets, options["types"]):
            votes.append(_squash(u) @ poses[len(votes) % len(poses)])
    v = _routing(np.array(votes) / np.sqrt(len(votes)), options["rounds"])
    return np.sqrt(np.sum(v**2, axis=1) + 1e-7)


FORMULAS: dict[str, Callable[..., np.ndarray]] = {
    "attention": lambda x, w: (softmax(x @ w, axis=0) * x).sum(axis=0),
    "autopool": lambda x, a: (softmax(a * x, axis=0) * x).sum(axis=0),
    "average": lambda x: x.mean(axis=0),
    "capsule": _capsule,
    "expectation": _expectation,
    "gated": _gated,
    "gem": lambda x, p, eps, **_: (x.clip(eps) ** p).mean(axis=0) ** (1 / p),
    "hmax": lambda x: np.max([half.mean(axis=0) for half in _halves(x)], axis=0),
    "hsp": lambda x: (x.max(axis=0)[[0, 2]] + x.max(axis=0)[[1, 3]]) / 2,
    "hsp_positional": lambda x: np.mean([half.max(axis=0) for half in _halves(x)], axis=0),
    "l2": lambda x: np.linalg.norm(x, axis=0) / np.sqrt(len(x)),
    "logsumexp": lambda x, r: logsumexp(r * x, axis=0, b=1 / len(x)) / r,
    "max": lambda x: x.max(axis=0),
    "max_average": lambda x: np.r_[x.max(axis=0), x.mean(axis=0)],
    "mixed": lambda x: (x.max(axis=0) + x.mean(axis=0)) / 2,
    "stochastic": _stochastic,
    "top_k": lambda x, k: np.sort(x, axis=0)[-k:].mean(axis=0),
}
