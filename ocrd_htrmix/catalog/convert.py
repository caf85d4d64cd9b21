"""Turns Calamari checkpoints and AttentionHTR state dicts into our models, and our models into Calamari's."""

import pickle
import string
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import nn

from ocrd_htrcore.arrays import Floats
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.text.normalization import Normalization

from ..decoding.alphabet import Alphabet
from ..engines.calamari.checkpoints import LAYERS, Checkpoint, Checkpoints, find_checkpoints
from ..engines.calamari.keras import read_weights, write_checkpoints
from ..engines.model import NETWORKS, Model, Network
from ..training.card import model_card

_ATTENTION_ALPHABETS = {38: string.printable[:36], 96: string.printable[:-6]}  # by the number of classes


def convert(source: Path, folder: Path) -> None:
    checkpoints = find_checkpoints(source)
    model = _from_calamari(checkpoints) if checkpoints else _from_attention_htr(source)
    model.training = {"converted_from": "Calamari" if checkpoints else "AttentionHTR"}
    model.save(folder, model_card(folder.name, model), exact=True)


def to_calamari(name: str, model: Model, folder: Path) -> None:
    if model.architecture not in LAYERS or not model.centring:
        raise InputError(f"model {name}: is a {model.architecture} network; Calamari runs only {', '.join(LAYERS)}")
    folds = []
    for network in model.networks:
        weights, own = dict[str, Floats](), network.state_dict()
        for ours, theirs in _names(network):
            value = own[ours] + own[ours.replace("_ih", "_hh")] if "bias_ih" in ours else own[ours]
            weights[theirs] = np.roll(value.numpy(), -ours.startswith("classify"), 0).T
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


def _from_calamari(checkpoints: Checkpoints) -> Model:
    first = checkpoints.folds[0]
    assert first.architecture and first.centring
    alphabet = Alphabet("".join(first.charset))
    networks = [_filled(NETWORKS[first.architecture](len(alphabet)), fold) for fold in checkpoints.folds]
    return Model(first.architecture, alphabet, Normalization(), networks, centring=first.centring)


def _filled(network: Network, checkpoint: Checkpoint) -> Network:
    weights = {name: torch.zeros_like(value) for name, value in network.state_dict().items()}
    names = dict(_names(network))
    stored = read_weights(checkpoint, {theirs: weights[ours].shape[::-1] for ours, theirs in names.items()})
    for ours, theirs in names.items():
        weights[ours] = torch.from_numpy(np.roll(stored[theirs].T, ours.startswith("classify"), 0))
    network.load_state_dict(weights)
    return network.eval()


def _from_attention_htr(file: Path) -> Model:
    try:
        stored = torch.load(file, "cpu", weights_only=True)
        # The grid generator's two tensors follow from the image size.
        weights = {name.removeprefix("module."): value for name, value in stored.items() if "GridGen" not in name}
        alphabet = Alphabet(" " + _ATTENTION_ALPHABETS[len(weights["Prediction.generator.bias"])])
        network = NETWORKS["attention-htr"](len(alphabet))
        network.load_state_dict(weights)
    except (pickle.UnpicklingError, RuntimeError, EOFError, AttributeError, TypeError, LookupError, OSError):
        raise InputError(f"model {file}: neither a model folder nor a state dict of AttentionHTR") from None
    return Model("attention-htr", alphabet, Normalization(), [network.eval()])


if __name__ == "__main__":
    try:
        convert(Path(sys.argv[1]), Path(sys.argv[2]))
    except InputError as error:
        sys.exit(str(error))
