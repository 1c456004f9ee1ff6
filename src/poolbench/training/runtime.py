"""Process-wide settings for training. They take effect only before Keras is imported."""

import gc
import logging
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from poolbench.errors import InputError
from poolbench.training.cards import claim, visible_cards
from poolbench.training.memory import keep_freed_memory


def configure(
    threads: int, backend: str = "tensorflow", device: str = "cpu", dna: bool = True
) -> str:
    """Start Keras on `threads` cores, and return the name of the device."""
    if not find_spec(backend):
        raise InputError(f"{backend} is not installed. Install poolbench[{backend}].")
    if device == "cpu":
        os.environ.update(CUDA_VISIBLE_DEVICES="-1", JAX_PLATFORMS="cpu")
    elif len(cards := visible_cards()) > 1:
        os.environ["CUDA_VISIBLE_DEVICES"] = claim(cards)
    os.environ.update(
        KERAS_BACKEND=backend,
        TF_CPP_MIN_LOG_LEVEL="3",
        TF_ENABLE_ONEDNN_OPTS=str(int(not dna)),  # it can be 30 times slower on four channels
        TF_NUM_INTRAOP_THREADS=str(threads),
        TF_NUM_INTEROP_THREADS="1",
        TF_FORCE_GPU_ALLOW_GROWTH="true",
        XLA_PYTHON_CLIENT_PREALLOCATE="false",  # likewise for JAX: take memory as it is needed
        PJRT_NPROC=str(threads),
    )
    keep_freed_memory()
    gc.disable()  # an import makes many objects and no garbage
    with _hidden({"jax", "matplotlib", "scipy.signal", "sklearn"} - {backend}):
        from poolbench.training.backend import gpu_name

    logging.getLogger("tensorflow").setLevel(logging.ERROR)  # each new model is a new trace
    gc.freeze()
    gc.enable()
    if name := "cpu" if device == "cpu" else gpu_name():
        return name
    extra = "jax-cuda" if backend == "jax" else "cuda"
    raise InputError(
        f"`device` is gpu, but {backend} sees no GPU on {platform.node()}. Install "
        f"poolbench[{extra}] and ask your scheduler for a card, or add `--config device=cpu`."
    )


@contextmanager
def _hidden(modules: set[str]) -> Iterator[None]:
    """Keras and TensorFlow import these if they can: a third of their start, for nothing we use."""
    absent = modules - sys.modules.keys()
    sys.modules.update(dict.fromkeys(absent))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in absent:
            del sys.modules[name]
