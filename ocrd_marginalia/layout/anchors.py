"""The one rule for which text block a note belongs to, and which of its lines the note stands beside."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from ocrd_models.ocrd_page import PageType, TextRegionType

from ocrd_htrcore.geometry.boxes import bounds, gaps
from ocrd_htrcore.geometry.outlines import upright_box
from ocrd_htrcore.page.elements import is_note, outline_of, text_regions_in

from .content import Line, Region

BODY_TYPES = None, "paragraph", "other", "floating"  # what layout analysis says when it knows no better
_VERTICAL_WEIGHT = 4  # a block above or below a note counts as so many times further off than one beside it
_OVERLAP_WEIGHT = 0.05  # among blocks that all touch the note, the one that overlaps it most wins


def links_in(page: PageType) -> dict[str, str]:
    """From the id of each relation's source to that of its target."""
    return {
        relation.SourceRegionRef.regionRef: relation.TargetRegionRef.regionRef
        for relation in (page.Relations.Relation if page.Relations else [])
        if relation.SourceRegionRef and relation.TargetRegionRef
    }


def anchors_of(notes: Sequence[TextRegionType], page: PageType) -> dict[str, str]:
    """By id, the region that each note is linked to, or else the nearest block of running text."""
    body = [region for region, _ in text_regions_in(page) if not is_note(region) and len(outline_of(region))]
    links, names = links_in(page), {region.id for region in body}
    blocks = [region for region in body if region.type_ in BODY_TYPES] or body
    is_on_its_side = round((page.orientation or 0) / 90) % 2
    weights = np.array((_VERTICAL_WEIGHT, 1) if is_on_its_side else (1, _VERTICAL_WEIGHT))

    def distance(note: TextRegionType, block: TextRegionType) -> float:
        gap = gaps(bounds(outline_of(note)), bounds(outline_of(block)))
        return float((np.maximum(gap, 0) + _OVERLAP_WEIGHT * gap) @ weights)

    return {
        note.id: links[note.id] if links.get(note.id) in names else min(blocks, key=partial(distance, note)).id
        for note in (notes if blocks else [])
    }


def lines_beside(note: Region, anchor: Region) -> tuple[Line, ...]:
    """The lines whose middle lies within the note's height, or else the nearest one."""
    _, top, _, bottom = upright_box(note.outline, anchor.angle)
    middles = [upright_box(line.outline, anchor.angle)[1::2].mean() for line in anchor.lines]
    offsets = [max(top - middle, middle - bottom, 0) for middle in middles]
    return tuple(line for line, offset in zip(anchor.lines, offsets, strict=True) if offset == min(offsets))
