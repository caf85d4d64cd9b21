"""What an engine returns for a line. Words and the line's text all derive from one list of glyphs."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

_DIRECTIONS = {"L": "L", "R": "R", "AL": "R"}


@dataclass(frozen=True)
class Glyph:
    """A letter with its marks, or a space."""

    text: str
    confidence: float
    column: float  # in the line image; somewhere within the glyph


Rivals = Sequence[tuple[float, tuple[Glyph, ...]]]
"""Other readings of a word, each with its log odds against the chosen one."""


@dataclass(frozen=True)
class Reading:
    """The text of one line, glyph by glyph."""

    glyphs: tuple[Glyph, ...]
    confidence: float
    original: "Reading | None" = None  # before a correction, with the same number of words
    follows_words: bool = False  # it has one word for each that the line had already
    language: str = ""  # that of the language model, where the engine chose one
    rivals: tuple[Rivals, ...] = ()  # for each word, if they were asked for

    @property
    def text(self) -> str:
        return text_of(self.glyphs)

    def words(self) -> list[tuple[Glyph, ...]]:
        return [self.glyphs[word.start : word.stop] for word in self.word_ranges()]

    def word_ranges(self) -> list[range]:
        runs = groupby(range(len(self.glyphs)), lambda k: self.glyphs[k].text == " ")
        words = [list(run) for is_space, run in runs if not is_space]
        return [range(word[0], word[-1] + 1) for word in words]


def text_of(glyphs: Iterable[Glyph]) -> str:
    return "".join(glyph.text for glyph in glyphs)


def mean_confidence(glyphs: Sequence[Glyph]) -> float:
    logs = [math.log(max(glyph.confidence, 1e-9)) for glyph in glyphs if glyph.text != " "]
    return math.exp(sum(logs) / len(logs)) if logs else 0.0


def right_to_left_runs(glyphs: Sequence[Glyph]) -> list[tuple[int, int]]:
    if max(text_of(glyphs), default="") < "\u0590":
        return []
    directions = "".join(_DIRECTIONS.get(unicodedata.bidirectional(glyph.text[0]), " ") for glyph in glyphs)
    return [run.span() for run in re.finditer("R( *R)+", directions)]


def in_logical_order(glyphs: tuple[Glyph, ...]) -> tuple[Glyph, ...]:
    """Networks write from left to right, also a Hebrew or Arabic quotation."""
    for start, end in right_to_left_runs(glyphs):
        glyphs = glyphs[:start] + glyphs[start:end][::-1] + glyphs[end:]
    return glyphs


def compose(characters: Iterable[Glyph]) -> tuple[Glyph, ...]:
    """Join marks to their letter in NFC, and leave single spaces between words only."""
    glyphs: list[Glyph] = []
    for character in characters:
        after_letter = bool(glyphs) and glyphs[-1].text != " "
        if character.text.isspace():
            glyphs += [replace(character, text=" ")] if after_letter else []
        elif after_letter and unicodedata.category(character.text[0]).startswith("M"):
            base = glyphs[-1]
            glyphs[-1] = Glyph(
                unicodedata.normalize("NFC", base.text + character.text),
                min(base.confidence, character.confidence),
                base.column,
            )
        else:
            glyphs.append(character)
    return tuple(glyphs[:-1] if glyphs and glyphs[-1].text == " " else glyphs)
