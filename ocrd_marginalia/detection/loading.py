"""Loads a Faster R-CNN into torch."""

import pickle
from pathlib import Path

import torch

from ocrd_htrcore.networks.inference import prepare_for_inference
from ocrd_htrcore.networks.store import StoredModel
from ocrd_htrcore.runtime.devices import Device
from ocrd_htrcore.runtime.errors import InputError

from .boxes import BoxFinder
from .networks import ARCHITECTURES, CompactDetector, PageNetwork, PaperDetector


def load_network(model: StoredModel | Path) -> PageNetwork:
    """The Faster R-CNN of a model folder, or of a bare state dict as Cheng et al. 2024 publish it."""
    if isinstance(model, StoredModel):
        if model["network"] not in ARCHITECTURES:
            raise InputError(f"model {model.folder}: unknown network {model['network']}")
        network: PageNetwork = ARCHITECTURES[model["network"]]()
        model.load_into(network)
        return network
    network = PaperDetector()
    try:
        network.load_state_dict(torch.load(model, "cpu", weights_only=True))
    except (pickle.UnpicklingError, RuntimeError, EOFError, TypeError, KeyError, IndexError, OSError):
        raise InputError(f"model {model}: not a state dict of a two-class fasterrcnn_resnet50_fpn") from None
    return network


def load_box_finder(model: StoredModel | Path, device: Device) -> BoxFinder:
    network = load_network(model)
    if isinstance(network, CompactDetector):
        network.backbone = prepare_for_inference(network.backbone, device)
    return network.box_finder(device)
