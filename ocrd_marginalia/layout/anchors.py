"""The one rule for which text block a note belongs to, and which of its lines the note stands beside."""

from collections.abc import Sequence

import numpy as np
from ocrd_models.ocrd_page import PageType, TextRegionType

from ocrd_htrcore.geometry.boxes import gaps
from ocrd_htrcore.geometry.outlines import upright_box
from ocrd_htrcore.page.elements import is_note, outline_of, text_regions_in
from ocrd_htrcore.page.panels import panel_number, panels_of

from .content import Line, Region

BODY_TYPES = None, "paragraph", "other", "floating"  # what layout analysis says when it knows no better
_VERTICAL_WEIGHT = 4  # a block above or below a note counts as so many times further off than one beside it
_OVERLAP_WEIGHT = 0.05  # among blocks that all touch the note, the one that overlaps it most wins
_LEAST_WIDTH = 0.2  # of the widest block; a narrower one is a scrap in the margin, and no running text


def links_in(page: PageType) -> dict[str, str]:
    """From the id of each relation's source to that of its target."""
    return {
        relation.SourceRegionRef.regionRef: relation.TargetRegionRef.regionRef
        for relation in (page.Relations.Relation if page.Relations else [])
        if relation.SourceRegionRef and relation.TargetRegionRef
    }


def anchors_of(notes: Sequence[TextRegionType], page: PageType) -> dict[str, str]:
    """By id, the region that each note is linked to, or else the nearest block of running text on its page."""
    body = [region for region, _ in text_regions_in(page) if not is_note(region) and len(outline_of(region))]
    links, names, panels = links_in(page), {region.id for region in body}, panels_of(page)
    homes = {region.id: panel_number(outline_of(region), panels) for region in (body if notes else [])}
    anchors = {}
    for note in notes:
        number = panel_number(outline_of(note), panels)
        if links.get(note.id) in names:
            anchors[note.id] = links[note.id]
        elif own := [region for region in body if homes[region.id] == number]:
            anchors[note.id] = _nearest(note, own, panels[number].angle).id
    return anchors


def _nearest(note: TextRegionType, body: Sequence[TextRegionType], angle: float) -> TextRegionType:
    blocks = [region for region in body if region.type_ in BODY_TYPES] or body
    box, *boxes = (upright_box(outline_of(region), angle) for region in (note, *blocks))
    offsets, widths = np.array([gaps(box, other) for other in boxes]), np.diff(np.array(boxes)[:, ::2])[:, 0]
    distances = (np.maximum(offsets, 0) + _OVERLAP_WEIGHT * offsets) @ (1, _VERTICAL_WEIGHT)
    return blocks[int(np.where(widths >= _LEAST_WIDTH * widths.max(), distances, np.inf).argmin())]


def lines_beside(note: Region, anchor: Region) -> tuple[Line, ...]:
    """The lines whose middle lies within the note's height, or else the nearest one."""
    _, top, _, bottom = upright_box(note.outline, anchor.angle)
    middles = [upright_box(line.outline, anchor.angle)[1::2].mean() for line in anchor.lines]
    offsets = [max(top - middle, middle - bottom, 0) for middle in middles]
    return tuple(line for line, offset in zip(anchor.lines, offsets, strict=True) if offset == min(offsets))
