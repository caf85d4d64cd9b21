"""Reading and writing the geometry and attributes of PAGE elements."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from ocrd_models.ocrd_page import CoordsType, PageType, TextLineType, TextRegionType

from ..arrays import Points
from ..geometry.outlines import as_area, only_area
from .xml import parse_points, points_text

_REGION_LISTS = [name[4:] for name in dir(TextRegionType) if re.fullmatch(r"add_\w+Region", name)] + ["MapRegion"]


def outline_of(element: Any) -> Points:
    points = parse_points(element.Coords.points) if element.Coords else None
    return np.zeros((0, 2)) if points is None else points


def baseline_of(line: Any) -> Points | None:
    return parse_points(line.Baseline.points) if line.Baseline else None


def area_of(element: Any, page: PageType) -> shapely.Geometry:
    """The element's area, less what lies outside the scan."""
    return only_area(as_area(outline_of(element)).intersection(scan_area(page)))


def scan_area(page: PageType) -> shapely.Geometry:
    return shapely.box(0, 0, page.imageWidth, page.imageHeight)


def content_area(page: PageType) -> shapely.Geometry:
    return area_of(page.Border, page) if page.Border else scan_area(page)


def coords(points: Points, confidence: float | None = None) -> CoordsType:
    return CoordsType(points=points_text(points), conf=None if confidence is None else round(confidence, 4))


def children_of(parent: Any) -> list[Any]:
    """The regions directly in a page or region."""
    return [region for name in _REGION_LISTS for region in getattr(parent, name, [])]


def regions_in(parent: Any, angle: float = 0) -> Iterator[tuple[Any, float]]:
    """All regions at any depth, each with the orientation that it has or inherits."""
    angle = parent.orientation if getattr(parent, "orientation", None) is not None else angle
    for region in children_of(parent):
        own = getattr(region, "orientation", None)
        yield region, angle if own is None else own
        yield from regions_in(region, angle)


def text_regions_in(page: PageType) -> list[tuple[TextRegionType, float]]:
    return [(region, angle) for region, angle in regions_in(page) if isinstance(region, TextRegionType)]


def get_custom(element: Any, tag: str) -> dict[str, str]:
    """The values of one `tag {key:value;}` entry of `@custom`."""
    found = re.search(rf"\b{tag}\s*\{{(.*?)\}}", element.custom or "")
    pairs = (entry.partition(":") for entry in found[1].split(";")) if found else ()
    return {key.strip(): value.strip() for key, _, value in pairs if key.strip()}


def set_custom(element: Any, tag: str, values: dict[str, str]) -> None:
    """Set one entry of `@custom`, or with no values remove it, and keep the others."""
    others = re.sub(rf"\b{tag}\s*\{{.*?\}}", "", element.custom or "").strip()
    entries = "".join(f"{key}:{re.sub('[{};]', '_', value)};" for key, value in values.items())
    element.custom = (f"{others} {tag} {{{entries}}}".strip() if values else others) or None


def type_of(element: Any) -> str:
    """A PAGE type, or a label such as SegmOnto's. Editors keep it in `@custom`, and leave `@type` out or vague."""
    own, label = getattr(element, "type_", None) or "", get_custom(element, "structure").get("type", "")
    return label if label and own in ("", "paragraph", "other") else own


def names_a_note(label: str) -> bool:
    """The one rule for what is a note: PAGE's `marginalia`, SegmOnto's `MarginTextZone`, and their like."""
    return label.lower().startswith(("margin", "commentary"))


def is_note(region: TextRegionType) -> bool:
    return names_a_note(type_of(region))


def is_initial(region: TextRegionType) -> bool:
    return names_an_initial(type_of(region))


def names_an_initial(label: str) -> bool:
    """PAGE's `drop-capital`, or SegmOnto's `DropCapitalZone`."""
    return label.lower().replace("-", "").startswith("dropcapital")


def lines_in(page: PageType) -> list[TextLineType]:
    return [line for region, _ in text_regions_in(page) for line in region.TextLine]


def regions_and_lines(page: PageType) -> list[Any]:
    return [*(region for region, _ in regions_in(page)), *lines_in(page)]


class Identifiers:
    """Hands out ids that no element of the page has."""

    def __init__(self, page: PageType) -> None:
        self._taken = {region.id for region, _ in regions_in(page)}
        for region, _ in text_regions_in(page):
            for line in region.TextLine:
                self._taken.update(part.id for word in line.Word for part in (word, *word.Glyph))
                self._taken.add(line.id)
        self._taken.update(relation.id for relation in (page.Relations.Relation if page.Relations else []))
        if page.ReadingOrder:
            self._taken.update(page.get_ReadingOrderGroups())
        self._counts: dict[str, int] = {}

    def new(self, prefix: str) -> str:
        while True:
            self._counts[prefix] = self._counts.get(prefix, 0) + 1
            if (name := f"{prefix}{self._counts[prefix]}") not in self._taken:
                self._taken.add(name)
                return name

    def claim(self, wanted: str) -> str:
        """`wanted` if it is free, and else an id like it."""
        name = self.new(f"{wanted}_") if wanted in self._taken else wanted
        self._taken.add(name)
        return name
