from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import random_dna, reverse_complement
from scipy.sparse.csgraph import connected_components

from poolbench.data.copies import copies
from poolbench.data.relations import groups, relations
from poolbench.data.sequences import encode
from poolbench.data.split import assign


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


@pytest.mark.parametrize("fractions", [(0.7, 0.2, 0.1), (0.1, 0.1, 0.8), (0.34, 0.33, 0.33)])
@pytest.mark.parametrize("seed", range(5))
def test_a_class_reaches_as_many_splits_as_it_has_groups(fractions, seed):
    rng = np.random.default_rng(seed)
    groups_per_class = rng.integers(1, 7, 60)
    sizes = rng.zipf(1.5, groups_per_class.sum()).clip(max=200)
    group = np.repeat(np.arange(len(sizes)), sizes)
    labels = np.repeat(np.arange(60), groups_per_class)[group]
    splits = pd.Series(assign(group, labels, np.array(fractions), seed))
    assert splits.groupby(group).nunique().max() == 1
    train_then_test_then_validation = [0, 2, 1]
    expected = [set(train_then_test_then_validation[:n]) for n in groups_per_class]
    assert list(splits.groupby(labels).agg(set)) == expected


@pytest.mark.parametrize("seed", range(10))
def test_every_class_is_trained_on_when_groups_span_classes(seed):
    rng = np.random.default_rng(seed)
    group, labels = rng.integers(50, size=90), rng.integers(30, size=90)
    splits = assign(group, labels, np.array([0.4, 0.3, 0.3]), seed)
    assert pd.Series(splits).groupby(group).nunique().max() == 1
    assert set(labels[splits == 0]) == set(labels)


@pytest.mark.parametrize("divergence", [0.01, 0.5])  # too alike to partition, and easy to
def test_copies_are_the_chains_that_comparing_all_pairs_finds(divergence):
    rng, count, length = np.random.default_rng(0), 1500, 120
    changed = rng.random((600, length)) < divergence
    bases = np.where(changed, rng.integers(4, size=changed.shape), 0)[rng.integers(600, size=count)]
    positions = np.arange(length)
    trimmed = rng.integers(70, size=(2, count, 1)) * (rng.random((2, count, 1)) < 0.1)
    unknown = (positions < trimmed[0]) | (positions >= length - trimmed[1])
    bases = np.where(unknown | (rng.random(bases.shape) < 0.01), 4, bases).astype(np.uint8)
    labels = (rng.random(count) < 0.1).astype(int)

    linked = np.eye(count, dtype=bool)
    for i, row in enumerate(bases):
        shared = (row < 4) & (bases < 4)
        agree = ~(shared & (row != bases)).any(axis=1) & (shared.sum(axis=1) >= 50)
        linked[i] |= (agree | (row == bases).all(axis=1)) & (labels == labels[i])
    chains, expected = connected_components(linked)
    found = copies(pd.Series([row.tobytes() for row in bases]), pd.Series(labels))
    assert 10 < chains < 900
    assert np.array_equal(pd.factorize(found)[0], pd.factorize(expected)[0])
