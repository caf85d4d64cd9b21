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
    min_seam: float = 0.15  # the same for the part of an edge that is only one pixel wide, which paper never shows
    seam_weight: float = 4  # of that part
    pull: float = 0.35  # by so much an edge at the end of `reach` counts less than one in the middle
    min_blank_fold: float = 2.5  # script sizes between two pages where no fold shows; columns stand closer
    overhang: float = 0.6  # script sizes at each end of a line's box that may lie across a fold
    max_strip: float = 0.07  # share of the width; what shows beyond a fold so near the side is no margin of this page
    min_strip_edge: float = 0.6  # the strength of that fold
    max_crossing: float = 0.03  # share of the lines that may cross it, where the line finder ran on


@dataclass(frozen=True)
class TileSettings:
    """When a scan holds too much for one pass of the detector. Lengths are in script sizes."""

    max_side: float = 95  # of a square with the same area; the densest training pages reach about 85
    max_length: float = 130  # of its longer edge
    reach: float = 0.3  # share of the length by which a cut may lie beside the middle
    row_margin: float = 1.2  # kept above and below a page's lines, since the quick pass can miss its first one
    row_gaps: tuple[float, float] = (0.5, 3.5)  # the least beyond that, where an edge shows and where none does
    min_two_rows: float = 65  # a lower sheet is one row of pages
    max_tallness: float = 2.2  # height over width; more may be two pages
    max_wideness: float = 1.9  # width over height; more may be three


FOLD, TILES = FoldSettings(), TileSettings()


def panel_boxes(grey: Pixels, lines: Sequence[Points], size: float, is_whole: bool = True) -> list[Points]:
    """In reading order: rows from the top, and in each the pages from the left. `size` is that of the script."""
    whole = np.array([0, 0, *grey.shape[::-1]], float)
    boxes, panels, pending = np.reshape(lines, (-1, 4)), [], [whole]
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    while pending:
        box = pending.pop()
        left, top, right, bottom = box.astype(int)
        own = boxes[((middles >= box[:2]) & (middles < box[2:])).all(1)] - np.tile(box[:2], 2)
        if (cut := _cut(_Part(grey[top:bottom, left:right], own), size, is_whole and box is whole)) is None:
            panels.append(box)
            continue
        (axis, place), first, second = cut, box.copy(), box.copy()
        first[axis + 2] = second[axis] = box[axis] + place
        pending += [second, first]
    return panels


def is_on_facing_page(box: Points, grey: Pixels, lines: Sequence[Points]) -> bool:
    """Whether a box lies in a narrow strip at the side of the scan, beyond the fold."""
    middle = (box[0] + box[2]) / 2 / grey.shape[1]
    depth = min(middle, 1 - middle)
    if not 0 < 2 * depth <= FOLD.max_strip:
        return False
    edges = _Part(grey, np.reshape(lines, (-1, 4))).edges(FOLD.sample_length, 2)[:: 1 if middle < 0.5 else -1]
    # A box may reach a little over the fold.
    start, end = (int(share * FOLD.sample_length) for share in (1.5 * depth, FOLD.max_strip))
    return bool(edges[max(2, start) : end].max() > FOLD.min_strip_edge)


