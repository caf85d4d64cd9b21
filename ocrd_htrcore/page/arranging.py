"""Puts regions and lines into a page and takes them out, and keeps its reading order, relations and text in step."""

import copy
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import shapely
from ocrd_models.ocrd_page import CoordsType, PageType, TextLineType, TextRegionType

from ..geometry.outlines import as_area, fit_outlines
from .elements import Identifiers, baseline_of, coords, outline_of, regions_in, scan_area, text_regions_in
from .order import enter_reading_order, text_regions_in_order
from .textlevels import rebuild_region, region_text
from .xml import parse_points

Placed = tuple[TextRegionType, TextLineType]
_SLACK = 1.45  # px; rounding parts two outlines by up to a pixel's diagonal, and OCR-D's validator allows 1.5
_REFERENCES = "RegionRef", "RegionRefIndexed"
_GROUPS = "OrderedGroup", "UnorderedGroup", "OrderedGroupIndexed", "UnorderedGroupIndexed"


@lru_cache(4096)  # each edit is compared with each line of its page
def area_at(points: str) -> shapely.Geometry:
    outline = parse_points(points)
    return shapely.Polygon() if outline is None else as_area(outline)


def shape_of(element: Any) -> shapely.Geometry:
    return area_at(element.Coords.points if element.Coords else "")


def placed_lines(page: PageType) -> list[Placed]:
    return [(region, line) for region, _ in text_regions_in(page) for line in region.TextLine]


def detached(element: Any) -> Any:
    """A copy whose own attributes and outline can be changed. It shares its words or lines with the original."""
    twin = copy.copy(element)
    for name, value in vars(element).items():
        if isinstance(value, list) or name in ("Coords", "Baseline"):
            setattr(twin, name, copy.copy(value))
    return twin


def shell_of(region: Any) -> Any:
    """A copy without lines, inner regions and text."""
    shell = detached(region)
    for name, value in vars(region).items():
        if isinstance(value, list) and name.endswith(("Region", "TextLine", "TextEquiv")):
            setattr(shell, name, [])
    return shell


def add_region(region: Any, page: PageType, after: Any = None) -> None:
    """It follows the region `after` in the reading order, or else all others."""
    ids = Identifiers(page)
    region.id = ids.claim(region.id)
    siblings = getattr(page, _list_name(region))
    siblings.insert(next((k + 1 for k, own in enumerate(siblings) if own is after), len(siblings)), region)
    if isinstance(region, TextRegionType):
        enter_reading_order(page, {region.id: after.id} if after else {}, ids)


def remove_region(region: Any, page: PageType) -> None:
    """Regions inside it stay."""
    parent = _parent_of(region, page)
    setattr(parent, _list_name(region), [own for own in getattr(parent, _list_name(region)) if own is not region])
    for inner in [inner for inner, _ in regions_in(region) if _parent_of(inner, region) is region]:
        getattr(parent, _list_name(inner)).append(inner)
    if order := page.ReadingOrder:
        root = order.OrderedGroup or order.UnorderedGroup
        page.ReadingOrder = order if root and _unlist(region.id, root) else None
    if relations := page.Relations:
        relations.Relation = [
            own
            for own in relations.Relation
            if region.id not in (end.regionRef for end in (own.SourceRegionRef, own.TargetRegionRef) if end)
        ]
        page.Relations = relations if relations.Relation else None
    if layers := page.Layers:
        layers.Layer = [layer for layer in layers.Layer if _unlist(region.id, layer)]
        page.Layers = layers if layers.Layer else None


def reshape_region(region: Any, like: Any) -> None:
    """It takes the other's outline and type, and keeps its id, its place and what it holds."""
    region.Coords = CoordsType(points=like.Coords.points, conf=like.Coords.conf)
    for name in "type_", "production", "orientation", "custom":
        if hasattr(like, name):
            setattr(region, name, getattr(like, name))


def region_before(region: Any, page: PageType) -> TextRegionType | None:
    """In reading order."""
    ordered = text_regions_in_order(page)
    return next((earlier for earlier, own in zip(ordered, ordered[1:], strict=False) if own is region), None)


def remove_lines(placed: Iterable[Placed]) -> None:
    for region, line in list(placed):
        before = region_text(region)
        region.TextLine = [own for own in region.TextLine if own is not line]
        rebuild_region(region, before, overwrite=False)


def forget_text(region: TextRegionType, line: TextLineType) -> None:
    before = region_text(region)
    line.TextEquiv, line.Word = [], []
    rebuild_region(region, before, overwrite=False)


def add_line(
    line: TextLineType, region: TextRegionType, page: PageType, twins: Sequence[Placed] = (), row: int | None = None
) -> None:
    """It takes its twins' place, or else `row`, or stands below the lines above it. The region grows to hold it."""
    if rows := [k for _, twin in twins for k, own in enumerate(region.TextLine) if own is twin]:
        row = rows[0] - sum(k < rows[0] for k in rows)
    row = _row_of(line, region) if row is None else row
    remove_lines(twins)
    ids, before = Identifiers(page), region_text(region)
    for element in line, *line.Word, *(glyph for word in line.Word for glyph in word.Glyph):
        element.id = ids.claim(element.id)
    region.TextLine = [*region.TextLine[:row], line, *region.TextLine[row:]]
    rebuild_region(region, before, overwrite=False)
    if not shape_of(region).buffer(_SLACK).covers(shape_of(line)):
        grown = shapely.union(shape_of(region), shape_of(line))
        ring = shapely.get_coordinates((grown if isinstance(grown, shapely.Polygon) else grown.convex_hull).exterior)
        if (outline := fit_outlines([ring], scan_area(page))[0]) is not None:
            region.Coords = coords(outline, region.Coords.conf)


def _row_of(line: TextLineType, region: TextRegionType) -> int:
    baseline = baseline_of(line)
    run, fall = (1, 0) if baseline is None else baseline[-1] - baseline[0]
    down = np.array([-fall, run]) * (-1 if region.textLineOrder == "bottom-to-top" else 1)
    return sum(bool(outline_of(old).mean(0) @ down < outline_of(line).mean(0) @ down) for old in region.TextLine)


def _list_name(region: Any) -> str:
    return type(region).__name__.removesuffix("Type")


def _parent_of(region: Any, root: Any) -> Any:
    parents = root, *(own for own, _ in regions_in(root))
    return next(own for own in parents if any(child is region for child in getattr(own, _list_name(region), [])))


def _unlist(name: str, group: Any) -> bool:
    """Take the region out of a group, at any depth. False if that leaves it empty, which PAGE forbids."""
    if getattr(group, "regionRef", None) == name:
        group.regionRef = None
    for kind in filter(vars(group).__contains__, _REFERENCES):
        setattr(group, kind, [own for own in getattr(group, kind) if own.regionRef != name])
    for kind in filter(vars(group).__contains__, _GROUPS):
        setattr(group, kind, [own for own in getattr(group, kind) if _unlist(name, own)])
    return any(getattr(group, kind, None) for kind in (*_REFERENCES, *_GROUPS))
