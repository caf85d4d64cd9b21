"""What an edit changed on a page, and how to take just that back, whatever else has been edited since."""

import copy
from dataclasses import dataclass
from typing import Any

from ocrd_models.ocrd_page import PageType, TextLineType, TextRegionType

from ocrd_htrcore.page.arranging import (
    add_line,
    add_region,
    detached,
    placed_lines,
    remove_lines,
    remove_region,
    reshape_region,
    shell_of,
)
from ocrd_htrcore.page.checked import is_checked
from ocrd_htrcore.page.edits import Removal, drawn_at, removals_on, set_removals
from ocrd_htrcore.page.elements import type_of
from ocrd_htrcore.page.grafting import boxes_in, is_persons, lines_under
from ocrd_htrcore.page.order import text_regions_in_order
from ocrd_htrcore.page.textlevels import line_text

from .finding import find, home_of
from .requests import Conflict


@dataclass(frozen=True)
class _Region:
    shell: Any
    after: str  # the id of the region before it in reading order


@dataclass(frozen=True)
class _Line:
    line: TextLineType
    home: Any  # the shell of its region
    row: int


@dataclass(frozen=True)
class Parts:
    """Regions, lines and removals of a page, each under what tells it from its other versions."""

    regions: dict[object, _Region]
    lines: dict[object, _Line]
    removals: frozenset[Removal]

    @classmethod
    def of(cls, page: PageType) -> "Parts":
        order = [own.id for own in text_regions_in_order(page)]
        before, regions, lines = dict(zip(order[1:], order, strict=False)), dict[object, _Region](), {}
        for region in boxes_in(page):
            shell = shell_of(region)
            looks = region.Coords.points, type_of(region), getattr(region, "production", None), drawn_at(region)
            regions[region.id, looks] = _Region(shell, before.get(region.id, ""))
            for row, line in enumerate(getattr(region, "TextLine", [])):
                key: object = region.id, line.id, line.Coords.points, line.custom, line_text(line)
                lines[key] = _Line(detached(line), shell, row)
        return cls(regions, lines, frozenset(removals_on(page)))

    def without(self, other: "Parts") -> "Parts":
        regions = {key: own for key, own in self.regions.items() if key not in other.regions}
        lines = {key: own for key, own in self.lines.items() if key not in other.lines}
        return Parts(regions, lines, self.removals - other.removals)


@dataclass(frozen=True)
class Change:
    """What went from a page, and what came."""

    page_id: str
    gone: Parts
    new: Parts

    @classmethod
    def between(cls, page_id: str, before: Parts, after: Parts) -> "Change":
        return cls(page_id, before.without(after), after.without(before))

    def __bool__(self) -> bool:
        return any(parts.regions or parts.lines or parts.removals for parts in (self.gone, self.new))


def undo(change: Change, page: PageType) -> Any:
    """Returns a region or line that it brought back, if there is one."""
    lines = [_unchanged(own.line, page) for own in change.new.lines.values()]
    regions = {own.shell.id: _still_there(own.shell, False, page) for own in change.new.regions.values()}
    remove_lines((home_of(line, page), line) for line in lines)
    former = {own.shell.id: own for own in change.gone.regions.values()}
    for name, region in list(regions.items()):
        if name not in former or type(former[name].shell) is not type(region):
            if any(map(is_persons, getattr(region, "TextLine", []))):
                raise _changed_since()
            remove_region(regions.pop(name), page)
    for name, own in former.items():
        if name in regions:
            reshape_region(regions[name], own.shell)
        else:
            regions[name] = shell_of(own.shell)
            add_region(regions[name], page, next((other for other in boxes_in(page) if other.id == own.after), None))
    present = {id(line) for _, line in placed_lines(page)}
    restored = [_restore(own, regions.get(own.home.id), present, page) for own in change.gone.lines.values()]
    added = {(own.sort, own.points) for own in change.new.removals}
    latest = {(own.sort, own.points): own for own in removals_on(page) if (own.sort, own.points) in added}
    set_removals(page, [*(own for own in removals_on(page) if own not in latest.values()), *change.gone.removals])
    return restored[0] if len(restored) == 1 else next((regions[name] for name in former), None)


def _restore(former: _Line, home: TextRegionType | None, present: set[int], page: PageType) -> TextLineType:
    line = detached(former.line)
    line.Word = [copy.copy(word) for word in line.Word]
    # Only a later reading can have put a line in its place; its former neighbours may overlap it as they did.
    twins = [
        pair for pair in lines_under(line, page) if id(pair[1]) in present and _is_in_place_of(pair[1], line, page)
    ]
    if any(is_checked(twin) for _, twin in twins):
        raise _changed_since()
    home = home or find(former.home.id, former.home.Coords.points, False, page)
    home = home or next((own for own in boxes_in(page) if own.id == former.home.id), None)
    if not isinstance(home, TextRegionType):
        raise _changed_since()
    add_line(line, home, page, twins, former.row)
    return line


def _is_in_place_of(other: TextLineType, line: TextLineType, page: PageType) -> bool:
    return find(line.id, line.Coords.points, True, page) is other


def _unchanged(line: TextLineType, page: PageType) -> TextLineType:
    """The machine may have read it again meanwhile, but no person may have changed it."""
    now = _still_there(line, True, page)
    if is_checked(now) != is_checked(line) or (is_checked(now) and line_text(now) != line_text(line)):
        raise _changed_since()
    return now


def _still_there(element: Any, is_line: bool, page: PageType) -> Any:
    if (found := find(element.id, element.Coords.points, is_line, page)) is None:
        raise _changed_since()
    return found


def _changed_since() -> Conflict:
    return Conflict("That cannot be undone, because this part of the page has been changed since.")
