"""What each edit does to a page."""

from typing import Any, get_args

import numpy as np
from ocrd_models.ocrd_page import GraphicRegionType, PageType, TextLineType, TextRegionType

from ocrd_htrcore.arrays import Points
from ocrd_htrcore.geometry.outlines import as_area, fit_outlines, upright_box
from ocrd_htrcore.page import checked
from ocrd_htrcore.page.arranging import (
    add_line,
    forget_text,
    placed_lines,
    remove_lines,
    remove_region,
    reshape_region,
    shape_of,
    shell_of,
)
from ocrd_htrcore.page.edits import drawn_at, mark_drawn, note_removal, now, sort_of
from ocrd_htrcore.page.elements import Identifiers, coords, is_note, outline_of, scan_area, set_custom, text_regions_in
from ocrd_htrcore.page.grafting import (
    add_found_lines,
    boxes_in,
    holds_same_ink,
    is_persons,
    lines_under,
    place_region,
    removed_by_people,
)
from ocrd_htrcore.page.textlevels import line_text, rebuild_region, region_text
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.text.normalization import clean

from ..book.corrections import is_forbidden_in_xml
from ..layout.anchors import anchors_of
from ..layout.marking import MARK_TYPE
from .finding import find, home_of
from .reading import PageReader
from .requests import Check, Conflict, Corners, Discard, Draw, Edit, LineKind, Resize, Retype

_PRODUCTIONS = {"handwritten": "handwritten-cursive", "printed": "printed"}
_LEAST_AREA = 16  # square pixels
_LEAST_SHARE = 0.1  # of a drawn line must lie in a region for it to belong there


def apply_edit(edit: Edit, page: PageType, reader: PageReader) -> Any:
    """Returns the region or line that it made or changed, if there is one."""
    if isinstance(edit, Check):
        return _check(edit, page)
    element = None if isinstance(edit, Draw) else _as_seen(edit, page)
    is_line = isinstance(element, TextLineType) if element else isinstance(edit, Draw) and _is_line_kind(edit.kind)
    if isinstance(edit, Retype) and _is_line_kind(edit.kind) != is_line:
        raise InputError(f"{edit.target.id}: cannot become a {edit.kind}")
    result = (_edit_line if is_line else _edit_region)(edit, element, page, reader)
    # What a person leaves standing within a removal is meant to stay.
    for own in removed_by_people(page):
        mark_drawn(own)
    return result


def _check(edit: Check, page: PageType) -> TextLineType:
    if is_forbidden_in_xml(text := clean(edit.text)):
        raise InputError("the text has a character that XML forbids")
    if (line := find(edit.target.id, edit.target.outline, True, page)) is None:
        raise Conflict("This line has been deleted or redrawn meanwhile.")
    if checked.is_checked(line) and line_text(line) not in (text, *map(clean, edit.target.seen)):
        raise Conflict("This line has been changed elsewhere.", line_text(line))
    if not checked.check_of(line) or line_text(line) != text:
        before = region_text(region := home_of(line, page))
        checked.set_checked_text(line, text, checked.Check(now()))
        rebuild_region(region, before, overwrite=False)
    return line


def _as_seen(edit: Resize | Retype | Discard, page: PageType) -> Any:
    target = edit.target
    element = find(target.id, target.outline, target.isLine, page)
    if element is None or element.Coords.points != target.outline:
        raise Conflict("This box has been changed elsewhere. The page now shows how it is.")
    lines = [element] if target.isLine else getattr(element, "TextLine", [])
    is_unseen = any(checked.is_checked(line) and line_text(line) not in target.seen for line in lines)
    if is_unseen and isinstance(edit, Discard):
        raise Conflict("Its text has been corrected elsewhere, so it stays. The page now shows how it is.")
    return element


def _edit_line(edit: Edit, line: Any, page: PageType, reader: PageReader) -> TextLineType | None:
    if isinstance(edit, Draw):
        line = TextLineType(id=Identifiers(page).new("line"), Coords=coords(_box(edit.corners, page)))
        _put_line(line, _home_for(line, page), page, reader)
        return line
    region = home_of(line, page)
    if isinstance(edit, Retype):
        set_custom(line, "structure", {} if edit.kind == "DefaultLine" else {"type": edit.kind})
        _renew(line)
    elif edit.action == "read":
        checked.forget_check(line)
        forget_text(region, line)
        reader.read([line], page)
    else:
        outline = _box(edit.corners, page) if isinstance(edit, Resize) else None
        note_removal(page, line)
        remove_lines([(region, line)])
        if outline is None:
            return None
        if checked.is_checked(line):
            checked.set_checked_text(line, line_text(line), checked.Check(now()))
        line.Coords = coords(outline)
        _put_line(line, region, page, reader)
    return line


def _renew(line: TextLineType) -> None:
    """A new time on its check withdraws the former line wherever a reading still has it."""
    mark_drawn(line)
    if checked.is_checked(line):
        checked.mark_checked(line, checked.Check(now()))


def _put_line(line: TextLineType, region: TextRegionType, page: PageType, reader: PageReader) -> None:
    twins = lines_under(line, page)
    if any(checked.is_checked(twin) for _, twin in twins):
        raise InputError("a checked line lies there already; resize or delete that one")
    line.Baseline = reader.baseline_in(line, region, page)
    for _, twin in twins:
        note_removal(page, twin)
    _renew(line)
    add_line(line, region, page, twins)
    _read_unchecked([line], page, reader)


