"""Carries people's edits over to another reading of the same page, whose regions and lines may lie otherwise."""

from dataclasses import replace
from typing import Any, cast

import shapely
from ocrd_models.ocrd_page import BaselineType, GraphicRegionType, PageType, TextEquivType, TextLineType, TextRegionType

from ..arrays import Points
from ..geometry.outlines import fit_baseline, fit_outlines
from .arranging import (
    Placed,
    add_line,
    add_region,
    area_at,
    forget_text,
    placed_lines,
    region_before,
    remove_lines,
    remove_region,
    reshape_region,
    shape_of,
    shell_of,
)
from .checked import check_of, forget_check, is_checked
from .edits import (
    GRAPHIC,
    LINE,
    NOTE,
    TEXT,
    check_name,
    drawn_at,
    edit_name,
    edited_at,
    edits_of_lines,
    forget_drawn,
    removals_on,
    set_removals,
    set_withdrawn,
    sort_of,
    withdrawn_on,
)
from .elements import baseline_of, coords, is_note, outline_of, regions_in, text_regions_in
from .textlevels import line_text, text_in
from .xml import parse_points, points_text

_SAME_INK = 0.5  # the share of a line or region that an edit must cover to replace it
_LEAST_CUT = 0.02  # of a baseline; a box that takes less of it leaves the line as it is


def graft_checked(source: PageType, target: PageType) -> list[TextLineType]:
    """Move the checked and drawn parts of `source` into `target`, and remove there what people have removed.

    Of two edits of a line the later wins. Returns the lines whose text is not the target's own reading of them.
    """
    _rescale(source, target.imageWidth / source.imageWidth)
    withdrawn = withdrawn_on(source) | withdrawn_on(target)
    removals = {own.time: own for own in (*removals_on(source), *removals_on(target))}
    set_withdrawn(target, withdrawn)
    set_removals(target, [own for own in removals.values() if edit_name(own.time) not in withdrawn])
    _drop_withdrawn(source, withdrawn)
    outdated, orphans = _drop_withdrawn(target, withdrawn)
    known = {drawn_at(region) for region in boxes_in(target)}
    for region in boxes_in(source):
        if drawn_at(region) and drawn_at(region) not in known:
            before = region_before(region, source)
            own, cut = place_region(shell_of(region), target, before and _most_like(before, target))
            found = [line for line in getattr(region, "TextLine", []) if not edited_at(line)]
            outdated += cut + add_found_lines(found, own, target)
    orphans += apply_removals(target)
    rivals = {*edits_of_lines(source), *edits_of_lines(target)}
    outdated += _graft_lines([pair for pair in placed_lines(source) if edited_at(pair[1])], source, target)
    _graft_lines(orphans, source, target)
    # An edit that has lost to a later one must not come back when that is withdrawn.
    set_withdrawn(target, withdrawn | rivals.difference(edits_of_lines(target)))
    present = {id(line) for _, line in placed_lines(target)}
    return [line for line in outdated if id(line) in present and not is_checked(line)]


def boxes_in(page: PageType) -> list[Any]:
    """The regions that people can edit."""
    return [region for region, _ in regions_in(page) if isinstance(region, TextRegionType | GraphicRegionType)]


def is_persons(line: TextLineType) -> bool:
    return bool(edited_at(line)) or is_checked(line)


def holds_same_ink(area: shapely.Geometry, sort: str, element: Any) -> bool:
    """Whether it is the thing of that sort in `area`, or a part of it. A note inside a text block is no part of it."""
    own, own_sort = shape_of(element), sort_of(element)
    if own_sort != sort and {own_sort, sort} & {LINE, GRAPHIC}:
        return False
    return _is_alike(area, own) if (own_sort, sort) == (NOTE, TEXT) else _covers(area, own)


def removed_by_people(page: PageType) -> list[Any]:
    """The machine's regions and lines that lie where people have removed their like."""
    removals = [(area_at(own.points), own.sort) for own in removals_on(page)]
    found = [region for region in boxes_in(page) if not drawn_at(region)] if removals else []
    found += [line for _, line in placed_lines(page) if removals and not is_persons(line)]
    return [own for own in found if any(holds_same_ink(*removal, own) for removal in removals)]


def apply_removals(page: PageType) -> list[Placed]:
    """Returns people's lines that have lost their region."""
    removed = {id(own) for own in removed_by_people(page)}
    remove_lines(pair for pair in placed_lines(page) if id(pair[1]) in removed)
    return [pair for region in boxes_in(page) if id(region) in removed for pair in _take_out(region, page)]


