from typing import Any

from keras import initializers, ops
from pydantic import PositiveInt

from poolbench.pooling.base import Pooling, Tensor, in_runs, masked_mean

_TINY = 1e-7  # under a root, so that a vector of zeros has a gradient


def length(vectors: Tensor) -> Tensor:
    return ops.sqrt(ops.sum(ops.square(vectors), axis=-1) + _TINY)


def squash(vectors: Tensor) -> Tensor:
    """Keeps a vector's direction, and takes its length n to n^2 / (1 + n^2)."""
    n = length(vectors)[..., None]
    return vectors * (n / (1 + n * n))


def route(capsules: Tensor, poses: Tensor, rounds: int) -> tuple[Tensor, Tensor]:
    """Routing by agreement: the class capsules, and the couplings that made them.

    `capsules` is (rows, kinds, positions, dims), and `poses` (kinds, classes, dims, class dims).
    Positions share their kind's poses, so sums are taken first and no vote is ever stored.
    """
    agreement = ops.zeros_like(capsules[:, :, None, :, 0]) + ops.zeros((poses.shape[1], 1))
    for left in reversed(range(rounds)):
        # A softmax over classes. Keras's moves that axis to the end, which doubles the time.
        powers = ops.exp(agreement - ops.stop_gradient(ops.max(agreement, 2, keepdims=True)))
        couplings = powers / ops.sum(powers, 2, keepdims=True)  # (rows, kinds, classes, positions)
        gathered = ops.einsum("bkjp,bkpd->bkjd", couplings, capsules)
        outputs = squash(ops.einsum("bkjd,kjde->bje", gathered, poses))
        if left:
            expected = ops.einsum("bje,kjde->bkjd", outputs, poses)
            agreement = agreement + ops.einsum("bkjd,bkpd->bkjp", expected, capsules)
    return outputs, couplings


def margin_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Per record, from the logarithms of the class capsules' lengths."""
    lengths, right = ops.exp(logits), ops.one_hot(labels, logits.shape[-1])
    short, long = ops.relu(0.9 - lengths), ops.relu(lengths - 0.1)
    return ops.sum(right * short**2 + 0.5 * (1 - right) * long**2, axis=-1)


class CapsuleRouting(Pooling):
    """In place of pooling and the classifier: capsules that vote, with routing by agreement.

    Each run of `stride` positions gives `types` primary capsules of `dims` values. The result is
    the length of each class's capsule. With `own_poses`, each position has pose matrices of its
    own, which takes inputs of one length. Sabour et al. 2017, "Dynamic routing between capsules".
    """

    def __init__(
        self,
        types: PositiveInt = 8,
        dims: PositiveInt = 8,
        class_dims: PositiveInt = 16,
        stride: PositiveInt = 1,
        rounds: PositiveInt = 3,
        n_classes: int = 2,
        own_poses: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.types, self.dims, self.class_dims = types, dims, class_dims
        self.stride, self.rounds = stride, rounds
        self.n_classes, self.own_poses = n_classes, own_poses

    def build(self, shape: tuple[int, ...]) -> None:
        self.kinds = self.types * (-(-shape[1] // self.stride) if self.own_poses else 1)
        inputs, outputs = self.stride * shape[-1], self.types * self.dims
        self.primary = self.add_weight((inputs, outputs), _normal(1), name="primary")
        self.offsets = self.add_weight((outputs,), "zeros", name="offsets")
        shape = self.kinds, self.n_classes, self.dims, self.class_dims
        self.poses = self.add_weight(shape, _normal(0.1), name="poses")

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        # Squash has a gradient near a length of 1 only, so each step keeps its result near there.
        if not self.own_poses:  # else what all positions share would outvote a motif
            x = ops.where(mask, x - masked_mean(x, mask)[:, None], 0)
        x = x * ops.rsqrt(ops.mean(masked_mean(ops.square(x), mask), axis=1) + _TINY)[:, None, None]
        runs, inside = in_runs(x, self.stride), ops.any(in_runs(mask, self.stride), axis=2)
        (rows, positions, *_), inputs = ops.shape(runs), self.primary.shape[0]
        primary = ops.reshape(runs, (rows, positions, inputs)) @ (self.primary / inputs**0.5)
        primary = ops.where(inside, primary + self.offsets, 0)
        shape = rows, 1 if self.own_poses else positions, self.kinds, self.dims
        voters = self.types * ops.sum(ops.cast(inside, x.dtype), axis=1)[:, None, None]
        capsules = squash(ops.reshape(primary, shape)) * ops.rsqrt(voters)
        return length(route(ops.swapaxes(capsules, 1, 2), self.poses, self.rounds)[0])


def _normal(deviation: float) -> initializers.Initializer:
    return initializers.RandomNormal(stddev=deviation)
