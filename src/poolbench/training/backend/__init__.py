"""All that the trainer needs from TensorFlow or JAX itself; the rest is written in `keras.ops`.

- `compiled(function, fused=True)`: by XLA, or else as a graph of single operations if there is one
- `with_gradient(f)`: for `f(inputs, *rest) -> (value, extra)`, one that returns
  `(value, extra), gradients`
- `vectorised(function, stacked)`: applies it to every entry along the first axis of `stacked`
- `Relay(function)(conversation, requests)`: answers each of the `requests` that a generator yields,
  and returns what it returns. A request is `shared, *stacks`; the answer stacks the results of
  `function(shared, *entries)`, compiled. Only the first stack's last axis but one may vary.
- `gpu_name()`, or None, and `is_out_of_memory(error)`
"""

from importlib import import_module

import keras

_chosen = import_module(f"{__name__}.on_{keras.backend.backend()}")
compiled, with_gradient, vectorised = _chosen.compiled, _chosen.with_gradient, _chosen.vectorised
Relay, gpu_name, is_out_of_memory = _chosen.Relay, _chosen.gpu_name, _chosen.is_out_of_memory
