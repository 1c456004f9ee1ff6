"""Brings records to one length, so that a position means the same in all of them.

A record slides, on either strand, along a fixed target. No record's place depends on another,
so none can carry anything from the test set into training.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from Bio.Data.CodonTable import unambiguous_dna_by_name
from scipy import fft

from poolbench.data.sequences import BLANK, ONE_HOT, encode, reverse_complement

# Human cytochrome c oxidase I (UniProt P00395), residues 17-235. The standard barcode, the 658 bp
# between the primers of Folmer et al. 1994, is one base and then these codons.
COI = (
    "TLYLLFGAWAGVLGTALSLLIRAELGQPGNLLGNDHIYNVIVTAHAFVMIFFMVMPIMIGGFGNWLVPLMIGAPDMAFPRMNNMSFWLLP"
    "PSLLLLLASAMVEAGAGTGWTVYPPLAGNYSHPGASVDLTIFSLHLAGVSSILGAINFITTIINMKPPAMTQYQTPLFVWSVLITAVLLL"
    "LSLPVLAAGITMLLTDRNLNTTFFDPAGGGDPILYQHLF"
)
SURE = 5.5  # standard deviations above chance; 60 bp of COI just reach it
FEWEST_KEPT = 100  # a longer record that would keep fewer bases lies outside the frame
_SAMPLE = 200


class Framed(NamedTuple):
    codes: bytes
    aligned: bool = False
    reversed: bool = False
    gaps_closed: bool = False
    bases_cut: int = 0


def frame(text: str, length: int, target: str | None) -> Framed:
    """`length` positions from the target's start, or from the record's if it matches nowhere."""
    written, closed = encode(text), encode(without_gaps(text))
    if target and known_bases(closed):
        # A gap may be an insertion in other records, or a stretch that was not sequenced.
        readings = dict.fromkeys([closed, encode(text.strip("-."))])
        sureness, codes, start, other_strand = max(
            (_best_match(reading, target) for reading in readings), key=lambda match: match[0]
        )
        kept = (bytes([BLANK]) * max(-start, 0) + codes[max(start, 0) :])[:length]
        enough = min(FEWEST_KEPT, length // 2, known_bases(codes) // 2)
        if sureness >= SURE and known_bases(kept) >= enough:
            gaps_closed = len(readings) > 1 and len(codes) == len(closed)
            cut = known_bases(codes) - known_bases(kept)
            return Framed(kept, True, other_strand, gaps_closed, cut)
    return Framed(written[:length], bases_cut=known_bases(written[length:]))


def share_aligned(texts: Sequence[str], length: int, target: str) -> float:
    """Judged on a sample."""
    sample = texts[:: len(texts) // _SAMPLE + 1]
    return sum(frame(text, length, target).aligned for text in sample) / max(len(sample), 1)


def without_gaps(text: str) -> str:
    return text.replace("-", "").replace(".", "")


def known_bases(codes: bytes) -> int:
    return len(codes) - codes.count(BLANK)


def _best_match(codes: bytes, target: str) -> tuple[float, bytes, int, bool]:
    """How sure it is, the strand, where on it the target starts, and whether it was reversed."""
    profile = _profile(target)
    size = 1 << (len(codes) + len(profile)).bit_length()
    spectrum = fft.rfft(ONE_HOT.T[:, np.frombuffer(codes, np.uint8)], size)
    scores = fft.irfft((spectrum * _spectra(target, size)).sum(axis=1), size)
    strand, end = divmod(int(scores.argmax()), size)
    start = len(codes) - 1 - end if strand else end + 1 - len(profile)
    codes = reverse_complement(codes) if strand else codes
    shared = np.arange(max(-start, 0), min(len(profile), len(codes) - start))
    terms = profile[shared, np.frombuffer(codes, np.uint8)[shared + start]]
    return float(terms.sum() / np.sqrt(terms @ terms + 1e-9)), codes, start, bool(strand)


@lru_cache(maxsize=8)
def _spectra(target: str, size: int) -> np.ndarray:
    weights = _profile(target)[:, :4].T
    return fft.rfft(np.stack([weights[:, ::-1], weights[::-1]]), size)


@lru_cache(maxsize=8)
def _profile(target: str) -> np.ndarray:
    """(positions, 5) scores, which average 0 on unrelated DNA whatever its composition."""
    if target == "coi":
        code = unambiguous_dna_by_name["Vertebrate Mitochondrial"].forward_table
        codons = [[list(encode(c)) for c in code if code[c] == residue] for residue in COI]
        shares = np.stack([ONE_HOT[synonyms].mean(axis=0) for synonyms in codons])
        # Centred by codon position too, as all genes share a rhythm of three.
        scores = np.vstack([np.zeros((1, 4)), (shares - shares.mean(axis=0)).reshape(-1, 4)])
    else:
        shares = ONE_HOT[list(encode(target))]
        scores = shares - shares.sum(axis=1, keepdims=True) * shares.sum(axis=0) / max(
            shares.sum(), 1
        )
    return np.pad(scores, [(0, 0), (0, 1)]).astype(np.float32)
