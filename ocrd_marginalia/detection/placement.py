"""Puts detections into a PAGE around the layout that it has."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from ocrd_models.ocrd_page import (
    BorderType,
    GraphicRegionType,
    NoiseRegionType,
    PageType,
    RegionRefType,
    RelationsType,
    RelationType,
    TableRegionType,
    TextLineType,
    TextRegionType,
)

from ocrd_htrcore.arrays import Points
from ocrd_htrcore.geometry.outlines import as_area, fit_outlines, only_area
from ocrd_htrcore.page.arranging import remove_region
from ocrd_htrcore.page.elements import (
    Identifiers,
    area_of,
    children_of,
    content_area,
    coords,
    is_note,
    outline_of,
    regions_in,
    scan_area,
    text_regions_in,
)
from ocrd_htrcore.page.order import enter_reading_order
from ocrd_htrcore.page.repair import Warn
from ocrd_htrcore.page.textlevels import rebuild_region, text_in
from ocrd_htrcore.page.xml import points_text

from ..layout.anchors import BODY_TYPES, anchors_of, links_in
from ..layout.marking import MARK_TYPE, marks_in
from .classes import NOTES, Detection, Kind
from .yielding import give_way, intrusions_on, is_foreign_reading, is_protected, is_whole_reading

_PRODUCTIONS = {Kind.HANDWRITTEN: "handwritten-cursive", Kind.PRINTED: "printed"}
_TYPES = {Kind.TEXT: "paragraph", Kind.PAGE_NUMBER: "page-number", Kind.HEADER: "header", Kind.CATCHWORD: "catch-word"}


@dataclass(frozen=True)
class Placed:
    """A detection with its place on the scan."""

    found: Detection
    outline: Points
    ink: shapely.Geometry | None = None  # of a note: its area without the running text that reaches into it


@dataclass(frozen=True)
class OverlapSettings:
    """How a find is weighed against the layout that a page has. All are shares of an area."""

    part: float = 0.6  # a region that lies so far inside a note is a part of it
    loose_region: float = 0.4  # a region is a note drawn loosely if so much of it lies inside the note
    loose_note: float = 0.7  # and it holds so much of the note
    splinter: float = 0.4  # an empty region within a note gives way to it if it is smaller than this
    least_free: float = 0.65  # of a new note must lie outside existing notes and the lines that stay
    least_inside: float = 0.5  # of a text block must lie inside the Border; else it is the facing page's
    same_mark: float = 0.5  # a mark that known ones cover so far is one of them


_OVERLAP = OverlapSettings()


def place_show_through(page: PageType, outline: Points) -> None:
    """A page with a region is one that has been looked at, so the segmenter will not search it for lines."""
    if not any(regions_in(page)) and (fitted := fit_outlines([outline], content_area(page))[0]) is not None:
        page.add_NoiseRegion(NoiseRegionType(id=Identifiers(page).new("show-through"), Coords=coords(fitted)))


def place(page: PageType, found: Sequence[Placed], adds_body: bool, warn: Warn) -> int:
    """Add one page's notes, marks and perhaps all else, which come in reading order. Returns the number of notes."""
    ids = Identifiers(page)
    earlier = {region.id for region, _ in text_regions_in(page)}
    if adds_body:
        _add_body(page, [item for item in found if item.found.kind in _TYPES], ids)
    notes, added = [], []
    for note in (item for item in found if item.found.kind in NOTES):
        existing = [] if adds_body else [region for region, _ in text_regions_in(page) if region.id in earlier]
        retyped, new = _place_note(note, existing, page, ids, warn)
        notes += retyped
        added += [new] if new else []
    notes = list({region.id: region for region in notes + added}.values())
    anchors = _link(page, notes, ids)
    page.TextRegion += [note for note in added if note.id not in anchors]
    for note_region in [note for note in added[::-1] if note.id in anchors]:
        after = next((k + 1 for k, region in enumerate(page.TextRegion) if region.id == anchors[note_region.id]), None)
        page.TextRegion.insert(len(page.TextRegion) if after is None else after, note_region)
    _widen_border(page, added + _add_marks(page, [item for item in found if item.found.kind == Kind.MARK], ids))
    enter_reading_order(page, anchors, ids)
    return len(notes)


