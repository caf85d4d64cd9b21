"""A recognition model in memory, and its stored form."""

import unicodedata
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from ocrd_htrcore.imaging.centring import Centring
from ocrd_htrcore.imaging.lineformat import BY_LINE, LineFormat
from ocrd_htrcore.networks.store import StoredModel, pack_weights, save_model
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.text.normalization import Normalization

from ..catalog.finding import AUTO, KIND, centring_of, languages_of, scaling_of
from ..decoding.alphabet import Alphabet, decompose
from ..decoding.languages import LanguageIdentifier
from ..decoding.ngram import CharacterModel
from .attention.network import PUBLISHED, SLIM, AttentionNetwork
from .ctc.network import CompactNetwork, LineNetwork, htr_plus, large_network, pooled_network

Network = LineNetwork | AttentionNetwork

NETWORKS: dict[str, Callable[[int], Network]] = {
    "compact": CompactNetwork,
    "large": large_network,
    "def": partial(pooled_network, filters=[40, 60], units=[200]),
    "deep3": partial(pooled_network, filters=[40, 60, 120], units=[200] * 3),
    "htr+": htr_plus,
    "attention": partial(AttentionNetwork, size=SLIM),
    "attention-htr": partial(AttentionNetwork, size=PUBLISHED),
}


@dataclass(frozen=True)
class Repertoire:
    """The languages that a model chooses among, passage by passage."""

    models: dict[str, CharacterModel]
    decoding: dict[str, dict[str, float]]  # for each, settings of `Language`
    identifier: LanguageIdentifier
    preferred: list[str]  # the ones in question

    @classmethod
    def load(cls, stored: StoredModel, language: str) -> "Repertoire":
        models = {name: CharacterModel.read(stored.needed(f"language.{name}")) for name in stored["languages"]}
        identifier = LanguageIdentifier.read(stored.needed("identifier"))
        return cls(models, stored["languages"], identifier, languages_of(stored, language))

    def description(self) -> dict[str, Any]:
        return {"languages": self.decoding, "preferred_languages": self.preferred}

    def files(self) -> dict[str, bytes]:
        return {"identifier": self.identifier.packed} | {f"language.{n}": lm.packed for n, lm in self.models.items()}


@dataclass
class Model:
    architecture: str
    alphabet: Alphabet  # for attention it starts with the space, which ends a word
    normalization: Normalization
    networks: list[Network]  # several vote
    languages: dict[str, CharacterModel] = field(default_factory=dict)  # of all hands, the style and the document
    training: dict[str, Any] = field(default_factory=dict)
    centring: Centring = ()
    decoding: dict[str, float] = field(default_factory=dict)  # settings of `Language` that suit these weights
    stretch: float = 1  # a CTC network sees each line this many times as wide
    scaling: str = BY_LINE  # as in `LineFormat`
    repertoire: Repertoire | None = None

    @classmethod
    def untrained(cls, architecture: str, normalization: Normalization) -> "Model":
        network, centring, scaling = NETWORKS[architecture](2), centring_of(architecture), scaling_of(architecture)
        return cls(architecture, Alphabet(" "), normalization, [network], centring=centring, scaling=scaling)

    @classmethod
    def load(cls, stored: StoredModel, language: str = AUTO) -> "Model":
        if stored["network"] not in NETWORKS:
            raise InputError(f"model {stored.folder}: unknown network {stored['network']}")
        alphabet = Alphabet(stored["alphabet"])
        networks = [NETWORKS[stored["network"]](len(alphabet)).eval() for _ in range(stored["voters"])]
        for number, network in enumerate(networks):
            stored.load_into(network, f"weights{number}")
        files = {role: stored.file(role) for role in ("language", "style", "document")}
        languages = {role: CharacterModel.read(file) for role, file in files.items() if file}
        normalization = Normalization(**stored["normalization"])
        details = stored["training"], centring_of(stored)
        optional: dict[str, Any] = {
            key: stored[key] for key in ("decoding", "stretch", "scaling") if key in stored.description
        }
        if "languages" in stored.description:
            optional["repertoire"] = Repertoire.load(stored, language)
        return cls(stored["network"], alphabet, normalization, networks, languages, *details, **optional)

    @property
    def format(self) -> LineFormat:
        return LineFormat(self.networks[0].height, self.centring, self.scaling)

    @property
    def reads_words(self) -> bool:
        return isinstance(self.networks[0], AttentionNetwork)

    def learn_language(self, role: str, texts: list[str]) -> None:
        if not self.reads_words:
            self.languages[role] = CharacterModel.from_texts(map(self.alphabet.spell, texts))

    def save(self, folder: Path, card: str, exact: bool = False) -> None:
        description = {
            "kind": KIND,
            "network": self.architecture,
            "voters": len(self.networks),
            "alphabet": self.alphabet.characters,
            "normalization": asdict(self.normalization),
            "centring": self.centring,
            "decoding": self.decoding,
            "stretch": self.stretch,
            "scaling": self.scaling,
            "training": self.training,
        }
        tensors = {f"weights{k}": pack_weights(net.state_dict(), exact) for k, net in enumerate(self.networks)}
        if self.repertoire:
            description |= self.repertoire.description()
            tensors |= self.repertoire.files()
        save_model(folder, description, tensors | {role: lm.packed for role, lm in self.languages.items()}, card)

    def for_training(self, texts: list[str], folds: int) -> "Model":
        """A copy with a network for each fold that can write `texts`, and of a repertoire only their language.

        A new character starts as an unlikely twin of its nearest relative.
        """
        known, alphabet = self.alphabet.characters, self.alphabet.extended(texts)
        relatives = [_relative(character, known) for character in alphabet.characters[len(known) :]]
        twins = [k for k, relative in enumerate(relatives, len(self.alphabet)) if relative]
        origins = [known.index(relative) + 1 for relative in relatives if relative]
        networks = []
        for fold in range(folds):
            network = NETWORKS[self.architecture](len(alphabet))
            weights = self.networks[fold % len(self.networks)].state_dict()
            for name, fresh in network.state_dict().items():
                if fresh.shape != (old := weights[name]).shape:  # it has a row or a column for each class
                    fresh[tuple(map(slice, old.shape))] = old
                    if len(fresh) > len(old):
                        fresh[twins] = old[origins]
                        fresh[len(old) :] -= 3 * name.endswith("bias")
                    weights[name] = fresh
            network.load_state_dict(weights)
            networks.append(network.eval())
        languages = dict(self.languages)
        if self.repertoire:
            (language,) = self.repertoire.identifier.identify([list(map(decompose, texts))], self.repertoire.preferred)
            languages["language"] = self.repertoire.models[language]
        changes: dict[str, Any] = {"decoding": {}, "stretch": 1, "repertoire": None}
        return replace(self, alphabet=alphabet, networks=networks, languages=languages, **changes)


def _relative(character: str, known: str) -> str:
    candidates = unicodedata.normalize("NFKD", character)[0], character.swapcase()
    if unicodedata.combining(character):
        candidates = "\u0303", "\u0308"
    return next((candidate for candidate in candidates if len(candidate) == 1 and candidate in known), "")
