"""What every reader and simulator returns."""

from typing import Any, NamedTuple

import pandas as pd

from poolbench.config.source import Split

CHROMOSOME_COLUMNS = ["chromosome", "chrom", "chr"]


class Records(NamedTuple):
    """A row per record, with the columns

    - `id`; `chr1:100-200` at its start gives the record's place in the genome
    - `codes`: the encoded sequence, as bytes
    - `label`: an index into `classes`
    - `family`: a number shared by records that were made from one another
    - `held_out`: True where the source has set the record aside for testing
    - `validates`, if any: likewise for validation
    - `file` and `line`, if known
    - `shuffled`, if any: True for a dinucleotide shuffle of a real sequence
    - `specimen` and `whole`, if any: shared by records of one organism, and by records that were
      the same sequence before they were brought to `length`
    - `unaligned`, if any: the whole sequence as text, where its place in the frame is not known
    - `group` and `chromosome`, where the source has the columns that `split_columns` names
    """

    table: pd.DataFrame
    classes: list[str]
    notes: dict[str, Any]  # for the audit
    length: int | None = None  # set where a position means the same in every record
    align_to: str | None = None  # what records were aligned to, if they were


def place(record: pd.Series) -> str:
    """Where a user can find it."""
    name = f"record {record.get('header', record['id'])!r:.120}"
    within = f"line {record['line']}" if "line" in record else name
    return f"{record['file']}, {within}" if "file" in record else within


def split_columns(split: Split) -> dict[str, list[str]]:
    """The columns that a reader should pass on if its source has them."""
    chromosome = {"chromosome": CHROMOSOME_COLUMNS}
    return chromosome | ({"group": [split.group_by]} if split.group_by else {})
