from collections import Counter
from itertools import pairwise, permutations

import numpy as np
from scipy.stats import chisquare

from poolbench.data.shuffle import dinucleotide_shuffles


def test_shuffles_keep_every_dinucleotide_and_both_ends():
    rng = np.random.default_rng(0)
    records = [
        rng.integers(rng.integers(1, 6), size=rng.integers(1, 120), dtype=np.uint8).tobytes()
        for _ in range(500)
    ]
    shuffles = dinucleotide_shuffles(records, rng)
    for record, shuffle in zip(records, shuffles, strict=True):
        assert Counter(pairwise(shuffle)) == Counter(pairwise(record))
        assert (shuffle[0], shuffle[-1]) == (record[0], record[-1])
        assert shuffle != record or len(set(record)) == 1 or len(record) < 30


def test_every_possible_shuffle_is_equally_likely():
    record = bytes([0, 1, 0, 1, 2, 0, 2, 1, 1])
    pairs = Counter(pairwise(record))
    possible = {bytes(p) for p in set(permutations(record)) if Counter(pairwise(p)) == pairs}
    drawn = Counter(dinucleotide_shuffles([record] * 20_000, np.random.default_rng(0)))
    assert drawn.keys() == possible
    assert len(possible) > 10
    assert chisquare(list(drawn.values())).pvalue > 0.001
