"""Which device and what precision the networks run with. Imports torch only when asked."""

import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Union

from .console import say
from .errors import InputError

if TYPE_CHECKING:
    import torch


CPU, CUDA = "cpu", "cuda"
Device = Union[str, "torch.device"]
_GPU_FILES = "/dev/nvidiactl", "/dev/dxg", "/dev/kfd", "/dev/nvmap"  # of NVIDIA's driver, WSL, ROCm and Jetson


def may_have_gpu() -> bool:
    """Asking torch would take longer than reading a page."""
    return any(map(os.path.exists, _GPU_FILES))


def pick_device(name: str = "auto") -> str:
    """`auto` is a GPU if torch can compute on one, and else the CPU."""
    if name == CPU or (name != CUDA and not may_have_gpu()):
        return CPU
    import torch

    if name != CUDA:
        return CUDA if torch.cuda.is_available() and _gpu_serves() else CPU
    if not torch.cuda.is_available():
        raise InputError("device cuda: no usable GPU found")
    if fault := _gpu_fault():
        raise InputError(f"device cuda: {fault}")
    return CUDA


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


def wants_full_precision() -> bool:
    """`HTRMIX_PRECISION=fp32` turns off bf16 and the 8-bit graphs."""
    return os.environ.get("HTRMIX_PRECISION") == "fp32"


def has_fast_bf16(device: Device) -> bool:
    """Emulated bf16 is slower than fp32."""
    import torch

    if wants_full_precision():
        return False
    if torch.device(device).type == CUDA:
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return _cpu_has_bf16()


def autocast(device: Device) -> "torch.autocast":
    import torch

    return torch.autocast(torch.device(device).type, torch.bfloat16, enabled=has_fast_bf16(device))
