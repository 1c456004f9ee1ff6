"""Pooling methods as Keras layers, a file each.

`from poolbench.pooling import GeMPooling` imports Keras. `registry` lists methods without it.
"""

import importlib
from typing import Any

_FROM_BASE = {"Pooling", "Reduction", "Summary", "masked_max", "masked_mean", "softmax_mean"}


def __getattr__(name: str) -> Any:
    if name in _FROM_BASE:
        return getattr(importlib.import_module(f"{__name__}.base"), name)
    for method in importlib.import_module(f"{__name__}.registry").methods().values():
        if method.class_name == name:
            return method.layer_class()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
