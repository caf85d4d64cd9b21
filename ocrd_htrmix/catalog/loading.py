"""Builds the engine that a set of options asks for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import torch

from ocrd_htrcore.networks.store import StoredModel
from ocrd_htrcore.runtime.devices import pick_device
from ocrd_htrcore.text.normalization import read_lines

from ..decoding.reading import Reading
from ..engines.attention.engine import AttentionEngine
from ..engines.calamari.checkpoints import Checkpoints
from ..engines.calamari.engine import CalamariEngine
from ..engines.ctc.auto import AutoEngine
from ..engines.ctc.engine import CtcEngine
from ..engines.interface import Engine, Passage
from ..engines.kraken.engine import KrakenEngine
from ..engines.kraken.files import KrakenModel
from ..engines.masked import MaskedCorrector
from ..engines.model import Model
from ..engines.trocr.engine import TrocrEngine
from .architectures import load_model
from .finding import AUTO, HANDS, PRINT, SPOTTER, Transformer, bundled_model, find_word_splitter, reader_of_hands
from .options import Options


def load_engine(options: Options) -> Engine:
    device, engine = pick_device(options.device), Engine()
    match options.found:
        case Checkpoints() as checkpoints:
            engine = CalamariEngine(checkpoints, options.device)
        case KrakenModel() as model:
            engine = KrakenEngine(model, device)
        case Transformer(name):
            engine = TrocrEngine(name, device)
        case StoredModel() as stored:
            engine = load_auto(options, stored) if stored.description.get("beside") else _load(stored, options)
        case None:
            engine = load_auto(options)
    return _Corrected(engine, MaskedCorrector(options.masked_model, device)) if options.masked_model else engine


def load_auto(options: Options, adapted: StoredModel | None = None) -> AutoEngine:
    """An `adapted` model takes the place of the bundled one that it does not name as `beside` it."""

    def load(is_print: bool) -> CtcEngine:
        if not is_print:
            return cast(CtcEngine, _load(reader_of_hands(adapted), options))
        stored = adapted if adapted and adapted["beside"] == HANDS else bundled_model(PRINT)
        return cast(CtcEngine, _load(stored, replace(options, language=AUTO)))  # one language model serves all print

    return AutoEngine(load, bundled_model(SPOTTER), pick_device(options.device))


def engine_for(name: str, model: Model, device: torch.device, beam_search: bool = True) -> Engine:
    if model.reads_words:
        return AttentionEngine(name, model, find_word_splitter(), device)
    return CtcEngine(name, model, device, beam_search)


def _load(stored: StoredModel, options: Options) -> Engine:
    model = load_model(stored, options.language)
    if not options.beam_search:
        model.languages.clear()
    if options.language_text:
        model.learn_language("own", read_lines(options.language_text, model.normalization))
    return engine_for(stored.name, model, pick_device(options.device), options.beam_search)


class _Corrected(Engine):
    def __init__(self, engine: Engine, corrector: MaskedCorrector) -> None:
        self._engine, self._corrector = engine, corrector
        self.format, self.reads_words = engine.format, engine.reads_words

    def read(self, passages: Sequence[Passage]) -> list[tuple[str, list[Reading]]]:
        passages = [replace(passage, wants_rivals=True) for passage in passages]
        return [(name, list(map(self._corrector.correct, lines))) for name, lines in self._engine.read(passages)]
