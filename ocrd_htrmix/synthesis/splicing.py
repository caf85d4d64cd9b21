"""Cuts real lines into words and letters, and joins the letters of one hand into new words."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from ocrd_htrcore.arrays import Pixels

from ..decoding.alignment import glyph_spans
from ..decoding.reading import Glyph, compose
from .typeface import slant_of

_LONGEST_RUN = 5  # letters that are taken in one piece
_MOST_WORDS = 3  # in a short piece

Sort = tuple[tuple[str, ...], bool, bool]
"""Some letters, and whether they start and end a word: there they have other forms, and room around them."""


@dataclass(frozen=True)
class ReadLine:
    """A transcribed line with a network's reading of it, which tells where the letters stand."""

    ink: Pixels
    text: str
    glyphs: tuple[Glyph, ...]

    def agreeing_runs(self) -> list[tuple[int, int, int]]:
        """Where reading and transcription agree: the first glyph in each, and the count."""
        blocks = Levenshtein.opcodes([glyph.text for glyph in self.glyphs], letters_of(self.text))
        return [(b.src_start, b.dest_start, b.src_end - b.src_start) for b in blocks if b.tag == "equal"]


def letters_of(text: str) -> list[str]:
    """Each with its marks."""
    return [glyph.text for glyph in compose(Glyph(character, 1, 0) for character in text)]


def short_pieces(line: ReadLine, random: np.random.Generator) -> list[tuple[str, Pixels]]:
    """Pieces of one to three words, as notes have them. It cuts only at spaces that the network has read too."""
    letters, inked = letters_of(line.text), line.ink[len(line.ink) // 4 : -len(line.ink) // 4].sum(0, np.float32)
    cuts = [(-1, 0)]
    for read, true, count in line.agreeing_runs():
        for k in range(1, count - 1):
            if letters[true + k] == " ":
                before, after = (max(0, int(line.glyphs[read + k + side].column)) for side in (-1, 1))
                if (gap := inked[before : after + 1]).size:
                    cuts.append((true + k, before + int(cv2.blur(gap[None], (5, 1)).argmin())))
    cuts.append((len(letters), line.ink.shape[1]))
    pieces, first = [], 0
    while first < len(cuts) - 1:
        last = min(first + int(random.integers(1, _MOST_WORDS + 1)), len(cuts) - 1)
        text = "".join(letters[cuts[first][0] + 1 : cuts[last][0]])
        if text.count(" ") < _MOST_WORDS and cuts[last][1] - cuts[first][1] > len(line.ink) / 4:
            pieces.append((text, line.ink[:, cuts[first][1] : cuts[last][1]]))
        first = last
    return pieces


class TypeCase:
    """The letters and groups of letters of one hand, set upright so that a straight cut parts them."""

    def __init__(self, lines: Sequence[ReadLine]) -> None:
        rows, columns = np.nonzero(np.hstack([line.ink for line in lines[:8]]) > 128)
        self._slant = slant_of(columns, -rows) if len(rows) else 0
        self._sorts: dict[Sort, list[Pixels]] = defaultdict(list)
        for line in lines:
            ink = _sheared(line.ink, -self._slant)
            spans, letters = glyph_spans(ink, line.glyphs), [glyph.text for glyph in line.glyphs]
            for start, _, count in line.agreeing_runs():
                # Beside a misread letter the cut is doubtful.
                low, high = start + (start > 0), start + count - (start + count < len(letters))
                for first in range(low, high):
                    for end in range(first + 1, min(first + _LONGEST_RUN, high) + 1):
                        if spans[end - 1][1] > spans[first][0]:
                            self._sorts[_sort(letters, first, end)].append(ink[:, spans[first][0] : spans[end - 1][1]])

    def set(self, text: str, spare: "TypeCase", random: np.random.Generator) -> tuple[str, Pixels] | None:
        """`spare` lends the letters that this hand lacks. Words with a letter that both lack are left out."""
        words = [word for word in text.split() if all(self._any(c) or spare._any(c) for c in letters_of(word))]
        text = " ".join(words)
        letters, parts, at = letters_of(text), list[Pixels](), 0
        if not letters or not self._any(" "):
            return None
        while at < len(letters):
            ends = range(min(at + int(random.integers(2, _LONGEST_RUN + 1)), len(letters)), at, -1)
            end = next((end for end in ends if _sort(letters, at, end) in self._sorts), at + 1)
            sort = _sort(letters, at, end)
            inks = self._sorts.get(sort) or self._any(letters[at]) or spare._sorts.get(sort) or spare._any(letters[at])
            parts.append(inks[random.integers(len(inks))])
            if letters[end - 1] == " ":  # some scribes leave so little room that the new words would run together
                parts.append(np.zeros((len(parts[0]), random.integers(len(parts[0]) // 6)), np.uint8))
            at = end
        room = int(abs(self._slant) * len(parts[0]) / 3) + 2
        return text, _sheared(np.pad(np.hstack(parts), ((0, 0), (room, room))), self._slant)

    def _any(self, letter: str) -> list[Pixels]:
        """From whichever place in a word has it."""
        places = (((letter,), starts, ends) for starts in (False, True) for ends in (False, True))
        return next(filter(None, map(self._sorts.get, places)), [])


def _sort(letters: list[str], first: int, end: int) -> Sort:
    return tuple(letters[first:end]), not first or letters[first - 1] == " ", letters[end : end + 1] in ([], [" "])


def _sheared(ink: Pixels, slant: float) -> Pixels:
    """Leaning further to the right, about the middle row."""
    matrix = np.array([[1, -slant, slant * len(ink) / 2], [0, 1, 0]])
    return cv2.warpAffine(ink, matrix, ink.shape[::-1], flags=cv2.INTER_CUBIC)