@dataclass(frozen=True)
class _Part:
    """Some of a scan, with the boxes of its lines."""

    grey: Pixels
    lines: Points

    @property
    def transposed(self) -> "_Part":
        return _Part(self.grey.T, self.lines[:, [1, 0, 3, 2]])

    def crossings(self, overhang: float = 0) -> Points:
        """For each column, how many lines cover it with more than the `overhang` at their ends."""
        width = self.grey.shape[1]
        slack = np.minimum(overhang, np.diff(self.lines[:, ::2]) / 3)
        starts, ends = np.clip(self.lines[:, ::2] + slack * (1, -1), 0, width).astype(int).T
        return np.cumsum(np.bincount(starts, minlength=width + 1) - np.bincount(ends, minlength=width + 1))[:width]

    def edges(self, width: int, step: int) -> Floats:
        """From 0 to 1, over how much of its height each column differs from the one before, seen at `width` px."""
        rows = np.ascontiguousarray(self.grey[:: max(1, len(self.grey) // FOLD.sample_length)])
        smooth = cv2.blur(cv2.resize(rows, (width, len(rows)), interpolation=cv2.INTER_AREA), (1, FOLD.smoothing))
        differences = np.minimum(cv2.absdiff(smooth, np.roll(smooth, step, 1)), FOLD.full_edge)
        zoom = np.tile(np.divide(smooth.shape, self.grey.shape)[::-1], 2)
        for left, top, right, bottom in np.maximum(self.lines * zoom + (-step, -1, step, 1), 0).astype(int):
            differences[top:bottom, left:right] = 0  # text has straight edges too
        return differences.mean(0, np.float32) / FOLD.full_edge


def _cut(part: _Part, size: float, is_whole: bool) -> tuple[int, int] | None:
    """The axis and the place at which to divide a part, if it is more than a page."""
    height, width = part.grey.shape
    if not len(part.lines) or not size:
        return None
    is_large = np.sqrt(part.grey.size) > TILES.max_side * size or max(height, width) > TILES.max_length * size
    is_tall, is_wide = height > TILES.max_tallness * width, width > TILES.max_wideness * height
    if is_tall or (is_large and height > TILES.min_two_rows * size):
        rows = part.transposed.crossings(-TILES.row_margin * size)
        min_gap, min_blank_gap = np.multiply(TILES.row_gaps, size)
        if place := _parting(part.transposed, _inner(rows) & (rows == 0), TILES.reach, min_gap, min_blank_gap):
            return _Y, place
    columns = part.crossings(FOLD.overhang * size)
    if width >= FOLD.min_spread_aspect * height:
        is_free = columns <= FOLD.max_crossing * len(part.lines)
        # Only in a spread may one side be blank: on a larger sheet that would cut off margins for ever.
        is_free = is_free if is_whole and not is_wide else is_free & _inner(columns)
        if place := _parting(part, is_free, TILES.reach if is_wide else FOLD.reach, 1, FOLD.min_blank_fold * size):
            return _X, place
    if not is_large:
        return None
    if not is_tall and (place := _parting(part, _inner(columns) & (columns == 0), TILES.reach, 1, 1)):
        return _X, place
    return (_Y, _between_lines(part, size)) if height > width else None


def _inner(crossings: Points) -> Floats:
    """Where there are lines on both sides."""
    return np.logical_or.accumulate(crossings > 0) & np.logical_or.accumulate(crossings[::-1] > 0)[::-1]


def _offsets(length: int, reach: float) -> Floats:
    """From 0 in the middle to 1 at the end of `reach`."""
    return np.abs(np.arange(length) / length - 0.5) / reach


def _between_lines(part: _Part, size: float) -> int:
    """For a scroll: the row near the middle that runs through the small letters of the fewest lines."""
    offsets = _offsets(len(part.grey), TILES.reach)
    return int(np.where(offsets < 1, part.transposed.crossings(size / 8) + offsets, np.inf).argmin())


def _parting(part: _Part, is_free: Floats, reach: float, min_gap: float, min_blank_gap: float) -> int | None:
    """The column of the clearest fold in a gap near the middle, or else the middle of the widest gap between text."""
    width = len(is_free)
    offsets, allowed = _offsets(width, reach), np.zeros(width, bool)
    gaps = [(start, end) for start, end in runs(is_free).tolist() if end - start >= min_gap]
    for start, end in gaps:
        allowed[start:end] = offsets[start:end] < 1
    if not allowed.any():
        return None
    soft = cv2.dilate(part.edges(min(width, FOLD.sample_length), 2)[None], np.ones((1, 3), np.uint8))
    soft = cv2.resize(soft, (width, 1))[0]
    sharp = part.edges(width, 1)
    seam = np.maximum(sharp - np.maximum(np.roll(sharp, 1), np.roll(sharp, -1)), 0)
    if (is_fold := allowed & ((soft >= FOLD.min_edge) | (seam >= FOLD.min_seam))).any():
        # Of several, the sharpest: the edge of a leaf rather than its shadow, and above all the seam of two exposures.
        return int((is_fold * (soft + sharp + FOLD.seam_weight * seam) * (1 - FOLD.pull * offsets)).argmax())
    inner = [(start, end) for start, end in gaps if start > 0 and end < width and offsets[(start + end) // 2] < 1]
    start, end = max(inner, key=lambda gap: gap[1] - gap[0], default=(0, 0))
    if end - start < min_blank_gap:
        return None
    slack = (end - start) / 8
    return width // 2 if start + slack < width // 2 < end - slack else (start + end) // 2
