"""A motif is a (width, 4) array of chances over ACGT, whose rows each add up to 1."""

import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import xlogy

from poolbench.data.text import lines, words
from poolbench.errors import InputError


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


def from_biopython(motif: Any) -> np.ndarray:
    return from_counts(np.transpose([motif.counts[base] for base in "ACGT"]))


def read_motifs(path: Path) -> list[tuple[str, np.ndarray]]:
    """Each motif of a JASPAR, MEME or TRANSFAC file, with its name."""
    rows = [" ".join(words(line)) for _, line in lines(path)]
    text = "\n".join(rows)
    signs = {_meme: r"(?im)^letter-probability", _transfac: r"(?im)^P[O0] A C G T"}
    reader = next((reader for reader, sign in signs.items() if re.search(sign, text)), _jaspar)
    try:
        found = list(reader(rows))
    except (ValueError, KeyError, IndexError, TypeError) as error:
        raise InputError(f"{path} is not a sound JASPAR, MEME or TRANSFAC file: {error}") from None
    if not found:
        raise InputError(f"{path} holds no motif in JASPAR, MEME or TRANSFAC format.")
    return [(name or path.stem, motif) for name, motif in found]


def _meme(rows: list[str]) -> Iterator[tuple[str, np.ndarray]]:
    """Biopython's reader would round the chances to whole sites, of which a file may claim one."""
    name = ""
    for at, row in enumerate(rows):
        if row.upper().startswith("MOTIF "):
            name = " ".join(row.split()[1:3])
        elif row.lower().startswith("letter-probability"):
            end = at + 1
            while end < len(rows) and re.match(r"[\d.]", rows[end]):
                end += 1
            stated = re.search(r"(?i)\bw ?= ?(\d+)", row)
            if stated and int(stated[1]) != end - at - 1:
                raise ValueError(f"{name} has {end - at - 1} of its {stated[1]} rows")
            yield name, from_counts([line.split() for line in rows[at + 1 : end]])


def _transfac(rows: list[str]) -> Iterator[tuple[str, np.ndarray]]:
    from Bio import motifs

    text = "\n".join(re.sub(r"^(\S+) ", r"\1  ", row.upper()) for row in rows)
    if not text.endswith("//") and re.match(r"\d", rows[-1]):
        raise ValueError("it ends inside a matrix, without //")
    for motif in motifs.parse(io.StringIO(text), "transfac", strict=False):
        yield str(motif.get("ID") or motif.get("AC") or ""), from_biopython(motif)


def _jaspar(rows: list[str]) -> Iterator[tuple[str, np.ndarray]]:
    """Rows of A, C, G and T. Biopython's reader would pass over a row that it cannot match."""
    name = ""
    counts: dict[str, list[str]] = {}
    for row in rows:
        numbers = re.fullmatch(r"(?i)([ACGTU])?[ :|\[]*([\d.][\d.e+\- ]*)\]?", row)
        if row.startswith(">") and not counts:
            name = row[1:].strip()
        elif numbers:
            base = (numbers[1] or "ACGT"[len(counts)]).upper().replace("U", "T")
            counts[base] = numbers[2].split()
        elif counts:
            break
        if len(counts) == 4:
            yield name, from_counts(np.transpose([counts[base] for base in "ACGT"]))
            name, counts = "", {}
    if counts or name:
        raise ValueError(f"{name or 'a motif'} has {len(counts)} rows, not one each for ACGT")


def read_meme(path: Path) -> dict[str, np.ndarray]:
    """What `write_meme` wrote, by id."""
    return {name.split()[0]: motif for name, motif in _meme(path.read_text("utf-8").splitlines())}


def write_meme(path: str | Path, motifs: Mapping[str, tuple[np.ndarray, int]]) -> None:
    """From each motif's matrix and number of sites, by an id and then any other name."""
    parts = ["MEME version 4", "ALPHABET= ACGT", "strands: + -"]
    parts.append("Background letter frequencies\nA 0.25 C 0.25 G 0.25 T 0.25")
    for name, (motif, sites) in motifs.items():
        rows = [" ".join(f"{chance:.6f}" for chance in row) for row in motif]
        head = f"letter-probability matrix: alength= 4 w= {len(motif)} nsites= {sites} E= 0"
        parts.append("\n".join([f"MOTIF {name}", head, *rows]))
    Path(path).write_text("\n\n".join(parts) + "\n", "utf-8")
