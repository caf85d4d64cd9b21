"""The CTC engine: one network, or several that vote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, islice

import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels
from ocrd_htrcore.imaging.pixels import widen

from ...decoding.alphabet import BLANK
from ...decoding.greedy import Hypothesis, characters_of, greedy
from ...decoding.languages import folded, is_graphemic
from ...decoding.likelihood import log_likelihoods
from ...decoding.ngram import CharacterModel, Predictor
from ...decoding.reading import Glyph, Reading, Rivals, compose, in_logical_order, text_of
from ...decoding.search import LanguageScorer, Token, beam_search, likeliest_paths
from ...decoding.voting import vote
from ..interface import Engine, Passage
from ..model import Model
from .framing import LineScorer
from .views import further_views, likeliest

_SPACE_DOUBT = 4  # editors divide words differently, so a doubtful space is wrong more often than the network thinks
_NEAR_PEAK = 0.8  # a character stands at the first frame with this share of its highest posterior
_LINES_AT_ONCE = 128  # bounds the memory for frames

Frames = tuple[Floats, ...]  # the posteriors of one line, frame by frame, from each voter


@dataclass(frozen=True)
class _Decoded:
    """A reading, with the first voter's posteriors and classes."""

    reading: Reading
    table: Floats
    classes: list[int]


