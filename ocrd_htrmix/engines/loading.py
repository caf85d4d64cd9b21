"""Builds the recogniser that a set of options asks for."""

from collections.abc import Sequence

from ..arrays import Pixels
from ..decoding.masked import MaskedCorrector
from ..decoding.ngram import CharacterModel
from ..decoding.reading import Reading
from ..hardware import pick_device
from ..store import StoredModel
from ..text import read_lines
from .auto import AutoRecognizer
from .catalog import Options
from .ctc import CtcRecognizer
from .interface import Recognizer
from .model import CtcModel


def load_recognizer(options: Options) -> Recognizer:
    candidates = [load_ctc(stored, options) for stored in options.candidates()]
    recognizer: Recognizer = AutoRecognizer(candidates) if len(candidates) > 1 else candidates[0]
    if options.masked_model:
        return _Corrected(recognizer, MaskedCorrector(options.masked_model, pick_device(options.device)))
    return recognizer


def load_ctc(stored: StoredModel, options: Options) -> CtcRecognizer:
    model = CtcModel.load(stored)
    languages = list(model.languages.values()) if options.beam_search else []
    if options.language_text:
        languages.append(CharacterModel.from_texts(read_lines(options.language_text, model.normalization)))
    return CtcRecognizer(stored.name, model, pick_device(options.device), languages)


class _Corrected:
    def __init__(self, recognizer: Recognizer, corrector: MaskedCorrector) -> None:
        self._recognizer, self._corrector, self.height = recognizer, corrector, recognizer.height

    def read(self, regions: Sequence[Sequence[Pixels]]) -> list[tuple[str, list[Reading]]]:
        return [(name, list(map(self._corrector.correct, lines))) for name, lines in self._recognizer.read(regions)]
