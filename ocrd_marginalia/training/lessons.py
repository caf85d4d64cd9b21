"""Makes a page into what the pen map and the second look learn from: pixels, and which classes may be said of them."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.geometry.boxes import bounds, box_area, box_outline, gaps, shared_area
from ocrd_htrcore.geometry.outlines import band_around, transform

from ..contrast import PAPER, balance_table
from ..detection.classes import PEN, Detection, Kind
from ..detection.look import WINDOW, Ink, window_on
from ..detection.penmap import CELL, Spot, map_scale
from ..synthesis.canvas import Canvas
from ..synthesis.pages import LabelledPage
from .scanning import scanned

_PAGE_FRAME, _DETAIL_FRAME = (1088, 768), (384, 384)  # rows and columns of what the map is shown
_DETAILS = 3
WINDOWS = 9  # for the second look, from each page
_TEXT_KINDS = Kind.TEXT, Kind.PAGE_NUMBER, Kind.HEADER, Kind.CATCHWORD
# The weights of cells, against 1 for plain paper and print. Those of notes and marks lie in a range.
_HARD_NEGATIVE_WEIGHT, _GAP_WEIGHT, _PEN_WEIGHTS = 4, 8, (2, 7)
_VISIBLE = 14  # grey levels below the paper
_VISIBLE_SHARE = 0.02  # of its box that must be so dark for a note or mark to keep its label
_USUAL_NOTE = 12_000  # cells; smaller notes and marks weigh more for each cell


class Lesson(NamedTuple):
    """A training batch for the pen map and the second look.

    Labels are sets of classes, one bit for each: ground truth often says only what something is not.
    """

    frames: Pixels  # the inputs of the pen map
    spots: Pixels  # for each of their cells, the `Spot` classes that it may be
    weights: Pixels  # of each cell in the loss
    windows: Pixels  # the inputs of the second look
    inks: Pixels  # for each window, the `Ink` classes that it may be


def any_of(*classes: int) -> int:
    """The label that allows each of `classes`."""
    return sum(1 << value for value in classes)


def lesson_from(page: LabelledPage, canvas: Canvas, random: np.random.Generator, whole: bool = True) -> Lesson:
    """The map is shown the `whole` page, or some details of it, which show as much handwriting for half the work."""
    pixels = worn(canvas, random)
    table = balance_table(pixels)
    balanced, frame, views = cv2.LUT(pixels, table), np.array(_PAGE_FRAME if whole else _DETAIL_FRAME), []
    for _ in range(1 if whole else _DETAILS):
        matrix = _framing(canvas, frame, None if whole else _point_of_interest(canvas, random), random)
        framed = cv2.warpAffine(balanced, matrix, frame[::-1], borderValue=(PAPER,) * 3)
        views.append((framed, *map_labels(page, canvas, matrix / CELL, frame // CELL)))
    frames, spots, weights = map(np.stack, zip(*views, strict=True))
    windows, inks = np.full((WINDOWS, *WINDOW, 4), PAPER, np.uint8), np.full(WINDOWS, any_of(*Ink), np.uint8)
    for k, (box, allowed) in enumerate(_finds(page, canvas, random)):
        windows[k], inks[k] = window_on(pixels, table, box, np.exp(random.normal(0, 0.15))), allowed
    return Lesson(frames, spots, weights, windows, inks)


def worn(canvas: Canvas, random: np.random.Generator) -> Pixels:
    """The canvas as a scanner might deliver it. Notes and marks that this wipes out lose their label."""
    pixels = scanned(canvas.pixels, canvas.original, random)
    canvas.objects = [_unless_faded(found, pixels) for found in canvas.objects]
    return pixels


def _unless_faded(found: Detection, pixels: Pixels) -> Detection:
    left, top, right, bottom = np.maximum(found.box, 0).astype(int)
    if found.kind not in PEN or not (part := pixels[top : bottom + 1, left : right + 1].min(2)).size:
        return found
    is_visible = (part < np.percentile(part[::2, ::2], 80) - _VISIBLE).mean() > _VISIBLE_SHARE
    return found if is_visible else Detection(Kind.UNKNOWN, found.box)


def _point_of_interest(canvas: Canvas, random: np.random.Generator) -> Points:
    kinds = [PEN, PEN, (Kind.BACKGROUND, Kind.PRINTED), ()][random.integers(4)]
    boxes = [found.box for found in canvas.objects if found.kind in kinds] or [
        np.array([0, 0, canvas.width, canvas.height])
    ]
    box = boxes[random.integers(len(boxes))]
    return box[:2] + random.random(2) * (box[2:] - box[:2])


def _framing(canvas: Canvas, frame: Points, point: Points | None, random: np.random.Generator) -> Points:
    """From the page to a frame that holds `point`; or else as much of the page as it can."""
    scale = map_scale(canvas.pixels.shape) * np.exp(random.uniform(-0.25, 0.25))
    middle, half = np.array([canvas.width, canvas.height]) / 2, frame[::-1] / 2
    matrix = cv2.getRotationMatrix2D(middle.tolist(), random.normal(0, 0.7), scale)
    slack = np.abs(half - middle * scale)
    shift = (
        slack * random.uniform(-2, 2, 2)
        if point is None
        else (middle - point) * scale + half * random.uniform(-0.6, 0.6, 2)
    )
    matrix[:, 2] += half - middle + np.clip(shift, -slack, slack)
    return matrix


def map_labels(page: LabelledPage, canvas: Canvas, matrix: Points, shape: Points) -> tuple[Pixels, Pixels]:
    """For each cell the `Spot`s that it may be, and its weight. `matrix` leads from the page to the cells."""
    spots, weights = np.full(shape, any_of(Spot.OTHER), np.uint8), np.ones(shape, np.uint8)
    owners, objects = np.zeros(shape, np.uint8), canvas.objects

    def fill(plane: Pixels, outline: Points, value: float) -> None:
        ring = [((transform(outline, matrix) - 0.5) * 8).round().astype(np.int32)]
        cv2.fillPoly(plane, ring, (value,), cv2.LINE_8, 3)

    for found in objects:
        if found.kind in _TEXT_KINDS and not page.is_print:
            fill(spots, box_outline(*found.box), any_of(Spot.OTHER, Spot.RUNNING_HAND))
        elif found.kind == Kind.UNKNOWN:
            fill(spots, box_outline(*found.box), any_of(*Spot))
        elif found.kind in (Kind.BACKGROUND, Kind.PRINTED):
            fill(weights, box_outline(*found.box), _HARD_NEGATIVE_WEIGHT)
    for line in canvas.baselines if page.is_manuscript else []:
        fill(spots, band_around(line, 0.6 * page.pitch, 0.1 * page.pitch), any_of(Spot.RUNNING_HAND))
    # Notes come last, so that they overwrite marks.
    pens = [found for kind in (Kind.MARK, Kind.HANDWRITTEN) for found in objects if found.kind == kind]
    for number, found in enumerate(pens, 1):
        outline = box_outline(*found.box) if found.outline is None else found.outline
        cells = cv2.contourArea(transform(outline, matrix).astype(np.float32)) + 1
        fill(weights, outline, np.clip(np.sqrt(_USUAL_NOTE / cells), *_PEN_WEIGHTS))
        if found.kind == Kind.HANDWRITTEN:
            fill(spots, outline, any_of(Spot.NOTE))
            fill(owners, outline, number % 254 + 1)
        elif found.outline is None:  # a box around underlining is mostly print
            fill(spots, outline, any_of(Spot.MARK, Spot.OTHER))
        else:
            fill(spots, outline, any_of(Spot.MARK))
    # Where two notes touch, the map is to leave a gap, so that they come out as two patches.
    reach = np.ones((3, 3), np.uint8)
    lowest = cv2.erode(np.where(owners, owners, 255).astype(np.uint8), reach)
    between = (cv2.dilate(owners, reach) > lowest) & (lowest < 255)
    spots[between], weights[between] = any_of(Spot.OTHER), _GAP_WEIGHT
    return spots, weights


def _finds(page: LabelledPage, canvas: Canvas, random: np.random.Generator) -> Iterator[tuple[Points, int]]:
    """Up to `WINDOWS` boxes such as the first stages propose, each with the `Ink`s that it may be."""
    no_pen = any_of(Ink.NOTHING, Ink.PRINT)
    of_kind = {
        Kind.HANDWRITTEN: (any_of(Ink.HANDWRITING), 4),
        Kind.MARK: (any_of(Ink.MARK), 3),
        Kind.BACKGROUND: (no_pen, 4),
        Kind.PRINTED: (any_of(Ink.PRINT), 1),
    }
    if page.is_print:
        of_kind |= dict.fromkeys((Kind.PAGE_NUMBER, Kind.HEADER, Kind.CATCHWORD), (no_pen, 1))
    finds = []
    for kind, (allowed, most) in of_kind.items():
        boxes = [found.box for found in canvas.objects if found.kind == kind]
        finds += [(_jittered(boxes[k], random), allowed) for k in random.permutation(len(boxes))[:most]]
    finds = [finds[k] for k in random.permutation(len(finds))[: WINDOWS - 2]]
    text_share = (0.6 if page.is_print else 0) + (0.35 if page.is_manuscript else 0)
    for _ in range(3 * WINDOWS):
        if canvas.baselines and random.random() < text_share:
            box, allowed = _piece_of_text(page, canvas.baselines, canvas.side, random)
        elif canvas.ghosts and random.random() < 0.8:
            box, allowed = _piece_of_text(page, canvas.ghosts, canvas.side, random)[0], any_of(Ink.NOTHING)
        else:
            box, allowed = _anywhere(canvas, random), no_pen
            if any(found.kind != Kind.BACKGROUND and shared_area(found.box, box) for found in canvas.objects):
                continue
        if all(gaps(found.box, box).max() > 2 for found in canvas.objects if found.kind in (*PEN, Kind.UNKNOWN)):
            finds.append((box, allowed))
    frame = np.array([0, 0, canvas.width, canvas.height])
    yield from [find for find in finds if shared_area(find[0], frame) > box_area(find[0]) / 2][:WINDOWS]


def _jittered(box: Points, random: np.random.Generator) -> Points:
    size = np.tile(box[2:] - box[:2], 2)
    outward = np.maximum(random.normal(0.02, 0.08, 4), -0.25) * np.minimum(size, 150) + random.uniform(0, 7, 4)
    return box + outward * (-1, -1, 1, 1)


def _piece_of_text(
    page: LabelledPage, baselines: list[Points], side: float, random: np.random.Generator
) -> tuple[Points, int]:
    """Some words of the running text; or the strip above or below them, where a gloss or underlining would be."""
    line, pitch = baselines[random.integers(len(baselines))], min(page.pitch, 0.04 * side)
    x = (
        random.uniform(line[0, 0], max(line[0, 0], line[-1, 0] - 2 * pitch))
        + np.array([0, random.uniform(1.5, 8)]) * pitch
    )
    x[1] = min(x[1], line[-1, 0])
    box = bounds(np.column_stack([x, np.interp(x, *line.T)])) + (0, 0, 4, 4)
    if page.is_print and random.random() < 0.4:
        middle, height = random.uniform(-0.8, -0.6) * pitch, random.uniform(0.5, 1.2) * pitch
        return box + np.array([0, middle - height / 2, 0, middle + height / 2]), any_of(Ink.NOTHING, Ink.PRINT)
    if page.is_print and random.random() < 0.3:
        return box + np.array([0, 0, 0, random.uniform(0.1, 0.5) * pitch]), any_of(Ink.NOTHING, Ink.PRINT)
    box += np.array([0, -0.7, 0, 0.25 + random.choice([0, 0, 1, 2])]) * pitch
    return box, any_of(Ink.PRINT if page.is_print else Ink.HANDWRITING)


def _anywhere(canvas: Canvas, random: np.random.Generator) -> Points:
    """The busiest of a few boxes: page edges, stains and specks rather than bare paper."""
    size = np.exp(random.uniform(np.log((0.015, 0.012)), np.log((0.15, 0.07)))) * canvas.side + 1
    corners = random.random((3, 2)) * np.maximum((canvas.width, canvas.height) - size, 0)
    boxes = np.hstack([corners, corners + size])
    spread = [canvas.pixels[top:bottom:3, left:right:3, 1].std() for left, top, right, bottom in boxes.astype(int)]
    return boxes[np.argmax(spread)]
