"""Where in a line image each glyph of a text stands."""

from collections.abc import Sequence

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels
from ocrd_htrcore.text.normalization import clean

from .alphabet import BLANK
from .reading import Glyph, compose

_INK = 90


def forced_alignment(frames: Floats, classes: list[int]) -> Floats | None:
    """The first frame of each class on the likeliest CTC path that spells them; None if the frames are too few."""
    states = np.full(2 * len(classes) + 1, BLANK)
    states[1::2] = classes
    logs = np.log(frames[:, states] + 1e-12)
    skip = np.where(states != np.roll(states, 2), 0, -np.inf)  # over a blank, between different classes
    best = np.full((len(frames), len(states) + 2), -np.inf)
    best[0, 2:4] = logs[0, :2]
    for before, now, own in zip(best, best[1:], logs[1:], strict=False):
        now[2:] = np.maximum(np.maximum(before[2:], before[1:-1]), before[:-2] + skip) + own
    if np.isinf(best[-1, -2:].max()):
        return None
    path = [len(states) - 2 + int(best[-1, -2:].argmax())]
    for before in best[-2::-1]:
        jumped, stepped, stayed = before[path[-1] : path[-1] + 3].tolist()
        scores = stayed, stepped, jumped + skip[path[-1]]
        path.append(path[-1] - scores.index(max(scores)))
    return np.searchsorted(path[::-1], np.arange(1, len(states), 2))


def spread_over_ink(ink: Pixels, text: str, confidence: float) -> tuple[Glyph, ...]:
    """For an engine that gives no positions: each letter gets an equal share of the inked columns."""
    glyphs = compose(Glyph(character, confidence, 0) for character in clean(text))
    letters = np.cumsum([glyph.text != " " for glyph in glyphs])
    inked = np.cumsum((_full_contrast(ink).max(0) > _INK) + 1e-3)
    columns = np.searchsorted(inked, (letters - 0.5) / letters.max(initial=1) * inked[-1]).tolist()
    return tuple(Glyph(glyph.text, confidence, column) for glyph, column in zip(glyphs, columns, strict=True))


def _full_contrast(ink: Pixels) -> Pixels:
    """Calamari's lines keep the grey of their paper and of their ink."""
    return ink if ink.max() == 255 or not ink.any() else cv2.normalize(ink, None, 0, 255, cv2.NORM_MINMAX)


def glyph_spans(ink: Pixels, glyphs: Sequence[Glyph]) -> list[tuple[int, int]]:
    """First and last column of each glyph, in order. A space gets the gap between its neighbours."""
    ink, (height, width) = _full_contrast(ink), ink.shape
    letters = [k for k, glyph in enumerate(glyphs) if glyph.text != " "]
    if not letters:
        return []
    core = ink[height // 4 : -height // 4].sum(0, np.float32)[None]
    near, wide = cv2.blur(core, (3, 1))[0], cv2.blur(core, (height // 4 | 1, 1))[0]
    peaks = _on_ink(near, [glyphs[k].column for k in letters], height // 7)
    cuts = np.concatenate([[0], _valleys(near, wide, peaks, np.diff(letters) > 1), [width]])
    inked = np.append(np.flatnonzero(ink.max(0) > _INK), width)
    places = inked.searchsorted(cuts)
    has_ink = np.diff(places) > 0
    lefts = np.maximum(cuts[:-1], np.where(has_ink, inked[places[:-1]], peaks) - height // 10)
    rights = np.minimum(cuts[1:], np.where(has_ink, inked[places[1:] - 1], peaks) + 1 + height // 10)
    spans = dict(zip(letters, zip(lefts.tolist(), rights.tolist(), strict=True), strict=True))
    return [spans.get(k) or (spans[k - 1][1], spans[k + 1][0]) for k in range(len(glyphs))]


def _on_ink(profile: Floats, columns: list[float], reach: int) -> np.ndarray:
    """Each column moved to a stroke near it: networks often mark a small sign just after it."""
    offsets = np.arange(-reach, reach // 2 + 1)
    around = np.clip(np.array(columns, int)[:, None] + offsets, 0, len(profile) - 1)
    appeal = np.minimum(profile[around], _INK * reach * 4 / 3) * (1 - np.abs(offsets) / (4 * reach))
    return np.maximum.accumulate(around[np.arange(len(around)), appeal.argmax(1)])


def _valleys(near: Floats, wide: Floats, peaks: np.ndarray, between_words: np.ndarray) -> np.ndarray:
    """Between each two peaks, the column with the least ink. Within a word it is drawn to their middle."""
    lengths, columns = np.diff(peaks), np.arange(peaks[0] + 1, peaks[-1] + 1)
    gap = np.repeat(np.arange(len(lengths)), lengths)  # of each column
    profile = np.where(between_words[gap], wide[columns], near[columns])
    highest = np.zeros(len(lengths), profile.dtype)
    np.maximum.at(highest, gap, profile)
    offset = np.abs((columns - peaks[gap] - 1) / lengths[gap] - 0.5)
    cost = profile + offset * np.where(between_words, 0.05, 1)[gap] * (highest + 1)[gap]
    cuts = peaks[1:].copy()
    cuts[lengths > 0] = columns[np.lexsort((cost, gap))[peaks[:-1][lengths > 0] - peaks[0]]]
    return cuts
