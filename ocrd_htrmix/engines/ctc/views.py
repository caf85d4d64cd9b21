"""A doubtful line is read again, wider and at other sizes. A word or two say little about the scale of their script."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels

from ...decoding.likelihood import log_likelihoods
from ...decoding.reading import Glyph, Reading
from ...decoding.search import LanguageScorer

_MIDDLE = 0.575  # of the line's height: the row of the small letters, which stays in its place
_DOUBT_A_VIEW = 0.3  # a line gets one further view for each so much that its confidence lacks
_SHORT = 400  # columns; a shorter line gets as many more views as it is shorter, and gains more from each


@dataclass(frozen=True)
class View:
    """A line image at another scale."""

    across: float
    upward: float

    def of(self, ink: Pixels) -> Pixels:
        height, width = ink.shape
        matrix = np.array([[self.across, 0, 0], [0, self.upward, _MIDDLE * height * (1 - self.upward)]])
        return cv2.warpAffine(ink, matrix, (max(1, round(width * self.across)), height), flags=cv2.INTER_CUBIC)

    def in_line(self, reading: Reading) -> Reading:
        """With the columns of the line image itself."""

        def moved(glyphs: tuple[Glyph, ...]) -> tuple[Glyph, ...]:
            return tuple(replace(glyph, column=glyph.column / self.across) for glyph in glyphs)

        rivals = tuple([(odds, moved(glyphs)) for odds, glyphs in word] for word in reading.rivals)
        return replace(reading, glyphs=moved(reading.glyphs), rivals=rivals)


# The most useful first, as found on held-back books.
_VIEWS = View(1.2, 1), View(1.2, 1.2), View(0.96, 0.8), View(0.78, 0.65), View(1.45, 1.45)


def further_views(ink: Pixels, confidence: float) -> Sequence[View]:
    return _VIEWS[: int((1 - confidence) / _DOUBT_A_VIEW * max(1, _SHORT / ink.shape[1]))]


def likeliest(tables: Sequence[Floats], readings: Sequence[list[int]], language: LanguageScorer) -> int:
    """The number of the reading that all views together and the language model favour; of equal ones, the first."""
    distinct = [own for k, own in enumerate(readings) if own not in readings[:k]]
    if len(distinct) == 1:
        return 0
    seen = log_likelihoods([*tables] * len(distinct), [own for own in distinct for _ in tables])
    scores = np.logaddexp.reduce(seen.reshape(len(distinct), -1), 1) + list(map(language.score, distinct))
    return readings.index(distinct[scores.argmax()])
