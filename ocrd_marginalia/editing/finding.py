"""Finds a region or line again after the page may have been read anew."""

from typing import Any

from ocrd_models.ocrd_page import PageType, TextLineType, TextRegionType

from ocrd_htrcore.page.arranging import area_at, placed_lines, shape_of
from ocrd_htrcore.page.elements import lines_in
from ocrd_htrcore.page.grafting import boxes_in, overlap_of

_SAME_PLACE = 0.75  # overlap


def find(name: str, outline: str, is_line: bool, page: PageType) -> Any:
    """The one with that outline, or else with nearly that. None if there is none."""
    candidates = lines_in(page) if is_line else boxes_in(page)
    if same := [own for own in candidates if own.Coords.points == outline]:
        return min(same, key=lambda own: own.id != name)
    area = area_at(outline)
    best = max(candidates, key=lambda own: overlap_of(shape_of(own), area), default=None)
    return best if best and overlap_of(shape_of(best), area) > _SAME_PLACE else None


def home_of(line: TextLineType, page: PageType) -> TextRegionType:
    return next(region for region, own in placed_lines(page) if own is line)
