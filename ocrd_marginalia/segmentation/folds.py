"""Where a scan parts into pages: at the fold of a spread, or between the pages of a strip or a large sheet."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels, Points

from .projection import runs

_X, _Y = 0, 1


@dataclass(frozen=True)
class FoldSettings:
    """A fold is a straight edge or shadow that runs through the whole scan, and that no line crosses."""

    min_spread_aspect: float = 1  # width over height; two of the narrowest pages reach it
    reach: float = 0.15  # share of the width by which the fold may lie beside the middle
    sample_length: int = 1000  # px; the image is subsampled to about this height and width
    smoothing: int = 25  # px of that image along the fold, which wipes out letters
    full_edge: int = 12  # grey levels; a stronger edge counts no more, so that length matters and not contrast
    min_edge: float = 0.35  # the strength from 0 to 1 from which an edge is a fold
    pull: float = 0.35  # by so much an edge at the end of `reach` counts less than one in the middle
    min_blank_fold: float = 2.5  # script sizes between two pages where no fold shows; columns stand closer
    overhang: float = 0.6  # script sizes at each end of a line's box that may lie across a fold
    max_crossing: float = 0.03  # share of the lines that may cross it, where the line finder ran on


@dataclass(frozen=True)
class TileSettings:
    """When a scan holds too much for one pass of the detector. Lengths are in script sizes."""

    max_side: float = 95  # of a square with the same area; the densest training pages reach about 85
    max_length: float = 130  # of its longer edge
    reach: float = 0.3  # share of the length by which a cut may lie beside the middle
    min_row_gap: float = 3  # between the rows of pages on a sheet


FOLD, TILES = FoldSettings(), TileSettings()


def panel_boxes(grey: Pixels, lines: Sequence[Points], size: float) -> list[Points]:
    """In reading order: rows from the top, and in each the pages from the left. `size` is that of the script."""
    whole = np.array([0, 0, *grey.shape[::-1]], float)
    if not len(lines):
        return [whole]
    boxes, panels, pending = np.array(lines), [], [whole]
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    while pending:
        box = pending.pop()
        left, top, right, bottom = box.astype(int)
        own = boxes[((middles >= box[:2]) & (middles < box[2:])).all(1)] - np.tile(box[:2], 2)
        if (cut := _cut(grey[top:bottom, left:right], own, size, box is whole)) is None:
            panels.append(box)
            continue
        (axis, place), first, second = cut, box.copy(), box.copy()
        first[axis + 2] = second[axis] = box[axis] + place
        pending += [second, first]
    return panels


def _cut(grey: Pixels, lines: Points, size: float, is_whole: bool) -> tuple[int, int] | None:
    """The axis and the place at which to part an image, if it is more than a page."""
    height, width = grey.shape
    if not len(lines):
        return None
    ends = np.minimum(FOLD.overhang * size, (lines[:, 2] - lines[:, 0]) / 3)[:, None]
    columns, rows = _crossings(lines[:, ::2] + ends * (1, -1), width), _crossings(lines[:, 1::2], height)
    is_free = columns <= FOLD.max_crossing * len(lines)
    if np.sqrt(grey.size) > TILES.max_side * size or max(grey.shape) > TILES.max_length * size:
        gap = TILES.min_row_gap * size
        if height > TILES.max_side * size / 2 and (place := _parting(grey.T, rows == 0, TILES.reach, gap, gap)):
            return _Y, place
        if width > TILES.max_side * size / 2 and (place := _parting(grey, columns == 0, TILES.reach, 1, 1)):
            return _X, place
        if height > width:
            return _Y, _between_lines(lines, height)
    if width >= FOLD.min_spread_aspect * height:
        # Only the fold itself shows that a lone page number or a blank half is a page.
        is_two_sided = is_whole or (columns[: width // 2].any() and columns[width // 2 :].any())
        if is_two_sided and (place := _parting(grey, is_free, FOLD.reach, 1, FOLD.min_blank_fold * size)):
            return _X, place
    return None


def _between_lines(lines: Points, height: int) -> int:
    """For a scroll: the row near the middle that runs through the cores of the fewest lines."""
    cores = _crossings(lines[:, 1::2] + np.diff(lines[:, 1::2]) * (0.25, -0.25), height)
    offset = np.abs(np.arange(height) / height - 0.5) / TILES.reach
    return int(np.where(offset < 1, cores + offset, np.inf).argmin())


def _crossings(spans: Points, length: int) -> Points:
    """How many of the spans cover each pixel."""
    starts, ends = np.clip(spans, 0, length).astype(int).T
    return np.cumsum(np.bincount(starts, minlength=length + 1) - np.bincount(ends, minlength=length + 1))[:length]


def _parting(grey: Pixels, is_free: Floats, reach: float, min_gap: float, min_blank_gap: float) -> int | None:
    """The column of the clearest fold in a gap near the middle, or else the middle of the widest gap between text."""
    width = len(is_free)
    offset = np.abs(np.arange(width) / width - 0.5) / reach
    gaps = [(start, end) for start, end in runs(is_free).tolist() if end - start >= min_gap]
    allowed = np.zeros(width, bool)
    for start, end in gaps:
        allowed[start:end] = offset[start:end] < 1
    if not allowed.any():
        return None
    rows = np.ascontiguousarray(grey[:: max(1, len(grey) // FOLD.sample_length)])
    small = cv2.resize(rows, (min(width, FOLD.sample_length), len(rows)), interpolation=cv2.INTER_AREA)
    soft = cv2.dilate(_edges(small, 2)[None], np.ones((1, 3), np.uint8))
    is_fold = allowed & ((soft := cv2.resize(soft, (width, 1))[0]) >= FOLD.min_edge)
    if is_fold.any():  # of several, the sharpest: the edge of a leaf rather than its shadow
        return int((is_fold * (soft + _edges(rows, 1)) * (1 - FOLD.pull * offset)).argmax())
    inner = [(start, end) for start, end in gaps if start > 0 and end < width and offset[(start + end) // 2] < 1]
    start, end = max(inner, key=lambda gap: gap[1] - gap[0], default=(0, 0))
    if end - start < min_blank_gap:
        return None
    return width // 2 if start < width // 2 < end else (start + end) // 2


def _edges(grey: Pixels, step: int) -> Floats:
    """For each column, from 0 to 1, over how much of its height it differs from the one `step` px before it."""
    smooth = cv2.blur(grey, (1, FOLD.smoothing))
    differences = cv2.absdiff(smooth, np.roll(smooth, step, 1))
    return np.minimum(differences, FOLD.full_edge).mean(0, np.float32) / FOLD.full_edge
