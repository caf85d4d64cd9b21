"""Which device and what precision the networks run with. Imports torch only when asked."""

import os
from typing import TYPE_CHECKING

from .errors import InputError

if TYPE_CHECKING:
    import torch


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
