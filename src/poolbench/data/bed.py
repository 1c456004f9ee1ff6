"""Reads BED and narrowPeak files."""

import re
from pathlib import Path

import pandas as pd

from poolbench.data.relations import chromosome_name
from poolbench.data.text import at_line, cells, lines
from poolbench.errors import InputError

_WHOLE_NUMBER = re.compile(r"\d{1,12}(\.0*)?|\d(\.\d+)?[eE]\+?0?\d")  # R saves 100000 as 1e+05
NARROW_PEAK_COLUMNS = 10


def read_bed(path: Path) -> pd.DataFrame:
    """Each interval's `line`, `chromosome`, `start`, `end`, `centre`, and `has_summit`."""
    rows: list[tuple] = []
    for number, line in lines(path):
        fields = cells(line)
        if re.match(r"#|track$|browser$|track |browser ", fields[0]):
            continue
        if len(fields) < 3 or not all(map(_WHOLE_NUMBER.fullmatch, fields[1:3])):
            # Above the first interval, that is a title or a header.
            if rows or re.fullmatch(r"(?i)(chr)?(\d+|[xym])", fields[0]):
                problem = f"expected 'chromosome start end', not {line.strip()[:60]!r}."
                raise at_line(path, number, problem)
            continue
        start, end = (int(float(field)) for field in fields[1:3])
        has_summit = len(fields) == NARROW_PEAK_COLUMNS and bool(_WHOLE_NUMBER.fullmatch(fields[9]))
        centre = start + int(float(fields[9])) if has_summit else (start + end) // 2
        if not start <= centre <= end:
            problem = "the summit lies outside the peak" if start <= end else "the end comes first"
            raise at_line(path, number, f"{problem}.")
        rows.append((number, chromosome_name(fields[0]), start, end, centre, has_summit))
    if not rows:
        raise InputError(f"{path} has no line that starts with a chromosome, a start and an end.")
    return pd.DataFrame(
        rows, columns=["line", "chromosome", "start", "end", "centre", "has_summit"]
    )
