"""New records, in blocks, as a stored model was trained to read them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from poolbench.data.labelled import ID_COLUMNS, SEQUENCE_COLUMNS, record_id
from poolbench.data.sequences import UNKNOWN, Sequences, encode
from poolbench.errors import InputError
from poolbench.text import (
    LINES_ABOVE_A_HEADER,
    MissingColumns,
    columns,
    fasta,
    is_workbook,
    lines,
    plain,
    words,
)

BLOCK_RECORDS, BLOCK_BASES = 32_768, 2**23

Block = tuple[list[str], Sequences | np.ndarray]


def named_sequences(path: Path, sequence: str | None, id: str | None) -> Iterator[tuple[str, str]]:
    """From FASTA, Zeng's format, a table, or a sequence on each line. An id may be empty."""
    is_text = not is_workbook(path) and not sequence
    start = (
        [line.strip() for _, line in islice(lines(path), LINES_ABOVE_A_HEADER)] if is_text else []
    )
    marked = [line for line in start if line.startswith(">")]
    if marked and len(marked) >= len(start) - 5 and all(_is_zengs(line) for line in marked):
        rows = (words(line) for _, line in lines(path) if line.lstrip().startswith(">"))
        yield from ((row[0][1:], "".join(row[1:2])) for row in rows)
    elif marked:
        yield from ((record_id(header), text) for header, text in fasta(path))
    elif start and all(map(_is_dna, start)) and plain(start[0]) != "dna":
        yield from (("", line.strip()) for _, line in lines(path))
    else:
        required = {"sequence": [sequence] if sequence else SEQUENCE_COLUMNS} | (
            {"id": [id]} if id else {}
        )
        try:
            for _, row in columns(
                path, required, {"id": [*ID_COLUMNS, "EventID", "processid"]} | required
            ):
                yield row.get("id", ""), "".join(row["sequence"].split())
        except MissingColumns as error:
            raise InputError(f"{error} Name yours with --sequence and --id.") from None


def _is_dna(text: str) -> bool:
    return bool(re.fullmatch(f"(?i)[ACGTU{re.escape(UNKNOWN)}]+", text))


def _is_zengs(line: str) -> bool:
    fields = words(line)
    return len(fields) in {2, 3} and _is_dna(fields[1])


def dna_blocks(
    records: Iterable[tuple[str, str]], stored: dict[str, Any], fixed: bool, counts: Counter[str]
) -> Iterator[Block]:
    """`fixed` says that the model reads only the stored length."""
    from poolbench.data.frame import frame

    length, ids, block, bases = stored["length"], [], [], 0
    for number, (name, text) in enumerate(records, start=1):
        ids.append(name or f"record_{number}")
        try:
            if stored["framed"] or (fixed and len(text) > length):
                framed = frame("".join(text.split()), length, stored["align_to"])
                counts["cut to the model's length"] += framed.bases_cut > 0
                counts["not aligned to the model's reference"] += (
                    bool(stored["align_to"]) and not framed.aligned
                )
                block.append(framed.codes)
            else:
                block.append(encode(text))
        except InputError as error:
            raise InputError(f"record {ids[-1]!r:.120}: {error}") from None
        bases += len(text)
        if len(ids) == BLOCK_RECORDS or bases > BLOCK_BASES:
            yield ids, Sequences.join(block)
            ids, block, bases = [], [], 0
    if ids:
        yield ids, Sequences.join(block)
