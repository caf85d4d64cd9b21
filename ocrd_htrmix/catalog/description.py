"""All of a stored recognition model but its networks, whose loading takes torch."""

from typing import Any

from ocrd_htrcore.networks.store import StoredModel
from ocrd_htrcore.text.normalization import Normalization

from ..decoding.alphabet import Alphabet
from ..decoding.languages import LanguageIdentifier
from ..decoding.ngram import CharacterModel
from ..engines.model import Model, Repertoire
from .finding import AUTO, centring_of, languages_of


def without_networks(stored: StoredModel, language: str = AUTO) -> Model:
    files = {role: stored.file(role) for role in ("language", "style", "document")}
    languages = {role: CharacterModel.read(file) for role, file in files.items() if file}
    normalization = Normalization(**stored["normalization"])
    details = stored["training"], centring_of(stored)
    optional: dict[str, Any] = {
        key: stored[key] for key in ("decoding", "stretch", "scaling", "bitonal", "beside") if key in stored.description
    }
    if "languages" in stored.description:
        optional["repertoire"] = _load_repertoire(stored, language)
    return Model(stored["network"], Alphabet(stored["alphabet"]), normalization, [], languages, *details, **optional)


def _load_repertoire(stored: StoredModel, language: str) -> Repertoire:
    models = {name: CharacterModel.read(stored.needed(f"language.{name}")) for name in stored["languages"]}
    identifier = LanguageIdentifier.read(stored.needed("identifier"))
    return Repertoire(models, stored["languages"], identifier, languages_of(stored, language))
