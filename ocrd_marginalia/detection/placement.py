"""Puts detections into a PAGE without disturbing the layout that it has."""

from collections.abc import Sequence
from dataclasses import dataclass

import shapely
from ocrd_models.ocrd_page import (
    BorderType,
    GraphicRegionType,
    NoiseRegionType,
    PageType,
    RegionRefType,
    RelationsType,
    RelationType,
    TextRegionType,
)

from ocrd_htrcore.arrays import Points
from ocrd_htrcore.geometry.outlines import as_area, fit_outlines, only_area
from ocrd_htrcore.page.elements import (
    Identifiers,
    area_of,
    content_area,
    coords,
    is_note,
    outline_of,
    regions_in,
    scan_area,
    text_regions_in,
)
from ocrd_htrcore.page.order import enter_reading_order

from ..layout.anchors import BODY_TYPES, anchors_of, links_in
from ..layout.marking import MARK_TYPE, marks_in
from ..layout.order import reading_sequence
from .classes import NOTES, Detection, Kind

_PRODUCTIONS = {Kind.HANDWRITTEN: "handwritten-cursive", Kind.PRINTED: "printed"}
_TYPES = {Kind.TEXT: "paragraph", Kind.PAGE_NUMBER: "page-number", Kind.HEADER: "header", Kind.CATCHWORD: "catch-word"}


Outlined = tuple[Detection, Points]


@dataclass(frozen=True)
class OverlapSettings:
    """How a find is weighed against the layout that a page has. All are shares of an area."""

    part: float = 0.6  # a region that lies so far inside a note is a part of it
    loose_region: float = 0.4  # a region is a note drawn loosely if so much of it lies inside the note
    loose_note: float = 0.7  # and it holds so much of the note
    least_free: float = 0.65  # of a new note must lie outside existing lines and notes
    least_inside: float = 0.5  # of a text block must lie inside the Border; else it is the facing page's
    same_mark: float = 0.5  # a mark that known ones cover so far is one of them


_OVERLAP = OverlapSettings()


def place_show_through(page: PageType, outline: Points) -> None:
    """A page with a region is one that has been looked at, so the segmenter will not search it for lines."""
    if not any(regions_in(page)) and (fitted := fit_outlines([outline], content_area(page))[0]) is not None:
        page.add_NoiseRegion(NoiseRegionType(id=Identifiers(page).new("show-through"), Coords=coords(fitted)))


def place(page: PageType, found: Sequence[Outlined]) -> int:
    """Add the notes, the marks and, if the page has no text regions, all else. Returns the number of notes."""
    ids = Identifiers(page)
    existing = [region for region, _ in text_regions_in(page)]
    if not existing:
        _add_body(page, [item for item in found if item[0].kind not in NOTES], ids)
    notes, added = [], []
    for note, outline in _in_sequence([item for item in found if item[0].kind in NOTES], page):
        area = only_area(as_area(outline).intersection(scan_area(page)))
        twins = [region for region in existing if _is_twin(area_of(region, page), area)]
        for region in twins:
            if region.type_ in BODY_TYPES or is_note(region):
                region.type_, region.production = "marginalia", region.production or _PRODUCTIONS[note.kind]
                notes.append(region)
        if (fitted := _unclaimed(outline, area, twins, existing, page)) is not None:
            shape = coords(fitted, note.confidence)
            added.append(
                TextRegionType(id=ids.new("note"), type_="marginalia", production=_PRODUCTIONS[note.kind], Coords=shape)
            )
    notes = list({region.id: region for region in notes + added}.values())
    anchors = _link(page, notes, ids)
    for note_region in added[::-1]:
        anchor = anchors.get(note_region.id)
        after = next((k + 1 for k, region in enumerate(page.TextRegion) if region.id == anchor), None)
        page.TextRegion.insert(len(page.TextRegion) if after is None else after, note_region)
    _widen_border(page, added + _add_marks(page, [item for item in found if item[0].kind == Kind.MARK], ids))
    enter_reading_order(page, anchors, ids)
    return len(notes)


