"""Which device and what precision the networks run with. Imports torch only when asked."""

import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from .console import say
from .errors import InputError

if TYPE_CHECKING:
    import torch


def pick_device(name: str = "auto") -> "torch.device":
    """`auto` is a GPU if torch can compute on one, and else the CPU."""
    import torch

    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("device cuda: no usable GPU found")
    if name == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    if name == "cuda" and (fault := _gpu_fault()):
        raise InputError(f"device cuda: {fault}")
    return torch.device("cuda" if name == "cuda" or _gpu_serves() else "cpu")


def _gpu_fault() -> str:
    """torch reports a GPU as available even if its build has no kernels for it."""
    import torch

    try:
        torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        return "this build of torch cannot compute on the GPU: " + str(error).partition("\n")[0]
    return ""


@cache
def _gpu_serves() -> bool:
    if fault := _gpu_fault():
        say(f"Using the CPU, because {fault}")
    return not fault


@cache
def _cpu_has_bf16() -> bool:
    import torch

    facts = Path("/proc/cpuinfo")
    uses_avx512 = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
    return uses_avx512 and facts.exists() and "avx512_bf16" in facts.read_text()


def has_fast_bf16(device: "torch.device") -> bool:
    """Emulated bf16 is slower than fp32. `HTRMIX_PRECISION=fp32` turns it off everywhere."""
    import torch

    if os.environ.get("HTRMIX_PRECISION") == "fp32":
        return False
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return _cpu_has_bf16()


def autocast(device: "torch.device") -> "torch.autocast":
    import torch

    return torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bf16(device))
