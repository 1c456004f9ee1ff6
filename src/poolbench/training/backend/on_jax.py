from functools import partial
from typing import Any

import jax
import numpy as np

from poolbench.training.step import Conversation, Function

with_gradient = partial(jax.value_and_grad, has_aux=True)


def compiled(function: Function, fused: bool = True) -> Function:
    return jax.jit(function)


def vectorised(function: Function, stacked: Any) -> Any:
    return jax.vmap(function)(stacked)


def gpu_name() -> str | None:
    first = jax.devices()[0]
    return first.device_kind if first.platform == "gpu" else None


def is_out_of_memory(error: Exception) -> bool:
    return "RESOURCE_EXHAUSTED" in str(error)


class Relay:
    def __init__(self, function: Function) -> None:
        self._function = compiled(function)

    def __call__(self, conversation: Conversation, requests: int) -> Any:
        request = next(conversation)
        try:
            for _ in range(requests):
                shared, *stacks = request
                answers = [self._function(shared, *own) for own in zip(*stacks, strict=True)]
                request = conversation.send(list(map(np.stack, zip(*answers, strict=True))))
        except StopIteration as end:
            return end.value
