"""Tunes glibc's allocator for a loop that frees and takes the same large buffers."""

import ctypes
import platform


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
