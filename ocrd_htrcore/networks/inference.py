"""The form of a network that runs fastest on a device."""

import copy
from typing import TypeVar

import torch
from torch import nn

from ..arrays import Floats
from ..runtime.devices import Device, autocast, has_fast_bf16
from .blocks import BiLstm, SplitLstm
from .graphs import Inference
from .store import StoredModel

Module = TypeVar("Module", bound="torch.nn.Module")


def prepare_for_inference(network: Module, device: Device) -> Module:
    """A copy on the device, in the form that runs fastest there. Call it under `autocast`."""

    network, device = copy.deepcopy(network), torch.device(device)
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


def in_torch(network: nn.Module) -> Inference:
    """The `infer` of a prepared network, which then takes the place of its graph."""
    device = next(network.parameters()).device

    @torch.inference_mode()
    def infer(*arrays: Floats) -> list[Floats]:
        with autocast(device):
            results = network.infer(*(torch.from_numpy(own).to(device) for own in arrays))  # type: ignore[operator]
        return [own.cpu().numpy() for own in results]

    return infer


def stored_in_torch(network: nn.Module, model: StoredModel, device: Device) -> Inference:
    model.load_into(network)
    return in_torch(prepare_for_inference(network, device))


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
