"""Which device, how many cores and what precision this machine offers. Imports torch only when asked."""

import copy
import ctypes
import gc
import math
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from .errors import InputError

if TYPE_CHECKING:
    import torch

Network = TypeVar("Network", bound="torch.nn.Module")


def core_count() -> int:
    """The cores that this process may use; `OMP_NUM_THREADS` lowers it."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if len(quota := _container_limit("cpu.max")) == 2:
        cores = min(cores, math.ceil(quota[0] / quota[1]))
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores, int(limit))) if limit.isdigit() else cores


def memory_size() -> int:
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *_container_limit("memory.max")])


def _container_limit(name: str) -> list[int]:
    file = Path("/sys/fs/cgroup", name)
    return [int(word) for word in file.read_text().split() if word.isdigit()] if file.exists() else []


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


def pick_device(name: str = "auto") -> "torch.device":
    import torch

    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("device cuda: no usable GPU found")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def has_fast_bf16(device: "torch.device") -> bool:
    """Emulated bf16 is slower than fp32. `HTRMIX_PRECISION=fp32` turns it off everywhere."""
    import torch

    if os.environ.get("HTRMIX_PRECISION") == "fp32":
        return False
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu._is_avx512_bf16_supported() and torch.ops.mkldnn._is_mkldnn_bf16_supported())


def autocast(device: "torch.device") -> "torch.autocast":
    import torch

    return torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bf16(device))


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


def prepare_for_inference(network: Network, device: "torch.device") -> Network:
    """A copy on the device, in the form that runs fastest there. Call it under `autocast`."""
    import torch

    from .networks.blocks import fold_batch_norm

    keep_freed_memory()
    network = copy.deepcopy(network)
    fold_batch_norm(network)
    network.requires_grad_(False).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if has_fast_bf16(device):  # else autocast converts them anew for each batch
        for module in network.modules():
            is_cpu_lstm = isinstance(module, torch.nn.LSTM) and device.type == "cpu"
            if isinstance(module, torch.nn.Conv2d | torch.nn.Linear) or is_cpu_lstm:
                module.bfloat16()
    return network
