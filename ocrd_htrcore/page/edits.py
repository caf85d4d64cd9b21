"""What people have said about a page's layout, and what they have taken back. `checked` has what they said of its text.

A region or line that a person drew, resized or retyped is marked as drawn. One that they deleted leaves a `Removal`.
Readings keep copies of all this, so an edit that was undone or superseded is listed as withdrawn and never comes back.
"""

import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from ocrd_models.ocrd_page import PageType, TextLineType, TextRegionType, UserAttributeType, UserDefinedType

from ..runtime.digests import digest_of
from .checked import Check, check_of, check_time, mark_checked
from .elements import get_custom, is_note, lines_in, regions_in, set_custom
from .textlevels import line_text

LINE, NOTE, TEXT, GRAPHIC = "line", "note", "text", "graphic"
_DRAWN = "drawn"  # the tag in `@custom`
_REMOVED, _WITHDRAWN = "removed ", "withdrawn edits"  # names of the page's UserAttributes
_TICK = 2e-6  # seconds

_clock, _latest = threading.Lock(), 0.0


@dataclass(frozen=True)
class Removal:
    """A place where a machine's find of that sort is wrong."""

    sort: str
    points: str
    time: str


def now() -> str:
    """Never the same twice, since an edit is known by its time."""
    global _latest
    with _clock:
        _latest = max(time.time(), _latest + _TICK)
        return check_time(_latest)


def sort_of(element: Any) -> str:
    if isinstance(element, TextRegionType):
        return NOTE if is_note(element) else TEXT
    return LINE if isinstance(element, TextLineType) else GRAPHIC


def drawn_at(element: Any) -> str:
    """Empty for a machine's region or line."""
    return get_custom(element, _DRAWN).get("time", "")


def mark_drawn(element: Any) -> None:
    set_custom(element, _DRAWN, {"time": now()})


def forget_drawn(element: Any) -> None:
    set_custom(element, _DRAWN, {})


def edited_at(line: TextLineType) -> str:
    """When a person last touched its outline or its text; empty if nobody did."""
    check = check_of(line)
    return max(drawn_at(line), check.time if check else "")


def removals_on(page: PageType) -> list[Removal]:
    return [
        Removal(own.name.removeprefix(_REMOVED), own.value or "", own.description or "")
        for own in _attributes(page)
        if (own.name or "").startswith(_REMOVED)
    ]


def set_removals(page: PageType, removals: Iterable[Removal]) -> None:
    new = [UserAttributeType(name=_REMOVED + own.sort, description=own.time, value=own.points) for own in removals]
    _set_attributes(page, _REMOVED, new)


def note_removal(page: PageType, element: Any) -> None:
    set_removals(page, [*removals_on(page), Removal(sort_of(element), element.Coords.points, now())])


def withdrawn_on(page: PageType) -> set[str]:
    return {name for own in _attributes(page) if own.name == _WITHDRAWN for name in (own.value or "").split()}


def set_withdrawn(page: PageType, names: set[str]) -> None:
    _set_attributes(
        page, _WITHDRAWN, [UserAttributeType(name=_WITHDRAWN, value=" ".join(sorted(names)))] if names else []
    )


def edit_name(time: str, text: str = "") -> str:
    """The checks of one corrections file share their time, so their text tells them apart."""
    return digest_of((time, text))[:10]


def check_name(line: TextLineType) -> str:
    return edit_name(check.time, line_text(line)) if (check := check_of(line)) else ""


def edits_on(page: PageType) -> list[str]:
    """The names of all checks, drawings and removals."""
    times = [*(drawn_at(region) for region, _ in regions_in(page)), *(removal.time for removal in removals_on(page))]
    return [*map(edit_name, filter(None, times)), *edits_of_lines(page)]


def edits_of_lines(page: PageType) -> list[str]:
    lines = lines_in(page)
    return [*map(edit_name, filter(None, map(drawn_at, lines))), *filter(None, map(check_name, lines))]


def withdraw_missing(page: PageType, before: list[str]) -> None:
    """Withdraw the edits in `before` that the page has no more. One that it has again, or still, gets a new time."""
    missing = list(before)
    for name in edits_on(page):
        if name in missing:
            missing.remove(name)
    set_withdrawn(page, withdrawn := withdrawn_on(page) | set(missing))
    for element in *(region for region, _ in regions_in(page)), *lines_in(page):
        if drawn_at(element) and edit_name(drawn_at(element)) in withdrawn:
            mark_drawn(element)
    for line in lines_in(page):
        if check_name(line) in withdrawn:
            mark_checked(line, Check(now()))
    set_removals(
        page, [replace(own, time=now()) if edit_name(own.time) in withdrawn else own for own in removals_on(page)]
    )


def _attributes(page: PageType) -> list[UserAttributeType]:
    return page.UserDefined.UserAttribute if page.UserDefined else []


def _set_attributes(page: PageType, prefix: str, new: list[UserAttributeType]) -> None:
    attributes = [own for own in _attributes(page) if not (own.name or "").startswith(prefix)] + new
    page.UserDefined = UserDefinedType(UserAttribute=attributes) if attributes else None