def _place_note(
    note: Placed, existing: list[TextRegionType], page: PageType, ids: Identifiers, warn: Warn
) -> tuple[list[TextRegionType], TextRegionType | None]:
    """The existing regions that are this note, and a new one unless they or checked lines cover much of it."""
    area = only_area(as_area(note.outline).intersection(scan_area(page)))
    ink, production = area if note.ink is None else note.ink, _PRODUCTIONS[note.found.kind]
    near = [region for region in existing if area_of(region, page).intersects(area)]
    intrusions = intrusions_on(ink, [region for region in near if not is_note(region)], page)
    # An engine for print makes nonsense of handwriting. Other readings of the note alone are worth keeping.
    is_misread = note.found.kind == Kind.HANDWRITTEN and not note.found.in_manuscript
    is_sound = is_whole_reading(intrusions, ink, page) and not (
        is_misread and any(is_foreign_reading(own.line) for own in intrusions)
    )
    is_one_region = len({own.region.id for own in intrusions}) == 1
    twins = [region for region in near if _is_twin(area_of(region, page), area)]
    staying = [
        region
        for region in twins
        if _stays(region, area, page) or (is_sound and is_one_region and region is intrusions[0].region)
    ]
    retyped = [
        region
        for region in staying
        if region.type_ in BODY_TYPES or is_note(region) or any(map(is_foreign_reading, region.TextLine))
    ]
    for region in retyped:
        region.type_, region.production = "marginalia", region.production or production
    protected = [line for region in near for line in region.TextLine if is_protected(line)]
    claims = [area_of(part, page) for part in (*staying, *protected, *filter(is_note, near))]
    free = area.difference(shapely.union_all(claims))
    if free.area <= _OVERLAP.least_free * area.area or (outline := fit_outlines([note.outline], free)[0]) is None:
        if protected and not retyped:
            warn(f"no note is added over the checked or transcribed line {protected[0].id}")
        return retyped, None
    new = TextRegionType(
        id=ids.new("note"), type_="marginalia", production=production, Coords=coords(outline, note.found.confidence)
    )
    if intrusions := [own for own in intrusions if not is_note(own.region)]:
        warn(f"{new.id} takes {'over' if is_sound else 'its ink from'} {', '.join(map(str, intrusions))}")
        give_way(intrusions, ink, page)
        if is_sound:
            _adopt(new, [own.line for own in intrusions], page)
    for region in twins:
        if _is_empty(region) and not _stays(region, area, page):
            remove_region(region, page)
    return retyped, new


def _is_empty(region: TextRegionType) -> bool:
    return not region.TextLine and not children_of(region) and not text_in(region)


def _stays(twin: TextRegionType, note: shapely.Geometry, page: PageType) -> bool:
    """Whether a region that coincides with a note, or a part of it, is more than another tool's guess."""
    if is_note(twin) or any(map(is_protected, twin.TextLine)) or (twin.production or "").startswith("handwritten"):
        return True
    is_splinter = twin.type_ in BODY_TYPES and area_of(twin, page).area < _OVERLAP.splinter * note.area
    return not twin.TextLine and not (is_splinter and _is_empty(twin))


def _adopt(note: TextRegionType, lines: list[TextLineType], page: PageType) -> None:
    hull = shapely.MultiPoint(np.vstack([outline_of(part) for part in (note, *lines)])).convex_hull
    note.TextLine = lines
    note.Coords.points = points_text(shapely.get_coordinates(hull)[:-1].astype(int))
    if any(map(text_in, lines)):
        rebuild_region(note, "", overwrite=True)


def _add_body(page: PageType, found: list[Placed], ids: Identifiers) -> None:
    """What lies in a table is left to the segmenter, which makes it the table's."""
    tables = [area_of(region, page) for region, _ in regions_in(page) if isinstance(region, TableRegionType)]
    frame = content_area(page)
    free = frame.difference(shapely.union_all(tables))
    for item in found:
        fitted, area = fit_outlines([item.outline], frame)[0], as_area(item.outline)
        if fitted is not None and area.intersection(free).area > _OVERLAP.least_inside * area.area:
            shape = coords(fitted, item.found.confidence)
            page.add_TextRegion(TextRegionType(id=ids.new("text"), type_=_TYPES[item.found.kind], Coords=shape))


def _add_marks(page: PageType, found: list[Placed], ids: Identifiers) -> list[GraphicRegionType]:
    """Those that the page does not have yet. They stay out of the reading order, since there is nothing to read."""
    known, added = shapely.union_all([area_of(mark, page) for mark in marks_in(page)]), []
    for mark in found:
        fitted = fit_outlines([mark.outline], scan_area(page))[0]
        if fitted is not None and as_area(fitted).intersection(known).area < _OVERLAP.same_mark * as_area(fitted).area:
            added.append(
                GraphicRegionType(id=ids.new("mark"), type_=MARK_TYPE, Coords=coords(fitted, mark.found.confidence))
            )
            page.add_GraphicRegion(added[-1])
    return added


def _is_twin(region: shapely.Geometry, note: shapely.Geometry) -> bool:
    """Whether an existing region is this note, or a part of it."""
    shared = region.intersection(note).area
    return shared > _OVERLAP.part * region.area or (
        shared > _OVERLAP.loose_region * region.area and shared > _OVERLAP.loose_note * note.area
    )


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
