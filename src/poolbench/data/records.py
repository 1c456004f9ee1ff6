"""What every reader and simulator returns."""

from typing import Any, NamedTuple

import pandas as pd


class Records(NamedTuple):
    """A row per record, with the columns

    - `id`; `chr1:100-200` at its start gives the record's place in the genome
    - `codes`: the encoded sequence, as bytes
    - `label`: an index into `classes`
    - `family`: a number shared by records that were made from one another
    - `held_out`: True where the source has set the record aside for testing
    """

    table: pd.DataFrame
    classes: list[str]
    notes: dict[str, Any]  # for the audit
