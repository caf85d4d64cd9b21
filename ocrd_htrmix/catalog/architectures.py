"""The architectures by name, and models built from them: stored, untrained, or widened for new characters."""

import unicodedata
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import cast

from ocrd_htrcore.networks.store import StoredModel
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.text.normalization import Normalization

from ..decoding.alphabet import Alphabet, decompose
from ..engines.attention.engine import AttentionEngine
from ..engines.attention.network import PUBLISHED, SLIM, AttentionNetwork
from ..engines.calamari.network import CALAMARI_NETWORKS
from ..engines.ctc.batches import scorer_in_torch
from ..engines.ctc.engine import CtcEngine
from ..engines.ctc.framing import LineScorer
from ..engines.ctc.network import CompactNetwork, LineNetwork, large_network
from ..engines.interface import Engine
from ..engines.model import Model
from ..engines.network import Network
from .description import without_networks
from .finding import AUTO, centring_of, find_word_splitter, scaling_of

_NEW_CLASS_BIAS = -3  # a new character starts with a twentieth of the odds of its relative

NETWORKS: dict[str, Callable[[int], Network]] = {
    "compact": CompactNetwork,
    "large": large_network,
    **CALAMARI_NETWORKS,
    "attention": partial(AttentionNetwork, size=SLIM),
    "attention-htr": partial(AttentionNetwork, size=PUBLISHED),
}


def load_model(stored: StoredModel, language: str = AUTO) -> Model:
    if stored["network"] not in NETWORKS:
        raise InputError(f"model {stored.folder}: unknown network {stored['network']}")
    model = without_networks(stored, language)
    model.networks = [NETWORKS[stored["network"]](len(model.alphabet)).eval() for _ in range(stored["voters"])]
    for number, network in enumerate(model.networks):
        stored.load_into(network, f"weights{number}")
    return model


def engine_for(name: str, model: Model, device: str, beam_search: bool = True) -> Engine:
    if model.reads_words:
        return AttentionEngine(name, model, find_word_splitter(), device)
    return CtcEngine(name, model, scorers_of(model, device), beam_search)


def scorers_of(model: Model, device: str) -> list[LineScorer]:
    return [scorer_in_torch(cast(LineNetwork, network), device) for network in model.networks]


def untrained_model(architecture: str, normalization: Normalization) -> Model:
    network, centring, scaling = NETWORKS[architecture](2), centring_of(architecture), scaling_of(architecture)
    return Model(architecture, Alphabet(" "), normalization, [network], centring=centring, scaling=scaling)


def trainable_copy(model: Model, texts: list[str], folds: int) -> Model:
    """With a network for each fold that can write `texts`, and of a repertoire only their language."""
    alphabet = model.alphabet.extended(texts)
    networks = [_widened(model, model.networks[fold % len(model.networks)], alphabet) for fold in range(folds)]
    languages = dict(model.languages)
    if model.repertoire:
        (language,) = model.repertoire.identifier.identify([list(map(decompose, texts))], model.repertoire.preferred)
        languages["language"] = model.repertoire.models[language]
    return replace(
        model,
        alphabet=alphabet,
        networks=networks,
        languages=languages,
        decoding={},
        stretch=1,
        beside="",
        repertoire=None,
    )


def _widened(model: Model, network: Network, alphabet: Alphabet) -> Network:
    """A copy of `network` for the larger `alphabet`. A new character starts with its nearest relative's weights."""
    known = model.alphabet.characters
    relatives = [_relative(character, known) for character in alphabet.characters[len(known) :]]
    new_classes = [k for k, relative in enumerate(relatives, len(model.alphabet)) if relative]
    old_classes = [known.index(relative) + 1 for relative in relatives if relative]
    wider, weights = NETWORKS[model.architecture](len(alphabet)), network.state_dict()
    for name, fresh in wider.state_dict().items():
        if fresh.shape != (old := weights[name]).shape:  # it has a row or a column for each class
            fresh[tuple(map(slice, old.shape))] = old
            if len(fresh) > len(old):
                fresh[new_classes] = old[old_classes]
                if name.endswith("bias"):
                    fresh[len(old) :] += _NEW_CLASS_BIAS
            weights[name] = fresh
    wider.load_state_dict(weights)
    return wider.eval()


def _relative(character: str, known: str) -> str:
    """The base letter or the other case; for a mark, the tilde or the diaeresis."""
    candidates = unicodedata.normalize("NFKD", character)[0], character.swapcase()
    if unicodedata.combining(character):
        candidates = "\u0303", "\u0308"
    return next((candidate for candidate in candidates if len(candidate) == 1 and candidate in known), "")
