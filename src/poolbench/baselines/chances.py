"""Probabilities for methods that give only scores."""

import numpy as np
from scipy import optimize, special


def fitted_softmax(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A softmax of each row, as sharp as suits the first rows, which have these labels."""

    def loss(log_sharpness: float) -> float:
        logs = special.log_softmax(np.exp(log_sharpness) * scores[: len(labels)], axis=1)
        return -logs[np.arange(len(labels)), labels].clip(-16).mean()

    sharpness = np.exp(optimize.minimize_scalar(loss, bounds=(0, 6), method="bounded").x)
    return special.softmax(sharpness * scores, axis=1)
