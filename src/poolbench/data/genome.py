"""A genome's chromosomes one at a time, from 2bit or FASTA. No index is written beside it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from Bio import SeqIO

from poolbench.errors import InputError
from poolbench.text import fasta


def chromosomes(path: Path) -> Iterator[tuple[str, Any]]:
    """Names and sequences. A sequence has a length, and `str` gives the letters of a slice."""
    if path.suffix.lower() == ".2bit":
        return _two_bit(path)
    return (((header.split() or [""])[0], sequence) for header, sequence in fasta(path))


def _two_bit(path: Path) -> Iterator[tuple[str, Any]]:
    with path.open("rb") as file:
        try:
            records = list(SeqIO.parse(file, "twobit"))
            for record in records:
                str(record.seq[-1:])
                if not len(record):  # what an index entry past the file's end reads as
                    raise ValueError(f"{record.id} is missing")
        except (ValueError, RuntimeError, OSError, MemoryError) as error:
            raise InputError(f"{path} is not a 2bit file, or is cut off: {error}") from error
        yield from ((record.id, record.seq) for record in records)
