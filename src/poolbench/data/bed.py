"""Reads BED and narrowPeak files."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from poolbench.data.relations import chromosome_name
from poolbench.errors import InputError
from poolbench.text import at_line, cells, lines, plain, words

_WHOLE_NUMBER = re.compile(r"\d{1,12}(\.0*)?|\d(\.\d+)?[eE]\+?0?\d")  # R saves 100000 as 1e+05
_CHROMOSOME = re.compile(r"(?i)(chr)?(\d+|[xym])")


def intervals(path: Path) -> Iterator[tuple[int, str, int, int, list[str]]]:
    """Each interval's line, chromosome, start and end, and all of its fields."""
    header: list[str] = []
    begun = False
    for number, line in lines(path):
        if re.match(r"\s*(#|(track|browser)\s)", line):
            continue
        readings = [_without_row_name(fields, header) for fields in (cells(line), words(line))]
        fields = next(filter(_is_interval, readings), None)
        if fields is None:
            if begun or _CHROMOSOME.fullmatch(words(line)[0]):
                problem = f"expected 'chromosome start end', not {line.strip()[:60]!r}."
                raise at_line(path, number, problem)
            header = list(map(plain, cells(line)))  # or a title
            continue
        start, end = (int(float(field)) for field in fields[1:3])
        if end < start:
            raise at_line(path, number, "the end comes first.")
        begun = True
        yield number, chromosome_name(fields[0]), start, end, fields
    if not begun:
        raise InputError(f"{path} has no line that starts with a chromosome, a start and an end.")


def read_bed(path: Path) -> pd.DataFrame:
    """Each interval's `line`, `chromosome`, `start`, `end`, `centre`, and `has_summit`."""
    rows = []
    for number, chromosome, start, end, fields in intervals(path):
        summit = _summit(fields)
        centre = (start + end) // 2 if summit is None else start + summit
        if centre > end:
            raise at_line(path, number, "the summit lies outside the peak.")
        rows.append((number, chromosome, start, end, centre, summit is not None))
    names = ["line", "chromosome", "start", "end", "centre", "has_summit"]
    return pd.DataFrame(rows, columns=names)


def _without_row_name(fields: list[str], header: list[str]) -> list[str]:
    """R and pandas put one first, under an empty name or under none."""
    starts = [i for i, name in enumerate(header[:3]) if name.endswith("start")]
    named = starts == [2] or (starts == [1] and len(fields) == len(header) + 1)
    return fields[1:] if named and _is_interval(fields[1:]) else fields


def _is_interval(fields: list[str]) -> bool:
    return len(fields) >= 3 and all(map(_WHOLE_NUMBER.fullmatch, fields[1:3]))


def _summit(fields: list[str]) -> int | None:
    """The tenth column of narrowPeak, which others such as IDR extend. BED12 has blocks there."""
    if len(fields) < 10 or fields[5] not in {"+", "-", ".", "*", ""}:
        return None
    blocks = len(fields) >= 12 and re.fullmatch(r"0(,\d+)*,?", fields[11])
    if blocks and fields[9] == str(len(words(fields[11]))):
        return None
    return int(float(fields[9])) if _WHOLE_NUMBER.fullmatch(fields[9]) else None
