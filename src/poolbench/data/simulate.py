"""Uniform random DNA in which each positive record carries one site of a motif."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import logsumexp
from sklearn.metrics import roc_auc_score

from poolbench.config.datasets import Simulated
from poolbench.data.records import Records
from poolbench.data.sequences import encode


def _motif(consensus: str, chances: str) -> np.ndarray:
    """(width, 4): each column's consensus base has its chance, and the others share the rest."""
    chance = np.array(chances.split(), float)[:, None]
    return np.where(np.eye(4, dtype=bool)[list(encode(consensus))], chance, (1 - chance) / 3)


# Two synthetic motifs from gao-lab/VCNN, of 10 and 12 bits. Luo et al. 2020 do not print theirs;
# these match their description.
MOTIFS = {
    "short": _motif("ATGATAGG", "0.8493 0.9925 0.9910 0.8745 0.9634 0.9660 0.5091 0.4106"),
    "long": _motif(
        "AGTGCAACGGCCAGGCTACCAAG",
        "0.7669 0.6147 0.8499 0.4152 0.3903 0.7767 0.7858 0.7832 0.7326 0.5200 0.6803 0.4353 "
        "0.7858 0.4030 0.5639 0.3616 0.6010 0.5891 0.6587 0.7649 0.6700 0.6152 0.6622",
    ),
}


def simulate(source: Simulated) -> Records:
    # Extra test records are drawn last, so that asking for them changes no other record.
    rng = np.random.default_rng([source.seed, 2])
    parts = [_draw(source, count, rng) for count in (source.records, source.extra_test)]
    bases, labels = map(np.concatenate, zip(*parts, strict=True))
    rows = np.arange(len(labels))
    table = pd.DataFrame(
        {
            "id": [f"sim_{row + 1}" for row in rows],
            "codes": [record.tobytes() for record in bases],
            "label": labels,
            "family": rows,
            "held_out": rows >= source.records,
        }
    )
    return Records(table, ["0", "1"], {})


def _draw(source: Simulated, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    bases = rng.integers(4, size=(count, source.length), dtype=np.uint8)
    labels = np.arange(count) % 2
    carried = rng.integers(len(source.motifs), size=count)
    margin = source.length // 10
    for index, name in enumerate(source.motifs):
        motif = MOTIFS[name]
        rows = np.flatnonzero((labels == 1) & (carried == index))
        starts = rng.integers(margin, source.length - max(margin, len(motif) - 1), len(rows))
        for column, chances in enumerate(motif):
            bases[rows, starts + column] = rng.choice(4, len(rows), p=chances)
    return bases, labels


def auc_ceiling(source: Simulated, records: Sequence[bytes], labels: np.ndarray) -> float:
    """The AUC of the true motifs' likelihood ratio, averaged over all starts."""
    bases = np.frombuffer(b"".join(records), np.uint8).reshape(len(records), source.length)
    blocks = np.array_split(bases, min(len(bases), 1 + bases.size // 2**18))
    ratios = [
        np.concatenate([_log_ratio(block, MOTIFS[name]) for block in blocks])
        for name in source.motifs
    ]
    return float(roc_auc_score(labels, logsumexp(ratios, axis=0)))


def _log_ratio(bases: np.ndarray, motif: np.ndarray) -> np.ndarray:
    starts = bases.shape[1] - len(motif) + 1
    scores = sum(odds[bases[:, i : i + starts]] for i, odds in enumerate(np.log(4 * motif)))
    return logsumexp(scores, axis=1) - np.log(starts)