def _home_for(line: TextLineType, page: PageType) -> TextRegionType:
    """The region that holds most of it, and of two such the smaller. Outside of all, it is a new note."""
    area = shape_of(line)

    def share(region: TextRegionType) -> float:
        return round(shape_of(region).intersection(area).area / area.area, 1)

    regions = [region for region, _ in text_regions_in(page) if share(region) >= _LEAST_SHARE]
    if regions:
        return max(regions, key=lambda region: (share(region), -shape_of(region).area))
    shell = _shell("handwritten", outline_of(line).astype(int), page)
    return place_region(shell, page, _predecessor(shell, page))[0]


def _edit_region(edit: Edit, region: Any, page: PageType, reader: PageReader) -> Any:
    if isinstance(edit, Draw):
        shell = _shell(edit.kind, _box(edit.corners, page), page)
        same = (own for own in boxes_in(page) if holds_same_ink(shape_of(shell), sort_of(shell), own))
        if any(map(drawn_at, same)):
            raise InputError("a drawn box lies there already; resize or delete that one")
        return _put_region(shell, None, page, reader)
    if isinstance(edit, Retype):
        return _retype_region(region, edit.kind, page, reader)
    if isinstance(edit, Resize):
        shell = shell_of(region)
        shell.Coords = coords(_box(edit.corners, page))
        mark_drawn(shell)
        note_removal(page, region)
        return _put_region(shell, region, page, reader)
    if edit.action == "read":
        _read_unchecked(getattr(region, "TextLine", []), page, reader)
        return region
    note_removal(page, region)
    remove_region(region, page)
    return None


def _retype_region(region: Any, kind: str, page: PageType, reader: PageReader) -> Any:
    shell = _shell(kind, outline_of(region).astype(int), page)
    if kind == "mark" and any(map(checked.is_checked, getattr(region, "TextLine", []))):
        raise InputError("it has checked lines, which a pen mark cannot hold; delete those first")
    note_removal(page, region)
    if type(shell) is not type(region):
        remove_region(region, page)
        return _put_region(shell, None, page, reader)
    if isinstance(region, TextRegionType):
        shell.orientation, shell.custom = region.orientation, region.custom
        set_custom(shell, "structure", {})
        mark_drawn(shell)
    reshape_region(region, shell)
    _read_unchecked(getattr(region, "TextLine", []), page, reader)  # print and handwriting have their own models
    return region


def _put_region(shell: Any, former: Any, page: PageType, reader: PageReader) -> Any:
    is_new = former is None
    region, cut = place_region(shell, page, _predecessor(shell, page) if is_new else None, former)
    if isinstance(region, TextRegionType):
        found = add_found_lines(reader.lines_in(region, page), region, page)
        deleted = set() if is_new else set(map(id, removed_by_people(page)))
        remove_lines((region, line) for line in found if id(line) in deleted and not is_persons(line))
        _read_unchecked([line for line in found if id(line) not in deleted] + cut, page, reader)
    return region


def _shell(kind: str, outline: Points, page: PageType) -> Any:
    name = Identifiers(page).new("mark" if kind == "mark" else "note" if kind in _PRODUCTIONS else "text")
    if kind == "mark":
        shell = GraphicRegionType(id=name, type_=MARK_TYPE, Coords=coords(outline))
    else:
        type_ = "marginalia" if kind in _PRODUCTIONS else kind
        shell = TextRegionType(id=name, type_=type_, production=_PRODUCTIONS.get(kind), Coords=coords(outline))
    mark_drawn(shell)
    return shell


def _predecessor(shell: Any, page: PageType) -> TextRegionType | None:
    """A note follows the block that it stands beside, and that block's notes above it."""
    if not isinstance(shell, TextRegionType) or not is_note(shell):
        return None
    regions = {region.id: region for region, _ in text_regions_in(page)}
    anchors = anchors_of([shell, *filter(is_note, regions.values())], page)

    def top(region: TextRegionType) -> float:
        return upright_box(outline_of(region), page.orientation or 0)[1]

    fellows = [regions[name] for name, anchor in anchors.items() if name in regions and anchor == anchors[shell.id]]
    above = [note for note in fellows if top(note) <= top(shell)]
    return max(above, key=top, default=regions.get(anchors.get(shell.id, "")))


def _read_unchecked(lines: list[TextLineType], page: PageType, reader: PageReader) -> None:
    wanted = {id(line) for line in lines if not checked.is_checked(line)}
    unread = [pair for pair in placed_lines(page) if id(pair[1]) in wanted]
    for region, line in unread:
        forget_text(region, line)
    reader.read([line for _, line in unread], page)


def _box(corners: Corners, page: PageType) -> Points:
    outline = fit_outlines([np.array(corners, float)], scan_area(page))[0]
    if outline is None or as_area(outline).area < _LEAST_AREA:
        raise InputError("the box is too small, or lies outside the scan")
    return outline


def _is_line_kind(kind: str) -> bool:
    return kind in get_args(LineKind)
