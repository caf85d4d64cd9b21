"""Builds the engine that a set of options asks for. Torch is imported only for those that need it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from ocrd_htrcore.networks.graphs import graph_of
from ocrd_htrcore.networks.store import StoredModel
from ocrd_htrcore.runtime.devices import pick_device
from ocrd_htrcore.text.normalization import read_lines

from ..decoding.reading import Reading
from ..engines.calamari.checkpoints import Checkpoints
from ..engines.calamari.engine import CalamariEngine
from ..engines.ctc.auto import AutoEngine
from ..engines.ctc.engine import CtcEngine
from ..engines.ctc.framing import LineScorer
from ..engines.interface import Engine, Passage
from ..engines.kraken.files import KrakenModel
from ..engines.model import Model
from .description import without_networks
from .finding import AUTO, HANDS, PRINT, SPOTTER, Transformer, bundled_model, reader_of_hands
from .options import Options


def load_engine(options: Options) -> Engine:
    device, engine = pick_device(options.device), Engine()
    match options.found:
        case Checkpoints() as checkpoints:
            engine = CalamariEngine(checkpoints, options.device)
        case KrakenModel() as model:
            from ..engines.kraken.engine import KrakenEngine

            engine = KrakenEngine(model, device)
        case Transformer(name):
            from ..engines.trocr.engine import TrocrEngine

            engine = TrocrEngine(name, device)
        case StoredModel() as stored:
            engine = load_auto(options, stored) if stored.description.get("beside") else _load(stored, options)
        case None:
            engine = load_auto(options)
    return _Corrected(engine, options.masked_model, device) if options.masked_model else engine


def load_auto(options: Options, adapted: StoredModel | None = None) -> AutoEngine:
    """An `adapted` model takes the place of the bundled one that it does not name as `beside` it."""

    def load(is_print: bool) -> CtcEngine:
        if not is_print:
            return cast(CtcEngine, _load(reader_of_hands(adapted), options))
        stored = adapted if adapted and adapted["beside"] == HANDS else bundled_model(PRINT)
        return cast(CtcEngine, _load(stored, replace(options, language=AUTO)))  # one language model serves all print

    return AutoEngine(load, bundled_model(SPOTTER), pick_device(options.device))


def _load(stored: StoredModel, options: Options) -> Engine:
    device = pick_device(options.device)
    if graph := graph_of(stored, "weights0", device):
        model = _with_languages(without_networks(stored, options.language), options)
        return CtcEngine(stored.name, model, [LineScorer.of_graph(graph)], options.beam_search)
    from .architectures import engine_for, load_model

    model = _with_languages(load_model(stored, options.language), options)
    return engine_for(stored.name, model, device, options.beam_search)


def _with_languages(model: Model, options: Options) -> Model:
    if not options.beam_search:
        model.languages.clear()
    if options.language_text:
        model.learn_language("own", read_lines(options.language_text, model.normalization))
    return model


class _Corrected(Engine):
    def __init__(self, engine: Engine, masked_model: str, device: str) -> None:
        from ..engines.masked import MaskedCorrector

        self._engine, self._corrector = engine, MaskedCorrector(masked_model, device)
        self.format, self.reads_words = engine.format, engine.reads_words

    def read(self, passages: Sequence[Passage]) -> list[tuple[str, list[Reading]]]:
        passages = [replace(passage, wants_rivals=True) for passage in passages]
        return [(name, list(map(self._corrector.correct, lines))) for name, lines in self._engine.read(passages)]
