"""Turns a page's zones into the detector's boxes."""

import re
from dataclasses import replace

import cv2
import numpy as np
import shapely

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.geometry.boxes import bounds, box_area, gaps, joined, shared_area
from ocrd_htrcore.geometry.outlines import baseline_pitch, fit_outlines
from ocrd_htrcore.imaging.pixels import darkness

from ..detection.classes import PEN, Detection, Kind, kind_named
from ..layout.content import Region
from ..synthesis.pages import LabelledPage, packed
from .pages import AnnotatedPage

_DESCENT = 0.24  # of a printed line's height
_SLIM = 0.012  # of the page's height; a zone so slim holds little but its mark


def zone_kind(zone: Region, unmarked_notes: Kind) -> Kind:
    if not zone.is_note:
        return kind_named(zone.type or ("paragraph" if zone.lines else ""))
    if zone.production:
        return Kind.HANDWRITTEN if zone.production.startswith("handwritten") else Kind.PRINTED
    return unmarked_notes


def label(page: AnnotatedPage, unmarked_notes: Kind, is_print: bool) -> LabelledPage:
    """`unmarked_notes` is the kind of the notes that have no `production`."""
    objects = [
        Detection(zone_kind(zone, unmarked_notes), bounds(zone.outline), outline=zone.outline) for zone in page.zones
    ]
    objects = [found for found in objects if (found.box[2:] - found.box[:2]).min() >= 3]
    blocks = _columns([found for found in objects if found.kind == Kind.TEXT], 0.025 * len(page.grey))
    objects = [
        replace(found, outline=_pen_outline(found, page.grey, blocks)) for found in objects if found.kind != Kind.TEXT
    ]
    objects += [replace(block, outline=None) for block in blocks]
    productions = {zone.production for zone in page.zones if zone_kind(zone, Kind.UNKNOWN) == Kind.TEXT}
    is_print = is_print or productions == {"printed"} or any(found.kind == Kind.PRINTED for found in objects)
    is_manuscript = not is_print and bool(productions) and all(own.startswith("handwritten") for own in productions)
    scan = packed(page.scan.colour)
    baselines = _running_lines(page)
    objects += _unlabelled_text(page, objects)
    return LabelledPage(page.book, scan, objects, is_print, is_manuscript, baselines, baseline_pitch(baselines))


def _running_lines(page: AnnotatedPage) -> list[Points]:
    """The level baselines of the text blocks. A line that has only an outline gets one from that."""
    baselines = []
    for line in (line for zone in page.zones if zone_kind(zone, Kind.UNKNOWN) == Kind.TEXT for line in zone.lines):
        baseline = line.baseline
        if baseline is None:
            left, top, right, bottom = bounds(line.outline)
            baseline = np.array([(x, bottom - _DESCENT * (bottom - top)) for x in (left, right)])
        if not re.search("interlinear|handwritten|dropcapital", line.type.lower()):
            width, height = np.ptp(baseline, axis=0)
            baselines += [baseline[np.argsort(baseline[:, 0])].astype(float)] if width > 5 * height + 8 else []
    return baselines


def _pen_outline(found: Detection, grey: Pixels, blocks: list[Detection]) -> Points | None:
    """The part of a note's or mark's zone that holds its ink: people draw zones loosely. None if that is unknown."""
    if found.kind not in PEN or found.outline is None:
        return None
    if found.kind == Kind.MARK and any(shared_area(found.box, o.box) > box_area(found.box) / 2 for o in blocks):
        is_slim = (found.box[2:] - found.box[:2]).min() < _SLIM * len(grey)
        return found.outline if is_slim else None
    left, top, right, bottom = np.maximum(found.box, 0).astype(int)
    if not (part := grey[top:bottom, left:right]).size:
        return found.outline
    ink = cv2.blur(darkness(part, 15), (2, 2))
    ink *= cv2.fillPoly(np.zeros_like(ink), [(found.outline - (left, top)).astype(np.int32)], (1,))
    points = cv2.findNonZero((ink > np.clip(0.4 * ink.max(), 10, 45)).astype(np.uint8))
    if points is None:
        return found.outline
    hull = shapely.MultiPoint(cv2.convexHull(points).reshape(-1, 2) + (left, top)).convex_hull.buffer(1, quad_segs=1)
    tight = fit_outlines([found.outline], hull)[0]
    return found.outline if tight is None else tight.astype(float)


def _columns(blocks: list[Detection], reach: float) -> list[Detection]:
    """Join paragraphs that stand above each other: some sources label those, others whole columns."""
    columns: list[Detection] = []
    for block in sorted(blocks, key=lambda block: block.box[1]):
        for k, column in enumerate(columns):
            across, down = gaps(block.box, column.box)
            widths = [box[2] - box[0] for box in (block.box, column.box)]
            has_neighbour = any(
                o is not block and gaps(o.box, block.box)[1] < -reach and gaps(o.box, column.box)[0] < -reach
                for o in blocks
            )
            if down < reach and -across > 0.8 * min(widths) and not has_neighbour:
                columns[k] = replace(column, box=joined(block.box, column.box))
                break
        else:
            columns.append(block)
    return columns


def _unlabelled_text(page: AnnotatedPage, objects: list[Detection]) -> list[Detection]:
    """Large patches of strokes outside all zones and clear of the scan's edge: text that nobody labelled."""
    strokes = (darkness(page.grey, 9) > 70).astype(np.float32)
    for found in objects:
        left, top, right, bottom = np.maximum(found.box + (-4, -4, 4, 4), 0).astype(int)
        strokes[top:bottom, left:right] = 0
    dense = cv2.morphologyEx(
        (cv2.blur(strokes, (25, 25)) > 0.05).astype(np.uint8), cv2.MORPH_OPEN, np.ones((35, 35), np.uint8)
    )
    height, width = page.grey.shape
    return [
        Detection(Kind.UNKNOWN, np.array([x, y, x + w, y + h], float))
        for x, y, w, h, _ in cv2.connectedComponentsWithStats(dense)[2][1:]
        if 0.1 * width < x + w / 2 < 0.9 * width and 0.06 * height < y + h / 2 < 0.94 * height
    ]
