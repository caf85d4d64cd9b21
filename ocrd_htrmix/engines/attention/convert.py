"""Turns a state dict of AttentionHTR into a model of ours."""

import pickle
import string
from pathlib import Path

import torch

from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.text.normalization import Normalization

from ...decoding.alphabet import Alphabet
from ..model import Model
from .network import PUBLISHED, AttentionNetwork

_ATTENTION_ALPHABETS = {38: string.printable[:36], 96: string.printable[:-6]}  # by the number of classes


def from_attention_htr(file: Path) -> Model:
    try:
        stored = torch.load(file, "cpu", weights_only=True)
        # The grid generator's two tensors follow from the image size.
        weights = {name.removeprefix("module."): value for name, value in stored.items() if "GridGen" not in name}
        alphabet = Alphabet(" " + _ATTENTION_ALPHABETS[len(weights["Prediction.generator.bias"])])
        network = AttentionNetwork(len(alphabet), PUBLISHED)
        network.load_state_dict(weights)
    except (pickle.UnpicklingError, RuntimeError, EOFError, AttributeError, TypeError, LookupError, OSError):
        raise InputError(f"model {file}: neither a model folder nor a state dict of AttentionHTR") from None
    return Model("attention-htr", alphabet, Normalization(), [network.eval()])