def _in_sequence(found: list[Outlined], page: PageType) -> list[Outlined]:
    return [found[k] for k in reading_sequence([item.box for item, _ in found], page.orientation or 0)]


def _add_body(page: PageType, found: list[Outlined], ids: Identifiers) -> None:
    """Page numbers and running titles come first and catchwords last, so that no column is interrupted."""
    frame = content_area(page)
    for kinds in (Kind.PAGE_NUMBER, Kind.HEADER), (Kind.TEXT,), (Kind.CATCHWORD,):
        for item, outline in _in_sequence([pair for pair in found if pair[0].kind in kinds], page):
            fitted = fit_outlines([outline], frame)[0]
            if fitted is not None and as_area(fitted).area > _OVERLAP.least_inside * as_area(outline).area:
                page.add_TextRegion(
                    TextRegionType(id=ids.new("text"), type_=_TYPES[item.kind], Coords=coords(fitted, item.confidence))
                )


def _add_marks(page: PageType, found: list[Outlined], ids: Identifiers) -> list[GraphicRegionType]:
    """Those that the page does not have yet. They stay out of the reading order, since there is nothing to read."""
    known, added = shapely.union_all([area_of(mark, page) for mark in marks_in(page)]), []
    for mark, outline in _in_sequence(found, page):
        fitted = fit_outlines([outline], scan_area(page))[0]
        if fitted is not None and as_area(fitted).intersection(known).area < _OVERLAP.same_mark * as_area(fitted).area:
            added.append(GraphicRegionType(id=ids.new("mark"), type_=MARK_TYPE, Coords=coords(fitted, mark.confidence)))
            page.add_GraphicRegion(added[-1])
    return added


def _is_twin(region: shapely.Geometry, note: shapely.Geometry) -> bool:
    """Whether an existing region is this note, or a part of it."""
    shared = region.intersection(note).area
    return shared > _OVERLAP.part * region.area or (
        shared > _OVERLAP.loose_region * region.area and shared > _OVERLAP.loose_note * note.area
    )


def _unclaimed(
    outline: Points, area: shapely.Geometry, twins: list[TextRegionType], existing: list[TextRegionType], page: PageType
) -> Points | None:
    """The note's outline less what existing lines and twins cover; None if they cover much of it."""
    near = [region for region in existing if area_of(region, page).intersects(area)]
    claims = [area_of(part, page) for part in (*twins, *(line for region in near for line in region.TextLine))]
    claims += [area_of(region, page) for region in near if is_note(region)]
    free = area.difference(shapely.union_all(claims))
    return fit_outlines([outline], free)[0] if free.area > _OVERLAP.least_free * area.area else None


def _link(page: PageType, notes: list[TextRegionType], ids: Identifiers) -> dict[str, str]:
    """Relate each note to its anchor, and return their ids."""
    anchors, linked = anchors_of(notes, page), links_in(page)
    for note, anchor in anchors.items():
        if note not in linked:
            ends = {
                "SourceRegionRef": RegionRefType(regionRef=note),
                "TargetRegionRef": RegionRefType(regionRef=anchor),
            }
            page.Relations = page.Relations or RelationsType()
            page.Relations.add_Relation(RelationType(id=ids.new("link"), type_="link", **ends))
    return anchors


def _widen_border(page: PageType, added: Sequence[TextRegionType | GraphicRegionType]) -> None:
    if page.Border and added:
        border = as_area(outline_of(page.Border))
        needed = shapely.union_all([border, *(area_of(region, page) for region in added)])
        if not border.covers(needed):
            # This also drops the cropped derivatives, which no longer fit.
            page.set_Border(
                BorderType(Coords=coords(shapely.get_coordinates(needed.envelope)[:-1].round().astype(int)))
            )
