"""Parts text blocks that run across a gutter, or from columns into text of full width."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels, Points
from ocrd_htrcore.geometry.boxes import bounds, shares_inside
from ocrd_htrcore.imaging.pixels import rescale

from ..segmentation.projection import runs
from .classes import Detection, Kind, boxes_of
from .completion import uncovered


@dataclass(frozen=True)
class GutterSettings:
    """A gutter is a gap at the same place in several rows of lines. Lengths are in line heights."""

    min_column_width: float = 6  # of the lines on both sides; narrower ones are numbers, speakers or notes
    max_width: float = 8  # of the gap
    min_rows: int = 5  # in which it must show
    overhang: float = 0.7  # by which the box of a line may reach across it
    max_row_gap: float = 1  # between the boxes of two lines of a column
    min_spanning: int = 3  # lines of full width; fewer may be two that the line finder joined across the gutter
    min_unexpected: int = 8  # the same where the detector has no block across the gutter
    min_spanning_ink: float = 0.3  # in the gutter, as a share of their usual; less, and it goes on through them
    held_share: float = 0.3  # of a line; with more in a block, the block holds it


@dataclass(frozen=True)
class ChannelSettings:
    """The line finder often runs on across a narrow gutter, but the paper shows it. Lengths are in script sizes."""

    min_width: float = 0.55  # of a blank channel in each row; most spaces between words are narrower
    max_width: float = 6  # between the text on its two sides
    height: float = 4.5  # spaces do not line up for so many rows
    row: float = 0.8  # the height over which ink counts for a row
    min_ink: int = 50  # of 255, in a cell; less is a speck or a hairline
    rule_height: float = 2  # an upright stroke this tall is a rule in the gutter
    cells_per_size: int = 9  # the resolution of the search
    min_piece: float = 1.5  # a channel nearer to the end of a line only sets a letter apart


GUTTER, CHANNEL = GutterSettings(), ChannelSettings()


@dataclass(frozen=True)
class Letters:
    """A coarse mask of a page's ink without its upright rules."""

    mask: Pixels
    scale: float  # from the page to the mask
    size: float  # of the script, on the page

    @classmethod
    def of(cls, strokes: Pixels, zoom: float, size: float) -> "Letters":
        """`strokes` is a mask of all ink, at `zoom` times the size of the page."""
        rule = np.ones((max(1, round(CHANNEL.rule_height * size * zoom)), 1), np.uint8)
        letters = cv2.compare(strokes, cv2.morphologyEx(strokes, cv2.MORPH_OPEN, rule), cv2.CMP_GT)
        scale = min(zoom, CHANNEL.cells_per_size / (size or 1))
        mask = rescale(letters, scale / zoom) > CHANNEL.min_ink
        return cls(mask.astype(np.uint8), scale, size)

    def thinnest(self, lines: Points, x: float) -> float:
        """The least ink that the lines have in any column near `x`, as a share of what they have around there."""
        left, right = (max(0, round((x + side * GUTTER.min_column_width * self.size) * self.scale)) for side in (-1, 1))
        rows = np.concatenate(
            [
                self.mask[top:bottom, left:right]
                for top, bottom in np.maximum(lines[:, 1::2] * self.scale, 0).astype(int)
            ]
        )
        cells = self.size * self.scale
        profile = cv2.blur(rows.sum(0, dtype=np.float32)[None], (round(CHANNEL.min_width * cells / 2) | 1, 1))[0]
        near = np.abs(np.arange(left, left + len(profile)) - x * self.scale) <= cells
        return float(profile[near].min() / max(np.median(profile), 1))


def cut_at_channels(lines: Sequence[Points], letters: Letters) -> list[Points]:
    """The boxes of `lines`, in pieces where a blank channel runs through."""
    if not len(lines) or not letters.size:
        return list(lines)
    size, scale = letters.size, letters.scale

    def kernel(height: float, width: float) -> Pixels:
        return np.ones([round(length * size * scale) | 1 for length in (height, width)], np.uint8)

    rows = cv2.dilate(letters.mask, kernel(CHANNEL.row, 0))
    words, text = (
        cv2.morphologyEx(rows, cv2.MORPH_CLOSE, kernel(0, gap)) for gap in (CHANNEL.min_width, CHANNEL.max_width)
    )
    text = cv2.morphologyEx(text, cv2.MORPH_CLOSE, kernel(CHANNEL.row, 0))
    is_blank = cv2.morphologyEx(text & (1 - words), cv2.MORPH_OPEN, kernel(CHANNEL.height, 0))
    pieces = []
    for line in lines:
        left, top, right, bottom = np.maximum(line * scale, 0)
        channels = (
            runs(is_blank[min(int((top + bottom) / 2), len(is_blank) - 1), int(left) : int(right)]) + int(left)
        ) / scale
        is_inner = np.minimum(channels[:, 0] - line[0], line[2] - channels[:, 1]) > CHANNEL.min_piece * size
        ends = np.concatenate([line[:1], channels[is_inner].ravel(), line[2:3]]).reshape(-1, 2)
        pieces += [
            np.array([start, line[1], end, line[3]]) for start, end in ends if end - start > CHANNEL.min_piece * size
        ]
    return pieces


