"""A CTC recognition model in memory, and its stored form."""

import unicodedata
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ..decoding.ngram import CharacterModel
from ..errors import InputError
from ..networks.ctc import NETWORKS, LineNetwork
from ..store import StoredModel, pack_weights, save_model
from ..text import Alphabet, Normalization
from .catalog import KIND


@dataclass
class CtcModel:
    architecture: str
    alphabet: Alphabet
    normalization: Normalization
    networks: list[LineNetwork]  # several vote
    languages: dict[str, CharacterModel] = field(default_factory=dict)  # of all hands, the style and the document
    training: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def untrained(cls, architecture: str, normalization: Normalization) -> "CtcModel":
        return cls(architecture, Alphabet(""), normalization, [NETWORKS[architecture](1)])

    @classmethod
    def load(cls, stored: StoredModel) -> "CtcModel":
        if stored["network"] not in NETWORKS:
            raise InputError(f"model {stored.folder}: unknown network {stored['network']}")
        alphabet = Alphabet(stored["alphabet"])
        networks = [NETWORKS[stored["network"]](len(alphabet)).eval() for _ in range(stored["voters"])]
        for number, network in enumerate(networks):
            stored.load_into(network, f"weights{number}")
        files = {role: stored.file(role) for role in ("language", "style", "document")}
        languages = {role: CharacterModel.read(file) for role, file in files.items() if file}
        normalization = Normalization(**stored["normalization"])
        return cls(stored["network"], alphabet, normalization, networks, languages, stored["training"])

    def save(self, folder: Path, card: str) -> None:
        description = {
            "kind": KIND,
            "network": self.architecture,
            "voters": len(self.networks),
            "alphabet": self.alphabet.characters,
            "normalization": asdict(self.normalization),
            "training": self.training,
        }
        tensors = {f"weights{k}": pack_weights(network.state_dict()) for k, network in enumerate(self.networks)}
        save_model(folder, description, tensors | {role: lm.to_bytes() for role, lm in self.languages.items()}, card)

    def with_alphabet(self, alphabet: Alphabet) -> "CtcModel":
        """A copy that can write `alphabet`. A new character starts as an unlikely twin of its nearest relative."""
        known = self.alphabet.characters
        relatives = [
            character if character in known else _relative(character, known) for character in alphabet.characters
        ]
        pairs = [(0, 0)] + [(k, known.index(relative) + 1) for k, relative in enumerate(relatives, 1) if relative]
        new = [k for k, character in enumerate(alphabet.characters, 1) if character not in known]
        targets, origins = map(list, zip(*pairs, strict=True))
        networks = []
        for old in self.networks:
            network = NETWORKS[self.architecture](len(alphabet))
            weights = old.state_dict()
            for name, fresh in network.state_dict().items():
                if "classify" in name:
                    fresh[targets] = weights[name][origins].to(fresh)
                    if name.endswith("bias"):
                        fresh[new] -= 3
                    weights[name] = fresh
            network.load_state_dict(weights)
            networks.append(network.eval())
        return replace(self, alphabet=alphabet, networks=networks, languages=dict(self.languages))


def _relative(character: str, known: str) -> str:
    candidates = unicodedata.normalize("NFKD", character)[0], character.swapcase()
    if unicodedata.combining(character):
        candidates = "\u0303", "\u0308"
    return next((candidate for candidate in candidates if len(candidate) == 1 and candidate in known), "")
