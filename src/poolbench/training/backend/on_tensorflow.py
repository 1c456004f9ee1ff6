from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from poolbench.training.step import Conversation, Function


def compiled(function: Function, fused: bool = True) -> Function:
    return tf.function(function, jit_compile=fused, autograph=False)


def with_gradient(function: Function) -> Function:
    def differentiated(inputs: list[Any], *rest: Any) -> Any:
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            value, extra = function(inputs, *rest)
        return (value, extra), tape.gradient(value, inputs, unconnected_gradients="zero")

    return differentiated


def vectorised(function: Function, stacked: Any) -> Any:
    if tf.nest.flatten(stacked)[0].shape[0] == 1:  # a lone model compiles to quicker code
        alone = function(tf.nest.map_structure(lambda x: tf.squeeze(x, 0), stacked))
        return tf.nest.map_structure(lambda x: tf.expand_dims(x, 0), alone)
    return tf.vectorized_map(function, stacked)


def gpu_name() -> str | None:
    cards = map(tf.config.experimental.get_device_details, tf.config.list_physical_devices("GPU"))
    return next((card.get("device_name", "gpu") for card in cards), None)


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, tf.errors.ResourceExhaustedError)


class Relay:
    """A plain loop, but run inside a graph: calling out to Python from there costs under half of
    calling TensorFlow from Python, and that cost is most of a small model's step."""

    def __init__(self, function: Function) -> None:
        self._function = compiled(function)
        self._loop = tf.function(self._trace, autograph=False)

    def __call__(self, conversation: Conversation, requests: int) -> Any:
        self._conversation, self._request = conversation, next(conversation)
        self._loop(list(map(tf.constant, self._request)), tf.constant(requests))
        return self._result

    def _answer(self, *reply: np.ndarray) -> Sequence[np.ndarray]:
        try:
            self._request = self._conversation.send(reply)
        except StopIteration as end:
            self._result = end.value
        return self._request

    def _trace(self, first: list[Any], requests: Any) -> None:
        shapes = [x.shape for x in first]
        shapes[1] = shapes[1][:-2].concatenate([None, shapes[1][-1]])

        def exchange(shared: Any, *stacks: Any) -> list[Any]:
            cells = zip(*map(tf.unstack, stacks), strict=True)
            answers = zip(*(self._function(shared, *own) for own in cells), strict=True)
            following = tf.numpy_function(
                self._answer, list(map(tf.stack, answers)), [x.dtype for x in first]
            )
            for x, shape in zip(following, shapes, strict=True):
                x.set_shape(shape)
            return following

        tf.while_loop(lambda *_: True, exchange, first, shapes, 1, maximum_iterations=requests)
