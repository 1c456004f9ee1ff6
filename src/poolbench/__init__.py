"""Find out which CNN pooling method is best on your DNA data.

Importing this package is quick: Keras loads only when a model or a layer is asked for.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import keras
    import numpy as np


def load_model(path: str | Path) -> "keras.Model":
    """Open a saved `.keras` model, with poolbench's layers registered."""
    from poolbench.models import load

    return load(path)


def one_hot(sequences: str | Iterable[str]) -> "np.ndarray":
    """DNA as a model takes it: (records, longest, 4) over ACGT, zero for N and padding."""
    from poolbench.data.sequences import Sequences, encode

    texts = [sequences] if isinstance(sequences, str) else sequences
    return Sequences.join([encode(text) for text in texts]).one_hot()
