"""DNA as one byte a base: 0-3 for A, C, G and T, and BLANK for a base that is not known."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from poolbench.errors import InputError

BLANK = 4
UNKNOWN = "NRYSWKMBDHVI-."  # IUPAC's ambiguity codes, a primer's inosine, and gaps
MOST_LENGTH, MOST_BASES = 1_000_000, 2_000_000_000  # of a record, and of a data set

_LETTERS = ("ACGTU" + UNKNOWN).encode()
_CODES = bytes([0, 1, 2, 3, 3] + [BLANK] * len(UNKNOWN))
_WRONG = 255
_ENCODE = bytes(
    dict(zip(_LETTERS + _LETTERS.lower(), _CODES * 2, strict=True)).get(byte, _WRONG)
    for byte in range(256)
)
_NOT_DNA = re.compile(f"[^ACGTU{re.escape(UNKNOWN)}]", re.IGNORECASE | re.ASCII)
_COMPLEMENT = bytes.maketrans(bytes([0, 1, 2, 3]), bytes([3, 2, 1, 0]))
_BLANK = bytes([BLANK])
ONE_HOT = np.eye(5, 4, dtype=np.float32)


def encode(text: str) -> bytes:
    codes = text.encode().translate(_ENCODE)
    if _WRONG in codes and (found := _NOT_DNA.search(text)):
        raise InputError(
            f"{found[0]!r} at position {found.start() + 1} of the sequence is not a DNA letter. "
            "Use A, C, G, T or U, and N or another IUPAC code for an unknown base. "
            "Proteins are not read."
        )
    if len(codes) > MOST_LENGTH:
        raise InputError(
            f"the sequence has {len(codes):,} bases, and the limit is {MOST_LENGTH:,}. "
            "Cut it into windows."
        )
    return codes


def outlier_length(mean: float) -> float:
    """Past this, a record is too long for others to be padded to it."""
    return max(16 * mean, 4096)


def reverse_complement(codes: bytes) -> bytes:
    return codes[::-1].translate(_COMPLEMENT)


def either_strand(codes: bytes) -> bytes:
    """A key that a sequence shares with its reverse complement."""
    known = codes.strip(_BLANK)
    return min(known, reverse_complement(known))


@dataclass(frozen=True)
class Sequences:
    """Records end to end, with no padding: record i is `bases[offsets[i]:offsets[i + 1]]`.

    SMOTE's records come last. `blends` has the four shares at each of their positions, and
    `bases` the likeliest base.
    """

    bases: np.ndarray
    offsets: np.ndarray
    blends: np.ndarray = field(default_factory=lambda: np.zeros((0, 4), np.float16))

    @classmethod
    def join(cls, records: Sequence[bytes]) -> Self:
        # In one-hot form, blanks at the end look like padding, so a record ends before them.
        trimmed = [codes.rstrip(_BLANK) for codes in records]
        bases = np.frombuffer(bytearray().join(trimmed), np.uint8)
        return cls(bases, np.cumsum([0, *map(len, trimmed)]))

    @classmethod
    def blended(cls, records: Sequence[np.ndarray]) -> Self:
        """From (positions, 4) arrays of shares."""
        trimmed = [shares[: np.flatnonzero(shares.any(axis=1))[-1] + 1] for shares in records]
        blends = np.concatenate([np.zeros((0, 4), np.float16), *trimmed], dtype=np.float16)
        bases = np.where(blends.max(axis=1) >= 0.5, blends.argmax(axis=1).astype(np.uint8), BLANK)
        return cls(bases, np.cumsum([0, *map(len, trimmed)]), blends)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> bytes:
        return self.bases[self.offsets[row] : self.offsets[row + 1]].tobytes()

    def __add__(self, other: Self) -> Self:
        assert not len(self.blends), "blended records must stay last"
        offsets = np.concatenate([self.offsets, len(self.bases) + other.offsets[1:]])
        return type(self)(np.concatenate([self.bases, other.bases]), offsets, other.blends)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @cached_property
    def longest(self) -> int:
        return int(self.lengths.max(initial=1))

    def batch_length(self, rows: np.ndarray) -> int:
        """What to pad `rows` to. Few values occur, as each new shape costs a compilation."""
        needed = max(int(self.lengths[rows].max()), 1)
        return min(self.longest, 1 << (needed - 1).bit_length())

    def one_hot(self, rows: np.ndarray | None = None, length: int | None = None) -> np.ndarray:
        rows = np.arange(len(self)) if rows is None else rows
        length, plain = length or self.batch_length(rows), len(self.bases) - len(self.blends)
        one_hot = np.zeros((len(rows), length, 4), np.float32)
        spans = self.offsets[rows].tolist(), self.lengths[rows].clip(max=length).tolist()
        for record, start, size in zip(one_hot, *spans, strict=True):
            if start < plain:
                record[:size] = ONE_HOT.take(self.bases[start : start + size], axis=0)
            else:
                record[:size] = self.blends[start - plain :][:size]
        return one_hot
