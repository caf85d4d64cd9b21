"""Widens the peaks of a reading to the columns that hold each glyph's ink."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..arrays import Floats, Pixels
from .reading import Glyph

_INK = 90


def glyph_spans(ink: Pixels, glyphs: Sequence[Glyph]) -> list[tuple[int, int]]:
    """First and last column of each glyph, in order. A space gets the gap between its neighbours."""
    height, width = ink.shape
    letters = [k for k, glyph in enumerate(glyphs) if glyph.text != " "]
    core = ink[height // 4 : -height // 4].sum(0, np.float32)[None]
    near, wide = cv2.blur(core, (3, 1))[0], cv2.blur(core, (height // 4 | 1, 1))[0]
    peaks = _on_ink(near, [glyphs[k].column for k in letters], height // 7)
    cuts = [0]
    for k in range(1, len(letters)):
        between_words = letters[k] - letters[k - 1] > 1
        cuts.append(_valley(wide if between_words else near, peaks[k - 1], peaks[k], 0.05 if between_words else 1))
    inked = np.flatnonzero(ink.max(0) > _INK)
    spans = [(0, 0)] * len(glyphs)
    for k, peak, start, end in zip(letters, peaks, cuts, [*cuts[1:], width], strict=False):
        own = inked[inked.searchsorted(start) : inked.searchsorted(end)]
        left, right = (own[0], own[-1] + 1) if len(own) else (peak, peak + 1)
        spans[k] = max(start, int(left) - height // 10), min(end, int(right) + height // 10)
    for k in set(range(len(glyphs))) - set(letters):
        spans[k] = spans[k - 1][1], spans[k + 1][0]
    return spans


def _on_ink(profile: Floats, columns: list[float], reach: int) -> list[int]:
    """Each column moved to a stroke near it: networks often mark a small sign just after it."""
    offsets = np.arange(-reach, reach // 2 + 1)
    around = np.clip(np.array(columns, int)[:, None] + offsets, 0, len(profile) - 1)
    appeal = np.minimum(profile[around], _INK * reach * 4 / 3) * (1 - np.abs(offsets) / (4 * reach))
    return np.maximum.accumulate(around[np.arange(len(around)), appeal.argmax(1)]).tolist()


def _valley(profile: Floats, left: int, right: int, centring: float) -> int:
    """The column with the least ink between two peaks; `centring` draws it to their middle."""
    if right - left < 2:
        return right
    stretch = profile[left + 1 : right + 1]
    offset = np.abs(np.arange(len(stretch)) / len(stretch) - 0.5)
    return left + 1 + int(np.argmin(stretch + offset * centring * (stretch.max() + 1)))
