"""A recognition model in memory, and its stored form."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ocrd_htrcore.imaging.centring import Centring
from ocrd_htrcore.imaging.lineformat import BY_LINE, LineFormat
from ocrd_htrcore.networks.store import GRAPH, StoredModel, pack_weights, save_model
from ocrd_htrcore.text.normalization import Normalization

from ..decoding.alphabet import Alphabet
from ..decoding.languages import LanguageIdentifier
from ..decoding.ngram import CharacterModel
from .kinds import RECOGNIZER

if TYPE_CHECKING:
    from .network import Network


@dataclass(frozen=True)
class Repertoire:
    """The languages that a model chooses among, passage by passage."""

    models: dict[str, CharacterModel]
    decoding: dict[str, dict[str, float]]  # for each, settings of `LanguageScorer`
    identifier: LanguageIdentifier
    preferred: list[str]  # the ones in question

    def description(self) -> dict[str, Any]:
        return {"languages": self.decoding, "preferred_languages": self.preferred}

    def files(self) -> dict[str, bytes]:
        return {"identifier": self.identifier.packed} | {f"language.{n}": lm.packed for n, lm in self.models.items()}


@dataclass
class Model:
    """The networks of a recognition model, with its alphabet, its language models and the form of its lines."""

    architecture: str
    alphabet: Alphabet  # for attention it starts with the space, which ends a word
    normalization: Normalization
    networks: list["Network"]  # several vote; none are loaded where a graph stands in for them
    languages: dict[str, CharacterModel] = field(default_factory=dict)  # of all hands, the style and the document
    training: dict[str, Any] = field(default_factory=dict)
    centring: Centring = ()
    decoding: dict[str, float] = field(default_factory=dict)  # settings of `LanguageScorer` that suit these weights
    stretch: float = 1  # a CTC network sees each line this many times as wide
    scaling: str = BY_LINE  # as in `LineFormat`
    bitonal: bool = False  # likewise
    beside: str = ""  # the bundled model that reads the other kind of region: print beside a hand, or the reverse
    repertoire: Repertoire | None = None

    @property
    def format(self) -> LineFormat:
        return self.format_at(self.networks[0].height)

    def format_at(self, height: int) -> LineFormat:
        return LineFormat(height, self.centring, self.scaling, self.bitonal)

    @property
    def reads_words(self) -> bool:
        return any(network.reads_words for network in self.networks)

    def learn_language(self, role: str, texts: list[str]) -> None:
        if not self.reads_words:
            self.languages[role] = CharacterModel.from_texts(map(self.alphabet.spell, texts))

    def save(self, folder: Path, card: str, exact: bool = False, base: StoredModel | None = None) -> None:
        """Networks that are still those of `base` keep their graphs."""
        description = {
            "kind": RECOGNIZER,
            "network": self.architecture,
            "voters": len(self.networks),
            "alphabet": self.alphabet.characters,
            "normalization": asdict(self.normalization),
            "centring": self.centring,
            "decoding": self.decoding,
            "stretch": self.stretch,
            "scaling": self.scaling,
            "bitonal": self.bitonal,
            "beside": self.beside,
            "training": self.training,
        }
        tensors = {f"weights{k}": pack_weights(net.state_dict(), exact) for k, net in enumerate(self.networks)}
        for role, weights in list(tensors.items()):
            if base and (graph := base.file(f"{GRAPH}.{role}")) and base.needed(role).read_bytes() == weights:
                tensors[f"{GRAPH}.{role}"] = graph.read_bytes()
        if self.repertoire:
            description |= self.repertoire.description()
            tensors |= self.repertoire.files()
        save_model(folder, description, tensors | {role: lm.packed for role, lm in self.languages.items()}, card)