def place_region(shell: Any, page: PageType, after: Any, former: Any = None) -> tuple[Any, list[TextLineType]]:
    """Put in a drawn region without lines, in place of `former` and the machine's regions that hold the same ink.

    People's lines within it move into it. Returns it, and the lines of other regions that it has cut short.
    """
    area = shape_of(shell)
    twins = [own for own in boxes_in(page) if not drawn_at(own) and holds_same_ink(area, sort_of(shell), own)]
    twins = list({id(own): own for own in ([former] if former else []) + twins}.values())
    heir = next((own for own in twins if type(own) is type(shell)), None)
    orphans = [pair for own in twins if own is not heir for pair in _take_out(own, page)]
    if heir:
        orphans += _empty(heir)
        reshape_region(heir, shell)
    else:
        add_region(heir := shell, page, after)
    cut = []
    if isinstance(heir, TextRegionType):
        # A note takes its ink from the block that it overlaps, but a block leaves a note alone.
        larger = [pair for pair in placed_lines(page) if shape_of(pair[0]).area > area.area]
        inside = [pair for pair in larger if _covers(area, shape_of(pair[1]))]
        remove_lines(inside)
        orphans += [pair for pair in inside if is_persons(pair[1])]
        cut = [line for _, line in larger if not is_persons(line) and _cut_short(line, area)]
    for home, line in orphans:
        is_inside = isinstance(heir, TextRegionType) and _covers(area, shape_of(line))
        add_line(line, heir if is_inside else _region_for(line, home, page), page)
    return heir, cut


def add_found_lines(lines: list[TextLineType], region: TextRegionType, page: PageType) -> list[TextLineType]:
    """Add a machine's lines to a drawn region, but none where a person's is. Returns those that were added."""
    taken = [shape_of(line) for _, line in placed_lines(page) if is_persons(line)]
    added = [line for line in lines if not any(_covers(area, shape_of(line)) for area in taken)]
    others = [pair for line in added for pair in lines_under(line, page) if not is_persons(pair[1])]
    remove_lines(others)
    for line in added:
        add_line(line, region, page)
    return added


def lines_under(line: TextLineType, page: PageType) -> list[Placed]:
    """The lines that hold the same ink, the best match first. A person's is never given up for a mere neighbour."""
    area = shape_of(line)
    near = [pair for pair in placed_lines(page) if _covers(area, shape_of(pair[1]))]
    found = [pair for pair in near if not is_persons(pair[1]) or _is_alike(area, shape_of(pair[1]))]
    return sorted(found, key=lambda pair: -area.intersection(shape_of(pair[1])).area)


def _graft_lines(edited: list[Placed], source: PageType, target: PageType) -> list[TextLineType]:
    """Returns the lines that went in."""
    present = {_mark_of(line): line for _, line in placed_lines(target)} if edited else {}
    settled = {id(present[_mark_of(line)]) for _, line in edited if _mark_of(line) in present}
    drawn, grafted = {drawn_at(region): region for region, _ in text_regions_in(target) if drawn_at(region)}, []
    for home, line in (pair for pair in edited if _mark_of(pair[1]) not in present):
        twins = [pair for pair in lines_under(line, target) if id(pair[1]) not in settled]
        twins = [pair for pair in twins if not _is_neighbour(pair[1], line, source)]
        if all(_may_replace(line, old) for _, old in twins):
            region = drawn.get(drawn_at(home)) or (twins[0][0] if twins else _region_for(line, home, target))
            add_line(line, region, target, twins)
            settled.add(id(line))
            grafted.append(line)
    return grafted


def _is_neighbour(old: TextLineType, line: TextLineType, source: PageType) -> bool:
    """Whether it stood beside the line all along, as a gloss does that lies within a main line's outline."""
    others = (shape_of(own) for _, own in placed_lines(source) if own is not line)
    return not _is_alike(shape_of(old), shape_of(line)) and any(_is_alike(shape_of(old), own) for own in others)


def _mark_of(line: TextLineType) -> tuple[str, ...]:
    return line.Coords.points, drawn_at(line), check_name(line)


def _may_replace(line: TextLineType, old: TextLineType) -> bool:
    check, former = check_of(line), check_of(old)
    if check and former:
        return former.time <= check.time
    return bool(check) or (not is_checked(old) and drawn_at(old) <= drawn_at(line))


