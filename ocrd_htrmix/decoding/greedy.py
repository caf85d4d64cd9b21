"""Greedy CTC decoding."""

from dataclasses import dataclass

import numpy as np

from ocrd_htrcore.arrays import Floats

from .alphabet import BLANK, Alphabet
from .reading import Glyph


@dataclass(frozen=True)
class Hypothesis:
    """One network's reading of a line, as classes."""

    classes: list[int]
    posteriors: Floats  # for each character, of every class
    frames: Floats  # the middle of each character's frames
    onsets: Floats | None = None  # the first of them, where that is known


def greedy(posteriors: Floats) -> Hypothesis:
    """The best class of each frame, less repeats and blanks. A character has the highest posteriors of its frames."""
    best = posteriors.argmax(1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    kept = best[starts] != BLANK
    first, last = starts[kept], np.append(starts[1:], len(best))[kept] - 1
    highest = posteriors[first]
    for k in np.flatnonzero(last > first).tolist():
        highest[k] = posteriors[first[k] : last[k] + 1].max(0)
    return Hypothesis(best[first].tolist(), highest, (first + last) / 2, first)


def characters_of(hypothesis: Hypothesis, alphabet: Alphabet, columns: Floats) -> list[Glyph]:
    """One for each class, at the given columns of the line image. Marks are not yet joined to their letters."""
    confidences = hypothesis.posteriors[np.arange(len(hypothesis.classes)), np.array(hypothesis.classes, int)]
    texts = (alphabet[number] for number in hypothesis.classes)
    return list(map(Glyph, texts, confidences.tolist(), columns.tolist()))
