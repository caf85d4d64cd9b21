"""The default word splitter: gaps measured along the slant, against the line's own spacing."""

import cv2
import numpy as np

from ocrd_htrmix.arrays import Floats, Pixels

from .projection import runs, spans_between

_INK = 110
_CORE = 0.36, 0.68  # of the line's height: where the small letters stand
_GAP_RANGE = 0.11, 0.33  # of the line's height: narrower is never a space, wider always


def split_words(ink: Pixels) -> list[tuple[int, int]]:
    """Column spans of the words. Punctuation after a word stands alone, as in OCR-D's ground truth."""
    height = len(ink)
    strokes = _upright(ink) > _INK
    top, bottom = (round(share * height) for share in _CORE)
    pieces = runs(strokes[top - 1 : bottom + 2].any(0))
    if len(pieces) < 2:
        return spans_between(pieces, np.zeros(0))
    gaps = (pieces[1:, 0] - pieces[:-1, 1]) / height
    breaks = gaps > _space_width(gaps)
    ends_word = np.append(breaks, True)
    for k in np.flatnonzero(ends_word[1:]).tolist():
        start, end = pieces[k + 1]
        breaks[k] |= _is_punctuation(strokes[:, start:end], top, bottom)
    return spans_between(pieces, breaks)


def _upright(ink: Pixels) -> Pixels:
    """Sheared about its middle row to the slant at which the strokes line up best."""
    height, width = ink.shape
    shears = (np.array([[1, slant, -slant * height / 2], [0, 1, 0]]) for slant in (0, 0.2, 0.4, 0.6, 0.85, -0.2))
    versions = (cv2.warpAffine(ink, shear, (width, height)) if shear[0, 1] else ink for shear in shears)
    return max(
        versions, key=lambda version: np.square(version.sum(0, np.float32)).sum() * (1.03 if version is ink else 1)
    )


def _space_width(gaps: Floats) -> float:
    """Midway between the narrow and the wide gaps, where they part best."""
    ordered = np.sort(np.minimum(gaps, 0.5))
    if len(ordered) < 4:
        return float(np.mean(_GAP_RANGE))
    narrow_count = np.arange(1, len(ordered))
    narrow = np.cumsum(ordered)[:-1] / narrow_count
    wide = np.cumsum(ordered[::-1])[-2::-1] / narrow_count[::-1]
    best = np.argmax(narrow_count * narrow_count[::-1] * (wide - narrow) ** 2)
    return float(np.clip((narrow[best] + wide[best]) / 2, *_GAP_RANGE))


def _is_punctuation(piece: Pixels, top: int, bottom: int) -> bool:
    """Narrow, and without the unbroken stem or bowl across the core that every letter has."""
    core = bottom - top
    crossing = piece[top + core // 5 : bottom - core // 5].any(1)
    return bool(piece.shape[1] < 0.8 * core and not crossing.all())