def _drop_withdrawn(page: PageType, withdrawn: set[str]) -> tuple[list[TextLineType], list[Placed]]:
    """Returns the lines that have lost their text, and people's lines that have lost their region."""
    emptied, orphans = [], []
    for region, line in placed_lines(page) if withdrawn else []:
        if check_name(line) in withdrawn:
            forget_check(line)
            forget_text(region, line)
            emptied.append(line)
        if drawn_at(line) and edit_name(drawn_at(line)) in withdrawn:
            forget_drawn(line)
            remove_lines([] if is_checked(line) else [(region, line)])
    for region in boxes_in(page):
        if drawn_at(region) and edit_name(drawn_at(region)) in withdrawn:
            orphans += _take_out(region, page)
    return emptied, orphans


def _take_out(region: Any, page: PageType) -> list[Placed]:
    remove_region(region, page)
    return _empty(region)


def _empty(region: Any) -> list[Placed]:
    """Returns people's lines, each with a region like this one that holds nothing else."""
    if not isinstance(region, TextRegionType):
        return []
    kept, home = list(filter(is_persons, region.TextLine)), shell_of(region)
    region.TextLine, region.TextEquiv = [], []
    return [(_around(line, home), line) for line in kept]


def _around(line: TextLineType, like: TextRegionType) -> TextRegionType:
    home = shell_of(like)
    home.Coords = coords(outline_of(line).astype(int))
    forget_drawn(home)
    return home


def _region_for(line: TextLineType, home: TextRegionType, page: PageType) -> TextRegionType:
    """The region of the same sort that holds most of the line or is like its former, or else a new one like that."""
    area = shape_of(line)
    alike = [region for region, _ in text_regions_in(page) if is_note(region) == is_note(home)]
    best = max(alike, key=lambda region: shape_of(region).intersection(area).area, default=None)
    if best and _covers(shape_of(best), area):
        return best
    if same := next((region for region in alike if _is_alike(shape_of(region), shape_of(home))), None):
        return same
    region = TextRegionType(
        id=home.id,
        type_="marginalia" if is_note(home) else home.type_,
        production=home.production,
        orientation=home.orientation,
        Coords=coords(outline_of(home).astype(int)),
    )
    add_region(region, page)
    return region


def _most_like(region: TextRegionType, page: PageType) -> TextRegionType | None:
    near = [own for own, _ in text_regions_in(page) if shape_of(own).intersects(shape_of(region))]
    return max(near, key=lambda own: overlap_of(shape_of(own), shape_of(region)), default=None)


def _cut_short(line: TextLineType, box: shapely.Geometry) -> bool:
    """Take off the end of a line that runs on into the box, as one does that was glued to a gloss."""
    if (baseline := baseline_of(line)) is None or len(baseline) < 2:
        return False
    course = shapely.LineString(baseline)
    rest = shapely.line_merge(course.difference(box))
    if not isinstance(rest, shapely.LineString) or rest.length > (1 - _LEAST_CUT) * course.length:
        return False
    beside_rest = rest.buffer(shape_of(line).length, cap_style="flat")
    outline = fit_outlines([outline_of(line)], beside_rest)[0]
    if outline is None or (shorter := fit_baseline(baseline, outline)) is None:
        return False
    line.Coords, line.Baseline, line.Word = coords(outline), BaselineType(points=points_text(shorter)), []
    return True


def overlap_of(one: shapely.Geometry, other: shapely.Geometry) -> float:
    shared = one.intersection(other).area if one.intersects(other) else 0
    return shared / (one.area + other.area - shared) if shared else 0.0


def _is_alike(one: shapely.Geometry, other: shapely.Geometry) -> bool:
    return overlap_of(one, other) > _SAME_INK


def _covers(area: shapely.Geometry, part: shapely.Geometry) -> bool:
    return bool(area.intersects(part) and area.intersection(part).area > _SAME_INK * part.area)


def _rescale(page: PageType, scale: float) -> None:
    def scaled(points: str) -> str:
        return points_text((cast(Points, parse_points(points)) * scale).round().astype(int))

    if scale == 1:
        return
    lines = [line for _, line in placed_lines(page)]
    for line in lines:
        if is_checked(line) and not text_in(line):
            line.TextEquiv = [TextEquivType(index=0, Unicode=line_text(line))]
        line.Word = []
    for shape in filter(None, [*(own.Coords for own in boxes_in(page) + lines), *(line.Baseline for line in lines)]):
        shape.points = scaled(shape.points)
    removals = [replace(own, points=scaled(own.points)) for own in removals_on(page) if own.points]
    set_removals(page, removals)
