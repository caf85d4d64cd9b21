"""Turns a page's zones into the detector's boxes."""

from dataclasses import replace

import cv2
import numpy as np

from ocrd_htrmix.geometry import bounds
from ocrd_htrmix.images import darkness
from ocrd_htrmix.layout import Zone

from ..detection.boxes import gaps, joined
from ..detection.classes import Detection, Kind, kind_named
from ..synthesis.pages import LabelledPage
from .pages import AnnotatedPage, is_note


def zone_kind(zone: Zone, unmarked_notes: Kind) -> Kind:
    if not is_note(zone):
        return kind_named(zone.kind or ("paragraph" if zone.lines else ""))
    if zone.production:
        return Kind.HANDWRITTEN if zone.production.startswith("handwritten") else Kind.PRINTED
    return unmarked_notes


def label(page: AnnotatedPage, unmarked_notes: Kind, is_print: bool) -> LabelledPage:
    """`unmarked_notes` is the kind of the notes that have no `production`."""
    objects = [
        Detection(zone_kind(zone, unmarked_notes), bounds(zone.outline))
        for zone in page.zones
        if zone.outline is not None
    ]
    objects = [found for found in objects if (found.box[2:] - found.box[:2]).min() >= 3]
    blocks = _columns([found for found in objects if found.kind == Kind.TEXT], 0.025 * len(page.grey))
    objects = [found for found in objects if found.kind != Kind.TEXT] + blocks
    is_print = is_print or any(found.kind == Kind.PRINTED for found in objects)
    return LabelledPage(page.book, page.grey, objects + _unlabelled_text(page, objects), is_print)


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
