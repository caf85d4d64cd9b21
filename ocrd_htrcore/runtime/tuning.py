"""Settings of the whole process."""

import ctypes
import gc
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def importing_torch() -> Iterator[None]:
    # Waiting threads spin for long by default. On a busy machine that starves the one that they wait for.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    gc.disable()  # else a third of the import goes on collections that find nothing
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def keep_freed_memory() -> None:
    """Stop glibc from handing each large tensor back to the kernel: faulting it in again costs more than using it."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, top_pad, mmap_threshold = -1, -2, -3
        for option, size in (trim_threshold, 2**30), (top_pad, 2**26), (mmap_threshold, 2**25):
            ctypes.CDLL(None).mallopt(option, size)


def cache_few_kernels() -> None:
    """For long runs. Each page brings new shapes, and old kernels pin the heap, which then keeps growing."""
    for variable in "ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY":  # oneDNN's own cache, and torch's
        os.environ.setdefault(variable, "128")
