"""The form of a network that runs fastest on a device."""

import copy
from typing import TypeVar

import torch
from torch import nn

from ..runtime.devices import has_fast_bf16
from .blocks import BiLstm, SplitLstm

Module = TypeVar("Module", bound="torch.nn.Module")


def prepare_for_inference(network: Module, device: "torch.device") -> Module:
    """A copy on the device, in the form that runs fastest there. Call it under `autocast`."""

    network = copy.deepcopy(network)
    fold_batch_norm(network)
    if device.type == "cpu":
        _split_lstms(network)
    network.requires_grad_(False).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if has_fast_bf16(device):  # else autocast converts them anew for each batch
        for module in network.modules():
            is_cpu_lstm = isinstance(module, torch.nn.LSTM) and device.type == "cpu"
            if isinstance(module, torch.nn.Conv2d | torch.nn.Linear) or is_cpu_lstm:
                module.bfloat16()
    return network


def fold_batch_norm(network: nn.Module) -> None:
    """Merge each batch norm into the convolution before it. For inference only."""
    for module in network.eval().modules():
        children = list(module.named_children())
        for (name, first), (next_name, second) in zip(children, children[1:], strict=False):
            if isinstance(first, nn.Conv2d) and isinstance(second, nn.BatchNorm2d):
                setattr(module, name, nn.utils.fuse_conv_bn_eval(first, second))
                setattr(module, next_name, nn.Identity())


def _split_lstms(network: nn.Module) -> None:
    for parent in list(network.modules()):
        for name, child in list(parent.named_children()):
            if isinstance(child, BiLstm):
                setattr(parent, name, SplitLstm(child).eval())
