"""Process-wide settings for training. They take effect only before TensorFlow is imported."""

import ctypes
import gc
import logging
import os
import platform


def configure(threads: int) -> str:
    """Start TensorFlow on `threads` cores, and return the name of the device."""
    os.environ.update(
        KERAS_BACKEND="tensorflow",
        CUDA_VISIBLE_DEVICES="-1",  # the look-up scan runs on the CPU
        TF_CPP_MIN_LOG_LEVEL="3",
        TF_ENABLE_ONEDNN_OPTS="0",  # oneDNN can be 30 times slower on four input channels
        TF_NUM_INTRAOP_THREADS=str(threads),
        TF_NUM_INTEROP_THREADS="1",
    )
    keep_freed_memory()
    gc.disable()  # an import makes many objects and no garbage
    import keras  # noqa: F401

    logging.getLogger("tensorflow").setLevel(logging.ERROR)  # each new model is a new trace
    gc.freeze()
    gc.enable()
    return "cpu"


def keep_freed_memory() -> None:
    """Stop glibc from handing each step's buffers back, only to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, top_pad, mmap_max, arena_max = -1, -2, -4, -8
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 2**30)
        mallopt(top_pad, 2**26)
        mallopt(mmap_max, 0)
        mallopt(arena_max, 1)


def release_freed_memory() -> None:
    """Memory that is kept fragments, and over a long job would grow to several times the need."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
