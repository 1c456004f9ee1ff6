"""What every source of genotypes gives."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

MISSING = -1
NO_ALLELE = {"", ".", "0", "<NON_REF>", "<*>"}


class Site(NamedTuple):
    other: str
    counted: str  # an allele, or several with commas
    calls: np.ndarray  # for each person, 0, 1 or 2 copies of it, or MISSING


class Calls(NamedTuple):
    """`sites` has each variant's `chromosome` and `position`, by its number in the source.

    `read(variants, people)` takes ascending numbers of variants, and indices into `samples`.
    It adds what it meets to `counts`, for the audit.
    """

    samples: list[str]
    sites: pd.DataFrame
    read: Callable[[np.ndarray, np.ndarray], Iterator[Site]]
    counts: Counter[str]
