"""Find out which CNN pooling method is best on your DNA data.

Importing this package is quick: Keras loads only when a model or a layer is asked for.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import keras
    import numpy as np


def load_model(path: str | Path, plugins: Iterable[str | Path] = ()) -> "keras.Model":
    """Open a saved `.keras` model, with poolbench's layers and those of `plugins` registered."""
    from poolbench.models import load

    return load(path, plugins)


def one_hot(
    sequences: str | Iterable[str], length: int | None = None, align_to: str | None = "coi"
) -> "np.ndarray":
    """DNA as a model takes it: (records, positions, 4) over ACGT, zero for N and padding.

    `length` and `align_to` act as they do in a data set's definition.
    """
    from poolbench.config.datasets import alignment_target
    from poolbench.data.frame import frame
    from poolbench.data.sequences import Sequences, encode

    texts = [sequences] if isinstance(sequences, str) else sequences
    target = align_to and alignment_target(align_to)
    codes = [frame(text, length, target).codes if length else encode(text) for text in texts]
    return Sequences.join(codes).one_hot(length=length)
