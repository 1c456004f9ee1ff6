"""Find out which CNN pooling method is best on your DNA data.

Importing this package is quick: Keras loads only when a model or a layer is asked for.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import keras
    import numpy as np
    import pandas as pd

__version__ = "0.1.0"


def load_model(path: str | Path, plugins: Iterable[str | Path] = ()) -> "keras.Model":
    """Open a saved `.keras` model, with poolbench's layers and those of `plugins` registered."""
    from poolbench.models import load

    return load(path, plugins)


def predict(
    model: str | Path,
    records: str | Path | Iterable[str],
    sequence: str | None = None,
    id: str | None = None,
    plugins: Iterable[str | Path] = (),
) -> "pd.DataFrame":
    """Score a file, or a list of sequences, with a stored model: `id`, `prediction`, `p_<class>`.

    `sequence` and `id` name a table's columns.
    """
    import pandas as pd

    from poolbench.scoring.scores import scores

    given = Path(records) if isinstance(records, str | Path) else records
    return pd.concat(scores(Path(model), given, sequence, id, plugins), ignore_index=True)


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
