"""Carries checked lines over to another reading of the same page, whose lines may lie a little otherwise."""

from typing import cast

import numpy as np
import shapely
from ocrd_models.ocrd_page import PageType, TextEquivType, TextLineType, TextRegionType

from ..arrays import Points
from ..geometry.outlines import as_area, fit_outlines
from .checked import Check, check_of, is_checked
from .elements import Identifiers, area_of, baseline_of, coords, is_note, outline_of, scan_area, text_regions_in
from .order import enter_reading_order
from .textlevels import line_text, rebuild_region, region_text, text_in
from .xml import parse_points, points_text

_SAME_INK = 0.5  # the share of a line that a checked one must cover to replace it


def graft_checked(source: PageType, target: PageType) -> int:
    """Move the lines that have a `Check` from `source` into `target`, and count them. Of two checks the later wins."""
    scale, count = target.imageWidth / source.imageWidth, 0
    grafts = [(region, line) for region, _ in text_regions_in(source) for line in region.TextLine if check_of(line)]
    for _, line in grafts:
        _rescale(line, scale)
    grafted: set[int] = set()
    for home, line in grafts:
        twins = [(region, old) for region, old in _lines_under(line, target) if id(old) not in grafted]
        checks = [check for _, old in twins if (check := check_of(old))]
        if all(check.time <= cast(Check, check_of(line)).time for check in checks):
            region = twins[0][0] if twins else _region_for(line, home, scale, target)
            _replace(twins, line, region, target)
            grafted.add(id(line))
            count += 1
    return count


def _lines_under(line: TextLineType, page: PageType) -> list[tuple[TextRegionType, TextLineType]]:
    """The lines that hold the same ink, the best match first. A checked one is never given up for a mere neighbour."""
    area, found = as_area(outline_of(line)), []
    for region, _ in text_regions_in(page):
        for old in region.TextLine:
            other = as_area(outline_of(old))
            shared = area.intersection(other).area
            if shared > _SAME_INK * (area.union(other).area if is_checked(old) else other.area):
                found.append((shared, region, old))
    return [(region, old) for _, region, old in sorted(found, key=lambda match: -match[0])]


def _region_for(line: TextLineType, home: TextRegionType, scale: float, page: PageType) -> TextRegionType:
    """The region of the same kind that holds most of the line, or else a new one like its former."""
    area = as_area(outline_of(line))
    alike = [region for region, _ in text_regions_in(page) if is_note(region) == is_note(home)]
    best = max(alike, key=lambda region: area_of(region, page).intersection(area).area, default=None)
    if best and area_of(best, page).intersection(area).area > _SAME_INK * area.area:
        return best
    ids = Identifiers(page)
    region = TextRegionType(
        id=ids.claim(home.id),
        type_="marginalia" if is_note(home) else home.type_,
        production=home.production,
        orientation=home.orientation,
    )
    region.Coords = coords((outline_of(home) * scale).round().astype(int))
    page.add_TextRegion(region)
    enter_reading_order(page, {}, ids)
    return region


def _replace(
    twins: list[tuple[TextRegionType, TextLineType]], line: TextLineType, region: TextRegionType, page: PageType
) -> None:
    changed = {id(own): (own, region_text(own)) for own in (region, *(own for own, _ in twins))}
    place = _place_of(line, twins[0][1] if twins else None, region)
    kept = [
        [old for old in part if all(old is not twin for _, twin in twins)]
        for part in (region.TextLine[:place], region.TextLine[place:])
    ]
    for own, _ in changed.values():
        own.TextLine = [old for old in own.TextLine if all(old is not twin for _, twin in twins)]
    ids = Identifiers(page)
    for element in line, *line.Word, *(glyph for word in line.Word for glyph in word.Glyph):
        element.id = ids.claim(element.id)
    region.TextLine = [*kept[0], line, *kept[1]]
    area, own_area = as_area(outline_of(region)), as_area(outline_of(line))
    if not area.buffer(1).covers(own_area):
        grown = shapely.union(area, own_area)
        ring = shapely.get_coordinates((grown if isinstance(grown, shapely.Polygon) else grown.convex_hull).exterior)
        if (outline := fit_outlines([ring], scan_area(page))[0]) is not None:
            region.Coords.points = points_text(outline)
    for own, before in changed.values():
        rebuild_region(own, before, overwrite=False)


def _place_of(line: TextLineType, twin: TextLineType | None, region: TextRegionType) -> int:
    """That of its twin; or else below the lines that stand above it."""
    if twin:
        return next(k for k, old in enumerate(region.TextLine) if old is twin)
    baseline = baseline_of(line)
    run, fall = (1, 0) if baseline is None else baseline[-1] - baseline[0]
    down = np.array([-fall, run]) * (-1 if region.textLineOrder == "bottom-to-top" else 1)
    return sum(bool(outline_of(old).mean(0) @ down < outline_of(line).mean(0) @ down) for old in region.TextLine)


def _rescale(line: TextLineType, scale: float) -> None:
    if scale != 1:
        line.TextEquiv, line.Word = (
            line.TextEquiv if text_in(line) else [TextEquivType(index=0, Unicode=line_text(line))],
            [],
        )
        for shape in filter(None, (line.Coords, line.Baseline)):
            shape.points = points_text((cast(Points, parse_points(shape.points)) * scale).round().astype(int))
