"""Settings that affect the whole process. Only commands and their workers make them, never the library."""

import atexit
import ctypes
import gc
import os
import platform
import sys

import cv2
from PIL import Image

from .hardware import core_count
from .limits import MAX_PIXELS

_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3  # options of glibc's mallopt


def tune_process() -> None:
    """Call it before torch is imported, which reads the environment only then."""
    # Waiting threads spin for long by default. On a busy machine that starves the one that they wait for.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    os.environ["OMP_NUM_THREADS"] = str(core_count())  # torch knows nothing of a container's limit
    # Importing torch, and each page, makes many small objects and few cycles.
    gc.set_threshold(20_000)
    atexit.register(_skip_last_collection)
    _keep_freed_memory()
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # by default Pillow warns at half of our own limit


def _skip_last_collection() -> None:
    """Triton, which torch imports for training, would report all that is left as leaked."""
    if "triton" not in sys.modules:
        gc.freeze()


def _keep_freed_memory() -> None:
    """Stop glibc from handing each large tensor back to the kernel: faulting it in again costs more than using it."""
    if platform.libc_ver()[0] == "glibc":
        for option, size in (_TRIM_THRESHOLD, 2**30), (_TOP_PAD, 2**26), (_MMAP_THRESHOLD, 2**25):
            ctypes.CDLL(None).mallopt(option, size)


def cache_few_kernels() -> None:
    """For runs over many pages. Each brings new shapes, and old kernels pin the heap, which then keeps growing."""
    for variable in "ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY":  # oneDNN's own cache, and torch's
        os.environ.setdefault(variable, "128")


def limit_threads(threads: int) -> None:
    """For a process that shares the cores with others."""
    os.environ["OMP_NUM_THREADS"] = str(threads)
    cv2.setNumThreads(threads)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(threads)
