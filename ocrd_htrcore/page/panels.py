"""Panels: the parts of a scan that are pages of their own, as the halves of a spread are."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, takewhile

import shapely
from ocrd_models.ocrd_page import PageType

from ..arrays import Points
from ..geometry.outlines import as_area
from .elements import get_custom, scan_area, set_custom
from .orientation import without_slight_skew
from .xml import parse_points, points_text


@dataclass(frozen=True)
class Panel:
    """Where a page lies on the scan."""

    area: shapely.Geometry
    angle: float  # the clockwise turn that sets it upright


def panels_of(page: PageType) -> list[Panel]:
    """In reading order. A page that records none is one panel."""
    panels = []
    for entry in takewhile(bool, (get_custom(page, f"panel{number}") for number in count(1))):
        with suppress(KeyError, ValueError):
            if (points := parse_points(entry["points"])) is not None and as_area(points).area:
                panels.append(Panel(as_area(points), float(entry["orientation"])))
    return panels or [Panel(scan_area(page), page.orientation or 0)]


def record_panels(page: PageType, panels: Sequence[Panel]) -> None:
    """As `panel1 {points:…;orientation:…;}` and so on in the page's `@custom`, unless one fills the scan."""
    for number in takewhile(lambda number: get_custom(page, f"panel{number}"), count(1)):
        set_custom(page, f"panel{number}", {})
    if len(panels) > 1 or not panels[0].area.equals(scan_area(page)):
        for number, panel in enumerate(panels, 1):
            points = points_text(shapely.get_coordinates(panel.area)[:-1].round().astype(int))
            set_custom(
                page, f"panel{number}", {"points": points, "orientation": f"{without_slight_skew(panel.angle):g}"}
            )


def panel_number(outline: Points, panels: Sequence[Panel]) -> int:
    """Of the panel in which the middle of an outline lies, or else the nearest."""
    if len(panels) == 1 or not len(outline):
        return 0
    middle = shapely.Point((outline.min(0) + outline.max(0)) / 2)
    return int(shapely.distance([panel.area for panel in panels], middle).argmin())
