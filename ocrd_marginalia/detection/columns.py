"""Parts text blocks that run across a gutter, or from columns into text of full width."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels, Points
from ocrd_htrcore.geometry.boxes import bounds, shares_inside
from ocrd_htrcore.imaging.pixels import rescale

from ..segmentation.projection import runs
from .classes import Detection, Kind


@dataclass(frozen=True)
class GutterSettings:
    """A gutter is a gap at the same place in several rows of lines. Lengths are in line heights."""

    min_column_width: float = 6  # of the lines on both sides; narrower ones are numbers, speakers or notes
    max_width: float = 8  # of the gap
    min_rows: int = 5  # in which it must show
    overhang: float = 0.7  # by which the box of a line may reach across it
    max_row_gap: float = 1  # between the boxes of two lines of a column
    min_spanning: int = 3  # lines of full width; fewer may be two that the line finder joined across the gutter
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


def cut_at_channels(lines: Sequence[Points], size: float, strokes: Pixels, zoom: float) -> list[Points]:
    """The boxes of `lines`, in pieces where a blank channel runs through. `strokes` is a mask of the page at `zoom`."""
    if not len(lines) or not size:
        return list(lines)
    rule = np.ones((max(1, round(CHANNEL.rule_height * size * zoom)), 1), np.uint8)
    letters = cv2.compare(strokes, cv2.morphologyEx(strokes, cv2.MORPH_OPEN, rule), cv2.CMP_GT)
    scale = min(zoom, CHANNEL.cells_per_size / size)

    def kernel(height: float, width: float) -> Pixels:
        return np.ones([round(length * size * scale) | 1 for length in (height, width)], np.uint8)

    ink = (rescale(letters, scale / zoom) > CHANNEL.min_ink).astype(np.uint8)
    rows = cv2.dilate(ink, kernel(CHANNEL.row, 0))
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


def parted_at_gutters(found: Sequence[Detection], lines: Sequence[Points]) -> list[Detection]:
    """Blocks that mix the parts of the page are replaced by one for each part. `lines` are those of running text."""
    blocks = [item for item in found if item.kind == Kind.TEXT]
    if not blocks or len(lines) < 2 * GUTTER.min_rows:
        return list(found)
    boxes = np.array(lines)
    parts = _parts(boxes, np.arange(len(boxes)), float(np.median(boxes[:, 3] - boxes[:, 1])))
    held = shares_inside(boxes, np.array([block.box for block in blocks])) > GUTTER.held_share
    reaches = np.array([held[part].any(0) for part in parts])  # parts by blocks
    mixing = reaches.sum(0) > 1
    redone = reaches[:, mixing].any(1)
    replaced = reaches[redone].any(0)
    kept = [item for item in found if item.kind != Kind.TEXT] + [blocks[k] for k in np.flatnonzero(~replaced)]
    for k in np.flatnonzero(redone):
        own = boxes[parts[k]][held[parts[k]].any(1)]
        confidence = max(blocks[n].confidence for n in np.flatnonzero(reaches[k]))
        kept.append(Detection(Kind.TEXT, bounds(own.reshape(-1, 2)), confidence))
    return kept


def _parts(boxes: Points, members: Floats, height: float) -> list[Floats]:
    """The lines above the columns, those of each column, and those below; and so on within each."""
    own = boxes[members]
    if (gutter := _gutter(own, height)) is None:
        return [members]
    x, rows = gutter
    slack, level = GUTTER.overhang * height, own[:, 1::2].mean(1)
    crosses = (own[:, 0] < x - slack) & (own[:, 2] > x + slack)
    is_spanning = _spanning(level, crosses, rows)
    bands = np.searchsorted(np.sort(level[is_spanning]), rows)
    top, bottom = np.sort(rows[bands == np.bincount(bands).argmax()])[[0, -1]]
    above, below = _beyond(-own[:, [0, 3, 2, 1]], is_spanning, -top, height), _beyond(own, is_spanning, bottom, height)
    is_left, in_columns = own[:, ::2].mean(1) < x, ~above & ~below & ~crosses
    groups = [above, below, in_columns & is_left, in_columns & ~is_left]
    if max(group.sum() for group in groups) == len(members):
        return [members]
    return [part for group in groups if group.any() for part in _parts(boxes, members[group], height)]


def _spanning(level: Floats, crosses: Floats, rows: Floats) -> Floats:
    """The lines across the gutter that come several at a time, between the `rows` in which it shows."""
    stretch = np.searchsorted(np.sort(rows), level)
    return crosses & (np.bincount(stretch, crosses)[stretch] >= GUTTER.min_spanning)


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
