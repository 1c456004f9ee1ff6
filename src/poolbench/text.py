"""The one place where data files are opened and cut into fields."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from xopen import xopen

from poolbench.errors import InputError

_FIELD = re.compile(r'[^\s,;"]+')
LINES_ABOVE_A_HEADER = 1000
EMPTY = ["", "na", "none", "null", "nan", "n/a", "#n/a"]  # how programs save an empty cell

Names = Mapping[str, Sequence[str]]  # for each wanted column, the names that it may go by


class MissingColumns(InputError):
    def __init__(self, message: str, keys: list[str]) -> None:
        super().__init__(message)
        self.keys = keys


def at_line(path: Path, number: int, problem: object) -> InputError:
    return InputError(f"{path}, line {number}: {problem}")


def lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines that hold anything, of a plain or compressed text file."""
    try:
        with xopen(path, "rt", encoding="utf-8-sig", threads=0) as file:
            for number, line in enumerate(file, start=1):
                if line[0].isalnum() or _FIELD.search(line):
                    yield number, line
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as plain text in UTF-8.") from error
    except Exception as error:  # each decompressor has errors of its own
        raise InputError(f"{path} cannot be read, or is cut off or damaged: {error}") from error


def _sheet(path: Path, required: Names) -> Iterator[tuple[int, str]]:
    """As `lines`, for the one sheet of a workbook that has the columns."""
    from openpyxl import load_workbook

    def rows(sheet: Any) -> Iterator[tuple[int, str]]:
        sheet.reset_dimensions()  # some programs write a wrong size
        width = 0
        for number, row in enumerate(sheet.iter_rows(values_only=True), start=1):
            fields = ["" if cell is None else " ".join(str(cell).split()) for cell in row]
            if any(fields):
                width = max(width, len(fields))  # a row stops at its last filled cell
                yield number, "\t".join(fields).replace('"', "") + "\t" * (width - len(fields))

    def fits(sheet: Any) -> bool:
        with suppress(InputError):
            return bool(_header(path, rows(sheet), required))
        return False

    try:
        with closing(load_workbook(path, read_only=True, data_only=True)) as book:
            sheets = list(filter(fits, book.worksheets)) or book.worksheets[:1]
            if len(sheets) == 1:
                yield from rows(sheets[0])
                return
    except Exception as error:
        raise InputError(f"{path} is not a workbook, or is damaged: {error}") from error
    names = " and ".join(repr(sheet.title) for sheet in sheets)
    raise InputError(f"{path} has such a table on the sheets {names}. Save each as its own file.")


def words(line: str) -> list[str]:
    """The fields of a line, whatever separates them, where none is empty or has a space."""
    return _FIELD.findall(line)


def cells(line: str) -> list[str]:
    """The fields of a line with no header: at tabs, else at whatever ends the first field."""
    first = re.search(r"\t", line) or re.search(r"[,; ]", line.strip())
    if first is None or first[0] == " ":
        return list(map(_bare, line.split()))
    return list(map(_bare, _fields(line.rstrip("\r\n" + first[0]), first[0], 0, ())))


def is_fasta(path: Path) -> bool:
    start = () if is_workbook(path) else islice(lines(path), LINES_ABOVE_A_HEADER)
    return any(line.lstrip().startswith(">") for _, line in start)


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def fasta(path: Path) -> Iterator[tuple[str, str]]:
    """Each record's header and sequence. Text above the first record is skipped."""
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    return SimpleFastaParser(line.lstrip() for _, line in lines(path))


def columns(
    path: Path, required: Names, optional: Names, stable: int | None = None
) -> Iterator[tuple[int, dict[str, str]]]:
    """The wanted columns of a table, row by row. Its header is the first line that names them.

    With `stable`, rows may be ragged: short ones are filled, and columns past that many may shift.
    """
    remaining = _sheet(path, required) if is_workbook(path) else lines(path)
    header, separator, names = _header(path, remaining, required)
    index = {}
    for key, (i, *others) in _find(names, {**required, **optional}).items():
        if others:
            raise InputError(f"{path} needs exactly one column named {plain(names[i])}.")
        index[key] = i
    width, needed = len(names), max(index.values()) + 1
    overhang = stable is not None and needed <= stable < width
    for number, line in remaining:
        if line == header:  # files joined with cat
            continue
        # In a ragged table, a row that has all the wanted columns is no sign of an open quote.
        whole = width if stable is None else min(width, max(needed, line.count("\t") + 1))
        try:
            row = _fields(line, separator, whole, (text for _, text in remaining))
        except csv.Error as error:
            raise at_line(path, number, f"a quotation mark is out of place ({error}).") from None
        if stable is not None:
            row += [""] * (needed - len(row))
        if len(row) < needed or (not overhang and any(map(_bare, row[width:]))):
            raise at_line(path, number, f"{len(row)} fields, but the header has {width}.")
        yield number, {key: _bare(row[i]) for key, i in index.items()}


def _header(
    path: Path, remaining: Iterator[tuple[int, str]], required: Names
) -> tuple[str, str | None, list[str]]:
    missing, closest, line = list(required), "", ""
    for _, line in islice(remaining, LINES_ABOVE_A_HEADER):
        separator = _separator(line)
        names = line.split(separator)
        absent = [key for key in required if key not in _find(names, required)]
        if not absent:
            with suppress(csv.Error):  # a name in quotes may hold the separator
                names = _fields(line, separator, 0, ())
            return line, separator, names
        if len(absent) < len(missing):
            missing, closest = absent, line
    if not line:
        raise InputError(f"{path} is empty.")
    wanted = " and ".join(required[key][0] for key in required)
    found = f" The closest is {closest.strip()!r:.100}." * (len(missing) < len(required))
    raise MissingColumns(f"{path} has no header line with the columns {wanted}.{found}", missing)


def _separator(line: str) -> str | None:
    return max("\t,;|", key=line.count) if set(line) & set("\t,;|") else None


def _find(names: list[str], wanted: Names) -> dict[str, list[int]]:
    """The columns of each key's first name that is there. Punctuation tells `a*` from `a`."""
    found: dict[str, list[int]] = {}
    plains = list(map(plain, names))
    for key, aliases in wanted.items():
        for alias in aliases:
            alike = [i for i, name in enumerate(plains) if name == plain(alias)]
            if alike and key not in found:
                found[key] = [i for i in alike if _bare(names[i]).lower() == alias.lower()] or alike
    return found


def _fields(line: str, separator: str | None, width: int, following: Iterable[str]) -> list[str]:
    if separator is None:
        return words(line)
    cut = line.split(separator)
    if '"' not in line or (separator == "\t" and len(cut) == width):
        return cut
    if separator == "\t" and len(cut) > width:
        following = ()  # tab-separated exports leave stray quotes in free text as they are
    rows = csv.reader(chain([line], following), delimiter=separator, strict=bool(following))
    quoted = next(rows)
    inner = [text for field in quoted for text in field.split("\n")[1:]]
    if len(cut) >= width and any(text.count(separator) >= width - 1 for text in inner):
        raise csv.Error("it would swallow the rows below")
    return quoted if following or len(quoted) >= width else cut


def _bare(field: str) -> str:
    return field.strip().strip('"')


def plain(name: str) -> str:
    """`Event ID` and `event_id` both name the column EventID."""
    return re.sub(r"[\W_]", "", name).lower()
