"""Routing, squash and the margin loss, against their paper's formulas written out in loops."""

import numpy as np
import pytest

from poolbench.pooling.capsule import margin_loss, route, squash


def plain_squash(s):
    n = np.linalg.norm(s)
    return n**2 / (1 + n**2) * s / n


def plain_routing(votes, rounds):
    """`votes[i][j]` is what capsule i predicts for class j."""
    b = np.zeros(votes.shape[:2])
    for _ in range(rounds):
        c = np.array([np.exp(row) / np.exp(row).sum() for row in b])
        v = [plain_squash(c[:, j] @ votes[:, j]) for j in range(b.shape[1])]
        for i, j in np.ndindex(b.shape):
            b[i, j] += votes[i, j] @ v[j]
    return np.array(v), c


def test_squash_keeps_the_direction_and_bounds_the_length():
    vectors = np.random.default_rng(0).normal(size=(4, 8)) * [[0.1], [1], [10], [1000]]
    expected = [plain_squash(vector) for vector in vectors]
    np.testing.assert_allclose(squash(vectors.astype("float32")), expected, atol=1e-5)
    assert not np.any(squash(np.zeros((1, 8), "float32")))


@pytest.mark.parametrize("rounds", [1, 3])
def test_routing_by_agreement(rounds):
    rng = np.random.default_rng(0)
    capsules = rng.normal(0, 0.4, (2, 3, 5, 4)).astype("float32")  # rows, kinds, positions, dims
    poses = rng.normal(0, 0.6, (3, 6, 4, 7)).astype("float32")  # kinds, classes, dims, class dims
    outputs, couplings = map(np.asarray, route(capsules, poses, rounds))
    np.testing.assert_allclose(couplings.sum(axis=2), 1, atol=1e-6)
    assert (np.ptp(couplings) > 0.3) == (rounds > 1)
    for row, kinds in enumerate(capsules):
        votes = np.array([u @ poses[kind] for kind, own in enumerate(kinds) for u in own])
        v, c = plain_routing(votes.astype(float), rounds)
        np.testing.assert_allclose(outputs[row], v, atol=1e-5)
        np.testing.assert_allclose(couplings[row].swapaxes(1, 2).reshape(15, 6), c, atol=1e-5)


def test_margin_loss_by_hand():
    lengths = np.array([[0.95, 0.05, 0.1], [0.5, 0.3, 0.9]], "float32")
    expected = [0, 0.6**2 + 0.5 * (0.4**2 + 0.8**2)]
    np.testing.assert_allclose(margin_loss(np.log(lengths), np.array([0, 1])), expected, atol=1e-6)
