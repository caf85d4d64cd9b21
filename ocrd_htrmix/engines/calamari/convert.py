"""Turns Calamari's checkpoints into models of ours, and back."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import nn

from ocrd_htrcore.arrays import Floats
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.text.normalization import Normalization

from ...decoding.alphabet import Alphabet
from ..model import Model
from ..network import Network
from .checkpoints import LAYERS, Checkpoint, Checkpoints
from .keras import read_weights, write_checkpoints
from .network import CALAMARI_NETWORKS


def to_calamari(name: str, model: Model, folder: Path) -> None:
    if model.architecture not in LAYERS or not model.centring:
        raise InputError(f"model {name}: is a {model.architecture} network; Calamari runs only {', '.join(LAYERS)}")
    folds = []
    for network in model.networks:
        weights, own = dict[str, Floats](), network.state_dict()
        for ours, theirs in _names(network):
            value = own[ours] + own[ours.replace("_ih", "_hh")] if "bias_ih" in ours else own[ours]
            weights[theirs] = (np.roll(value.numpy(), -1, 0) if ours.startswith("classify") else value.numpy()).T
        folds.append(weights)
    write_checkpoints(folder, model.architecture, model.alphabet.characters, model.centring, folds)


def _names(network: Network) -> Iterator[tuple[str, str]]:
    """Each tensor's name here and in Keras. Keras has the axes in reverse order, and the blank as its last class."""
    convolutions = [name for name, module in network.named_modules() if isinstance(module, nn.Conv2d)]
    for ours, theirs in [*((name, f"conv2d_{k}/conv") for k, name in enumerate(convolutions)), ("classify", "logits")]:
        yield f"{ours}.weight", f"{theirs}/kernel"
        yield f"{ours}.bias", f"{theirs}/bias"
    for k in range(sum(isinstance(module, nn.LSTM) for module in network.modules())):
        for suffix, direction in ("", "forward"), ("_reverse", "backward"):
            for ours, theirs in ("weight_ih", "kernel"), ("weight_hh", "recurrent_kernel"), ("bias_ih", "bias"):
                yield f"recurrent.{k}.{ours}_l0{suffix}", f"lstm_{k}/bidirectional/{direction}_lstm/{theirs}"


def from_calamari(checkpoints: Checkpoints) -> Model:
    first = checkpoints.folds[0]
    assert first.architecture and first.centring
    alphabet = Alphabet("".join(first.charset))
    networks = [
        _filled(CALAMARI_NETWORKS[first.architecture](len(alphabet)), fold, alphabet) for fold in checkpoints.folds
    ]
    return Model(
        first.architecture, alphabet, Normalization(), networks, centring=first.centring, bitonal=checkpoints.is_bitonal
    )


def _filled(network: Network, checkpoint: Checkpoint, alphabet: Alphabet) -> Network:
    """Voters may have their characters in different orders. The blank is Keras's last class."""
    classes = [-1, *map(checkpoint.charset.index, alphabet.characters)]
    weights = {name: torch.zeros_like(value) for name, value in network.state_dict().items()}
    names = dict(_names(network))
    stored = read_weights(checkpoint, {theirs: weights[ours].shape[::-1] for ours, theirs in names.items()})
    for ours, theirs in names.items():
        value = stored[theirs].T
        weights[ours] = torch.from_numpy(value[classes] if ours.startswith("classify") else value.copy())
    network.load_state_dict(weights)
    return network.eval()
