"""Random DNA in which each positive record carries sites of motifs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import logsumexp
from sklearn.metrics import roc_auc_score

from poolbench.config.datasets import Simulated
from poolbench.data.matrices import other_strand
from poolbench.data.planted import planted
from poolbench.data.records import Records
from poolbench.errors import InputError


def simulate(source: Simulated) -> Records:
    # Extra test records are drawn last, so that asking for them changes no other record.
    rng, named = np.random.default_rng([source.seed, 2]), planted(source)
    motifs = _choices(source, named)
    parts = [_draw(source, motifs, count, rng) for count in (source.records, source.extra_test)]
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
    return Records(table, ["0", "1"], {"planted_motifs": list(named)})


def _choices(source: Simulated, named: dict[str, np.ndarray]) -> list[np.ndarray]:
    """The matrices that a site is drawn from, each as likely as the others."""
    motifs = list(named.values())
    return motifs + [other_strand(motif) for motif in motifs if source.strand == "both"]


def _background(source: Simulated) -> np.ndarray:
    return np.array([1 - source.gc, source.gc, source.gc, 1 - source.gc]) / 2


def _starts(source: Simulated, width: int) -> list[range]:
    """Where each site may start: in its own stretch of the sequence, away from the ends."""
    margin = source.length // 10
    edges = np.linspace(margin, source.length - margin, source.sites + 1).astype(int)
    stops = [*(edges[1:-1] - width + 1), min(edges[-1], source.length - width + 1)]
    ranges = [range(start, stop) for start, stop in zip(edges[:-1], stops, strict=True)]
    if not all(ranges):
        raise InputError(
            f"a length of {source.length} has no room for {source.sites} site(s) of {width} bases."
        )
    return ranges


def _draw(
    source: Simulated, motifs: list[np.ndarray], count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    bases = rng.integers(4, size=(count, source.length), dtype=np.uint8)
    if source.gc != 0.5:
        for block in np.array_split(bases, 1 + bases.size // 2**20):
            block[:] = rng.choice(4, block.shape, p=_background(source))
    labels = np.arange(count) % 2
    for site in range(source.sites):
        carried = rng.integers(len(motifs), size=count)
        for index, motif in enumerate(motifs):
            rows = np.flatnonzero((labels == 1) & (carried == index))
            allowed = _starts(source, len(motif))[site]
            starts = rng.integers(allowed.start, allowed.stop, len(rows))
            for column, chances in enumerate(motif):
                bases[rows, starts + column] = rng.choice(4, len(rows), p=chances)
    return bases, labels


def auc_ceiling(source: Simulated, records: Sequence[bytes], labels: np.ndarray) -> float:
    """The AUC of the true motifs' likelihood ratio."""
    bases = np.frombuffer(b"".join(records), np.uint8).reshape(len(records), source.length)
    motifs = _choices(source, planted(source))
    ratios = [
        logsumexp([_log_ratios(source, block, motif) for motif in motifs], axis=0).sum(axis=0)
        for block in np.array_split(bases, min(len(bases), 1 + bases.size // 2**18))
    ]
    return float(roc_auc_score(labels, np.concatenate(ratios)))


def _log_ratios(source: Simulated, bases: np.ndarray, motif: np.ndarray) -> np.ndarray:
    """(sites, records): of holding that site somewhere in its stretch, against holding none."""
    log_odds = np.log(np.maximum(motif, 1e-30) / _background(source))
    places = bases.shape[1] - len(motif) + 1
    scores = np.zeros((len(bases), places))
    for i, odds in enumerate(log_odds):
        scores += odds[bases[:, i : i + places]]
    stretches = _starts(source, len(motif))
    # The ends count too, as a model that pools the whole sequence cannot leave them out.
    stretches[0] = range(stretches[0].stop)
    stretches[-1] = range(stretches[-1].start, places)
    return np.array([logsumexp(scores[:, s], axis=1) - np.log(len(s)) for s in stretches])
