"""The one place where data files are opened and cut into fields."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from xopen import xopen

from poolbench.errors import InputError

_FIELD = re.compile(r'[^\s,;"]+')


def at_line(path: Path, number: int, problem: object) -> InputError:
    return InputError(f"{path}, line {number}: {problem}")


def lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines that hold anything, of a plain or compressed text file."""
    try:
        with xopen(path, "rt", encoding="utf-8-sig", threads=0) as file:
            for number, line in enumerate(file, start=1):
                if _FIELD.search(line):
                    yield number, line
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as plain text in UTF-8.") from error
    except Exception as error:  # each decompressor has errors of its own
        raise InputError(f"{path} cannot be read, or is cut off or damaged: {error}") from error


def words(line: str) -> list[str]:
    """The fields of a line, whatever separates them, where none is empty or has a space."""
    return _FIELD.findall(line)


def columns(
    path: Path, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """The named columns of a table, row by row. Its header is the first line that names them."""
    remaining = lines(path)
    wanted = {name.lower() for name in required}
    headers = (line for _, line in remaining if wanted <= set(re.findall(r"\w+", line.lower())))
    header = next(headers, None)
    if header is None:
        raise InputError(f"{path} has no header line with the columns {' and '.join(required)}.")
    separator = max("\t,;|", key=header.count)

    def fields(line: str) -> list[str]:
        if separator not in header:
            return words(line)
        cut = (
            next(csv.reader([line], delimiter=separator)) if '"' in line else line.split(separator)
        )
        return [field.strip().strip('"') for field in cut]

    names = list(map(_plain, fields(header)))
    for name in required:
        if names.count(_plain(name)) != 1:
            raise InputError(f"{path} needs exactly one column named {name}.")
    index = {n: names.index(_plain(n)) for n in [*required, *optional] if _plain(n) in names}
    for number, line in remaining:
        if line == header:  # files joined with cat
            continue
        row = fields(line)
        if len(row) <= max(index.values()) or any(row[len(names) :]):
            raise at_line(path, number, f"{len(row)} fields, but the header has {len(names)}.")
        yield number, {name: row[i] for name, i in index.items()}


def _plain(name: str) -> str:
    """`Event ID` and `event_id` both name the column EventID."""
    return re.sub(r"[\W_]", "", name).lower()