def parted_at_gutters(found: Sequence[Detection], lines: Sequence[Points], letters: Letters) -> list[Detection]:
    """Blocks that mix the parts of the page are replaced by one for each part. Headings and notes stay as they are."""
    counts = (shares_inside(np.reshape(lines, (-1, 4)), boxes_of(found)) > GUTTER.held_share).sum(0)
    is_large = [item.kind == Kind.TEXT and count >= GUTTER.min_rows for item, count in zip(found, counts, strict=True)]
    blocks, kept = (
        [item for item, own in zip(found, is_large, strict=True) if own == wanted] for wanted in (True, False)
    )
    boxes = np.array(uncovered(lines, [item for item in kept if item.kind != Kind.MARK]))
    if not blocks or not len(boxes):
        return list(found)
    parts = _Parting(boxes_of(blocks), letters).parts(boxes, np.arange(len(boxes)))
    held = shares_inside(boxes, boxes_of(blocks)) > GUTTER.held_share
    reaches = np.array([held[part].any(0) for part in parts])  # parts by blocks
    redone = reaches[:, reaches.sum(0) > 1].any(1)
    kept += [blocks[k] for k in np.flatnonzero(~reaches[redone].any(0))]
    for k in np.flatnonzero(redone):
        own = boxes[parts[k]][held[parts[k]].any(1)]
        confidence = max(blocks[n].confidence for n in np.flatnonzero(reaches[k]))
        kept.append(Detection(Kind.TEXT, bounds(own.reshape(-1, 2)), confidence))
    return kept


@dataclass(frozen=True)
class _Parting:
    """Divides a page's lines by its gutters."""

    blocks: Points  # the detector's boxes
    letters: Letters

    def parts(self, boxes: Points, members: Floats) -> list[Floats]:
        """The lines above the columns, those of each column, and those below; and so on within each."""
        own = boxes[members]
        height = float(np.median(own[:, 3] - own[:, 1]))
        if (gutter := _gutter(own, height)) is None:
            return [members]
        x, rows = gutter
        crosses = _cross(own, x, GUTTER.overhang * height)
        is_spanning = self._spanning(own, crosses, x, rows)
        bands = np.searchsorted(np.sort(own[is_spanning, 1::2].mean(1)), rows)
        top, bottom = np.sort(rows[bands == np.bincount(bands).argmax()])[[0, -1]]
        above = _beyond(-own[:, [0, 3, 2, 1]], is_spanning, -top, height)
        below = _beyond(own, is_spanning, bottom, height)
        is_left, in_columns = own[:, ::2].mean(1) < x, ~above & ~below & ~crosses
        groups = [group for group in (above, below, in_columns & is_left, in_columns & ~is_left) if group.any()]
        return (
            [part for group in groups for part in self.parts(boxes, members[group])] if len(groups) > 1 else [members]
        )

    def _spanning(self, boxes: Points, crosses: Floats, x: float, rows: Floats) -> Floats:
        """The lines across the gutter that come several at a time, and fill it with ink."""
        is_expected = _cross(self.blocks, x, GUTTER.min_column_width * self.letters.size).any()
        least = GUTTER.min_spanning if is_expected else GUTTER.min_unexpected
        stretches, is_spanning = np.searchsorted(np.sort(rows), boxes[:, 1::2].mean(1)), np.zeros_like(crosses)
        for stretch in np.unique(stretches[crosses]):
            own = crosses & (stretches == stretch)
            if own.sum() >= least and self.letters.thinnest(boxes[own], x) >= GUTTER.min_spanning_ink:
                is_spanning |= own
        return is_spanning


def _cross(boxes: Points, x: float, reach: float) -> Floats:
    return (boxes[:, 0] < x - reach) & (boxes[:, 2] > x + reach)


def _beyond(boxes: Points, crosses: Floats, end: float, height: float) -> Floats:
    """The lines that follow the columns, which end at about `end`: from the first wide gap or line of full width."""
    level = boxes[:, 1::2].mean(1)
    if not (crosses & (level > end)).any():
        return np.zeros(len(boxes), bool)
    for k in np.argsort(level):
        if level[k] > end and (crosses[k] or boxes[k, 1] > end + GUTTER.max_row_gap * height):
            break
        end = max(end, boxes[k, 3])
    return level >= level[k]


def _gutter(boxes: Points, height: float) -> tuple[float, Floats] | None:
    """Its x and the levels of the rows in which it shows, for the one that has most."""
    wide = boxes[boxes[:, 2] - boxes[:, 0] > GUTTER.min_column_width * height]
    level, slack = wide[:, 1::2].mean(1), GUTTER.overhang * height
    gaps = wide[None, :, 0] - wide[:, None, 2]
    left, right = np.nonzero(
        (np.abs(level[:, None] - level) < height / 2) & (gaps > -slack) & (gaps < GUTTER.max_width * height)
    )
    if len(left) < GUTTER.min_rows:
        return None
    starts, ends = wide[left, 2], wide[right, 0]
    # A column's left edge is straight even where the lines before it are ragged.
    shares_edge = np.abs(ends[:, None] - ends) < height
    rows = np.flatnonzero(shares_edge[shares_edge.sum(1).argmax()])
    x = float(np.quantile(starts[rows], 0.9) + np.quantile(ends[rows], 0.1)) / 2
    return (x, level[left[rows]]) if len(rows) >= GUTTER.min_rows else None