class CtcEngine(Engine):
    """Decodes the posteriors of one line network, or of several that vote."""

    def __init__(self, name: str, model: Model, voters: Sequence[LineScorer], beam_search: bool = True) -> None:
        self.name, self.format, self.alphabet = name, model.format_at(voters[0].framing.height), model.alphabet
        self._voters = voters
        self._languages, self._decoding = list(model.languages.values()), model.decoding
        self._stretch, self._repertoire, self._normalization = model.stretch, model.repertoire, model.normalization
        self._searches = beam_search
        self._language = cache(self._load_language)

    def read(self, passages: Sequence[Passage]) -> list[tuple[str, list[Reading]]]:
        results = []
        for batch in _batches(passages):
            frames = iter(self.frames([ink for _, part in batch for ink in part.inks]))
            lines = [list(islice(frames, len(part.inks))) for _, part in batch]
            beside = next((part.beside for _, part in batch if part.beside), ())
            quotable = [self.alphabet.spell(self._normalization(line)) for line in beside]
            quoted = Predictor(CharacterModel.from_texts(quotable), self.alphabet) if self._quotes and beside else None
            for (number, part), own, name in zip(batch, lines, self._identify(lines, quotable), strict=True):
                language = self._language(name)
                if quoted and part.beside:
                    language = replace(language, predictors=[*language.predictors, quoted])
                results.append((number, self._read_passage(part, own, language, name)))
        readings: list[list[Reading]] = [[] for _ in passages]
        for number, part_readings in results:
            readings[number] += part_readings
        return [(self.name, lines) for lines in readings]

    def read_lines(self, inks: Sequence[Pixels]) -> list[Reading]:
        return self.read([Passage(inks)])[0][1]

    @property
    def _quotes(self) -> bool:
        """Whether the page's text may help. On its own it would be a poor language model."""
        return self._searches and bool(self._repertoire or self._languages)

    def _identify(self, passages: list[list[Frames]], beside: list[str]) -> list[str]:
        if not self._repertoire:
            return [""] * len(passages)
        texts = [["".join(self.alphabet[k] for k in greedy(line[0]).classes) for line in lines] for lines in passages]
        return self._repertoire.identifier.identify(texts, self._repertoire.preferred, beside)

    def _load_language(self, name: str) -> LanguageScorer:
        models, settings = self._languages, self._decoding
        if self._repertoire and self._searches:
            models, settings = [self._repertoire.models[name], *models], self._repertoire.decoding[name]
        space = self.alphabet.characters.find(" ") + 1 or -1
        return LanguageScorer([Predictor(model, self.alphabet) for model in models], space, **settings)

    def frames(self, inks: Sequence[Pixels]) -> list[Frames]:
        inks = [widen(ink, self._stretch) for ink in inks]
        return list(zip(*(voter.posteriors(inks) for voter in self._voters), strict=True))

    def _read_passage(
        self, passage: Passage, lines: list[Frames], language: LanguageScorer, name: str
    ) -> list[Reading]:
        firsts = self._decode(lines, language, name, passage.wants_rivals)
        if not (passage.wants_views and self._repertoire and self._searches):  # they are for hands not seen before
            return [first.reading for first in firsts]
        views = [further_views(ink, first.reading.confidence) for ink, first in zip(passage.inks, firsts, strict=True)]
        frames = self.frames([view.of(ink) for ink, own in zip(passage.inks, views, strict=True) for view in own])
        further, readings = iter(self._decode(frames, language, name, passage.wants_rivals)), []
        for first, own in zip(firsts, views, strict=True):
            tries = [first, *islice(further, len(own))]
            best = likeliest([one.table for one in tries], [one.classes for one in tries], language)
            readings.append(own[best - 1].in_line(tries[best].reading) if best else first.reading)
        return readings

    def _decode(self, lines: list[Frames], language: LanguageScorer, name: str, wants_rivals: bool) -> list[_Decoded]:
        if is_graphemic(name):
            lines = [tuple(folded(frames, self.alphabet) for frames in voters) for voters in lines]
        tables = list(chain(*lines))
        ballots = [_at_peaks(own, beam_search(own, language)) if language.predictors else greedy(own) for own in tables]
        choices = [len(ballot.classes) + 1 for ballot in ballots]
        sureness = np.minimum(0, log_likelihoods(tables, [ballot.classes for ballot in ballots])) / choices
        decoded = []
        for start in range(0, len(tables), len(self._voters)):
            own = slice(start, start + len(self._voters))
            reading = self._voted(ballots[own], sureness[own], name)
            if wants_rivals:
                reading = replace(reading, rivals=tuple(self._rivals(reading, tables[start], language)))
            decoded.append(_Decoded(reading, tables[start], ballots[start].classes))
        return decoded

    def _voted(self, ballots: list[Hypothesis], sureness: Floats, language: str) -> Reading:
        """`sureness` is each ballot's mean log probability for a character."""
        glyphs = in_logical_order(compose(self._characters(vote(ballots))))
        spacing = sum(1 - glyph.confidence for glyph in glyphs if glyph.text == " ") / max(1, len(glyphs))
        confidence = float(np.exp(sureness - _SPACE_DOUBT * spacing).mean()) if glyphs else 0.0
        return Reading(glyphs, confidence, language=language)

    def column(self, frames: Floats) -> Floats:
        return self._voters[0].framing.column(frames) / self._stretch

    def _characters(self, hypothesis: Hypothesis) -> list[Glyph]:
        return characters_of(hypothesis, self.alphabet, self.column(hypothesis.frames))

    def _rivals(self, reading: Reading, frames: Floats, language: LanguageScorer) -> Iterator[Rivals]:
        """Searches the frames of each word again, this time for the runners-up."""
        columns = self.column(np.arange(len(frames)))
        spaces = [glyph.column for glyph in reading.glyphs if glyph.text == " "]
        edges = [-1, *np.searchsorted(columns, spaces).tolist(), len(frames)]
        for word, before, after in zip(reading.word_ranges(), edges, edges[1:], strict=False):
            own, found = frames[before + 1 : after], dict[str, tuple[float, tuple[Glyph, ...]]]()
            context = self.alphabet.encode(text_of(reading.glyphs[: word.start]))
            following = language.space if after < len(frames) else BLANK
            for odds, path in likeliest_paths(own, language, context, following, merge=False) if len(own) else []:
                ballot = _at_peaks(own, path)
                glyphs = compose(self._characters(replace(ballot, frames=ballot.frames + before + 1)))
                found.setdefault(text_of(glyphs), (odds, glyphs))
            chosen = found.pop(text_of(reading.glyphs[word.start : word.stop]), None)
            whole = [rival for text, rival in found.items() if text and " " not in text]
            yield [(odds - chosen[0], glyphs) for odds, glyphs in whole] if chosen else []


def _batches(passages: Sequence[Passage]) -> Iterator[list[tuple[int, Passage]]]:
    """The passages with their numbers, in parts where they are too long for one batch."""
    batch: list[tuple[int, Passage]] = []
    for number, passage in enumerate(passages):
        for start in range(0, len(passage.inks), _LINES_AT_ONCE):
            if sum(len(part.inks) for _, part in batch) >= _LINES_AT_ONCE:
                yield batch
                batch = []
            batch.append((number, replace(passage, inks=passage.inks[start : start + _LINES_AT_ONCE])))
    yield batch


def _at_peaks(frames: Floats, path: list[Token]) -> Hypothesis:
    """Each token at the frame where it is likeliest, before the next but one starts."""
    ends = [start for _, start in path[2:]] + [len(frames)] * 2
    peaks = [-1]
    for (number, start), end in zip(path, ends, strict=False):
        start = min(max(start, peaks[-1] + 1), len(frames) - 1)
        scores = frames[start : max(end, start + 1), number].tolist()
        enough = _NEAR_PEAK * max(scores)
        peaks.append(next(frame for frame, score in enumerate(scores, start) if score >= enough))
    return Hypothesis([number for number, _ in path], frames[peaks[1:]], np.array(peaks[1:]))
