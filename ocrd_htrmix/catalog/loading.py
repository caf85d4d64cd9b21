"""Builds the recogniser that a set of options asks for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import torch

from ocrd_htrcore.networks.store import StoredModel
from ocrd_htrcore.runtime.devices import pick_device
from ocrd_htrcore.text.normalization import read_lines

from ..decoding.reading import Reading
from ..engines.attention.engine import AttentionRecognizer
from ..engines.calamari.checkpoints import Checkpoints
from ..engines.calamari.engine import CalamariRecognizer
from ..engines.ctc.auto import AutoRecognizer
from ..engines.ctc.engine import CtcRecognizer
from ..engines.interface import Passage, Recognizer
from ..engines.kraken.engine import KrakenRecognizer
from ..engines.kraken.files import KrakenModel
from ..engines.masked import MaskedCorrector
from ..engines.model import Model
from ..engines.trocr.engine import TrocrRecognizer
from .finding import AUTO, HANDS, PRINT, SPOTTER, Options, Transformer, bundled_model


def load_recognizer(options: Options) -> Recognizer:
    device, recognizer = pick_device(options.device), Recognizer()
    match options.found:
        case Checkpoints() as checkpoints:
            recognizer = CalamariRecognizer(checkpoints)
        case KrakenModel() as model:
            recognizer = KrakenRecognizer(model, device)
        case Transformer(name):
            recognizer = TrocrRecognizer(name, device)
        case StoredModel() as stored:
            recognizer = _load(stored, options)
        case None:
            recognizer = load_auto(options)
    return _Corrected(recognizer, MaskedCorrector(options.masked_model, device)) if options.masked_model else recognizer


def load_auto(options: Options) -> AutoRecognizer:
    def load(is_print: bool) -> CtcRecognizer:
        own = replace(options, language=AUTO) if is_print else options  # one language model serves all print
        return cast(CtcRecognizer, _load(bundled_model(PRINT if is_print else HANDS), own))

    return AutoRecognizer(load, bundled_model(SPOTTER), pick_device(options.device))


def recognizer_for(name: str, model: Model, device: torch.device, beam_search: bool = True) -> Recognizer:
    if model.reads_words:
        return AttentionRecognizer(name, model, device)
    return CtcRecognizer(name, model, device, beam_search)


def _load(stored: StoredModel, options: Options) -> Recognizer:
    model = Model.load(stored, options.language)
    if not options.beam_search:
        model.languages.clear()
    if options.language_text:
        model.learn_language("own", read_lines(options.language_text, model.normalization))
    return recognizer_for(stored.name, model, pick_device(options.device), options.beam_search)


class _Corrected(Recognizer):
    def __init__(self, recognizer: Recognizer, corrector: MaskedCorrector) -> None:
        self._recognizer, self._corrector = recognizer, corrector
        self.format, self.reads_words = recognizer.format, recognizer.reads_words

    def read(self, passages: Sequence[Passage]) -> list[tuple[str, list[Reading]]]:
        passages = [replace(passage, wants_rivals=True) for passage in passages]
        return [(name, list(map(self._corrector.correct, lines))) for name, lines in self._recognizer.read(passages)]
