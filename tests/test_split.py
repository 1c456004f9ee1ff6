from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import random_dna

from poolbench.data.sequences import encode
from poolbench.data.split import assign, groups, relations


def reverse_complement(text):
    return text[::-1].translate(str.maketrans("ACGT", "TGCA"))


@pytest.mark.parametrize("seed", range(5))
def test_related_records_share_a_split(seed):
    rng = np.random.default_rng(seed)
    texts = [random_dna(rng, 6) for _ in range(300)]
    places = [(rng.integers(3), s, s + rng.integers(300)) for s in rng.integers(100_000, size=300)]
    families = rng.integers(1500, size=300)
    table = pd.DataFrame(
        {
            "id": [f"chr{c}:{start}-{end}" for c, start, end in places],
            "codes": map(encode, texts),
            "family": families,
        }
    )
    group = groups(relations(table))
    splits = assign(group, rng.integers(2, size=300), np.array([0.5, 0.25, 0.25]), seed)
    has_relative = set()
    for i, j in combinations(range(300), 2):
        (c, start, end), (d, other_start, other_end) = places[i], places[j]
        overlap = c == d and start <= other_end and other_start <= end
        same = texts[i] in (texts[j], reverse_complement(texts[j]))
        if overlap or same or families[i] == families[j]:
            assert splits[i] == splits[j]
            has_relative |= {i, j}
    assert 50 < len(has_relative) < 250
    assert set(np.flatnonzero(np.bincount(group)[group] > 1)) == has_relative


def test_each_class_is_split_in_proportion_and_the_seed_decides_who_goes_where():
    labels, fractions = np.repeat([0, 1, 2], [1000, 100, 10]), np.array([0.7, 0.1, 0.2])
    first, again, other = (assign(np.arange(1110), labels, fractions, seed) for seed in (0, 0, 1))
    assert pd.crosstab(labels, first).to_numpy().tolist() == [
        [700, 100, 200],
        [70, 10, 20],
        [7, 1, 2],
    ]
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
