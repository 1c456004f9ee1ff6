"""A motif is a (width, 4) array of chances over ACGT, whose rows each add up to 1."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import xlogy

from poolbench.errors import InputError
from poolbench.text import lines, words

_MATRIX = re.compile(r"(?i)letter-probability|(?P<numbered>P[O0] A C G T)")


def bits(motif: np.ndarray) -> np.ndarray:
    """Each column's information, against a uniform background."""
    return xlogy(motif, 4 * motif).sum(axis=1) / np.log(2)


def other_strand(motif: np.ndarray) -> np.ndarray:
    return motif[::-1, ::-1]


def consensus(motif: np.ndarray) -> str:
    """In lower case where the likeliest base has under half of the chance."""
    return "".join(("ACGT" if p.max() >= 0.5 else "acgt")[p.argmax()] for p in motif)


def from_counts(counts: Any) -> np.ndarray:
    counts = np.array(counts, float)
    if counts.shape[1:] != (4,) or not (np.isfinite(counts).all() and (counts >= 0).all()):
        raise ValueError("a matrix needs four counts or chances at each position")
    if not counts.sum(axis=1).all():
        raise ValueError("a position has only zeros")
    return counts / counts.sum(axis=1, keepdims=True)


def read_motifs(path: Path) -> list[tuple[str, np.ndarray]]:
    """Each motif of a JASPAR, MEME or TRANSFAC file, with its name."""
    rows = [" ".join(words(line)) for _, line in lines(path)]
    try:
        found = list(_by_position(rows) if any(map(_MATRIX.match, rows)) else _by_base(rows))
    except (ValueError, KeyError, IndexError, TypeError) as error:
        raise InputError(f"{path} is not a sound JASPAR, MEME or TRANSFAC file: {error}") from None
    if not found:
        raise InputError(f"{path} holds no motif in JASPAR, MEME or TRANSFAC format.")
    return [(name or path.stem, motif) for name, motif in found]


def _by_position(rows: list[str]) -> Iterator[tuple[str, np.ndarray]]:
    """MEME and TRANSFAC. Biopython would round MEME's chances to sites, of which there may be 1."""
    name = ""
    for at, row in enumerate(rows):
        if named := re.match(r"(?i)(MOTIF|AC|ID) (\S+( \S+)?)", row):
            name = named[2]
        elif start := _MATRIX.match(row):
            end = at + 1
            while end < len(rows) and re.match(r"[\d.]", rows[end]):
                end += 1
            matrix = [line.split() for line in rows[at + 1 : end]]
            stated = re.search(r"(?i)\bw ?= ?(\d+)", row)
            unclosed = start["numbered"] and end == len(rows)
            if unclosed or (stated and int(stated[1]) != len(matrix)):
                raise ValueError(f"the matrix of {name or 'a motif'} is cut off")
            yield name, from_counts([row[1:5] for row in matrix] if start["numbered"] else matrix)
            name = ""


def _by_base(rows: list[str]) -> Iterator[tuple[str, np.ndarray]]:
    """JASPAR: under each header, a row for each of A, C, G and T, with or without its letter."""
    for record in re.split(r"(?m)^(?=>)", "\n".join(rows)):
        name = record.partition("\n")[0][1:].strip() if record.startswith(">") else ""
        found = re.findall(r"(?im)^([ACGTU]?)[ :|\[]*([\d.][\d.e+\- ]*)\]?$", record)
        if not found and not name:
            continue  # a title
        letters = "".join(letter for letter, _ in found).upper().replace("U", "T") or "ACGT"
        if len(found) != 4 or sorted(letters) != list("ACGT"):
            raise ValueError(f"{name or 'a motif'} has {len(found)} rows, not one each for ACGT")
        yield name, from_counts(np.transpose([found[letters.index(b)][1].split() for b in "ACGT"]))


def read_meme(path: Path) -> dict[str, np.ndarray]:
    """What `write_meme` wrote, by id."""
    return {
        name.split()[0]: motif for name, motif in _by_position(path.read_text("utf-8").splitlines())
    }


def write_meme(path: str | Path, motifs: Mapping[str, tuple[np.ndarray, int]]) -> None:
    """From each motif's matrix and number of sites, by an id and then any other name."""
    parts = ["MEME version 4", "ALPHABET= ACGT", "strands: + -"]
    parts.append("Background letter frequencies\nA 0.25 C 0.25 G 0.25 T 0.25")
    for name, (motif, sites) in motifs.items():
        rows = [" ".join(f"{chance:.6f}" for chance in row) for row in motif]
        head = f"letter-probability matrix: alength= 4 w= {len(motif)} nsites= {sites} E= 0"
        parts.append("\n".join([f"MOTIF {name}", head, *rows]))
    Path(path).write_text("\n\n".join(parts) + "\n", "utf-8")
