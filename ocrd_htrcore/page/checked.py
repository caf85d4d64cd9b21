"""Whose text a line has: the machine's or a person's. All commands go by this one rule."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timezone
from enum import Enum, auto
from pathlib import Path

from ocrd_models.ocrd_page import PageType, TextEquivType, TextLineType

from ..text.normalization import fingerprint
from .elements import get_custom, lines_in, set_custom
from .textlevels import line_text, preferred, text_in

_CHECK = "checked"  # the tag in a line's `@custom`


class Author(Enum):
    """Where a line's text comes from."""

    NOBODY = auto()  # it has none yet
    MACHINE = auto()
    UNKNOWN = auto()  # a transcription, or the output of an engine that leaves no trace
    PERSON = auto()  # corrected or confirmed; an empty text then says that the line is no writing


@dataclass(frozen=True)
class Check:
    """When a line was checked."""

    time: str  # in UTC; later ones sort later
    is_from_file: bool = False  # it came in a corrections file, and nobody has touched it since


def author_of(line: TextLineType) -> Author:
    if check_of(line):
        return Author.PERSON
    if text_in(line):
        author = _author(preferred(line))
    else:
        parts = (part for word in line.Word for part in ([word] if text_in(word) else word.Glyph))
        authors = {_author(preferred(part)) for part in parts if text_in(part)}
        author = next((one for one in (Author.PERSON, Author.MACHINE, Author.UNKNOWN) if one in authors), Author.NOBODY)
    # A checked line that has other text now was checked again, unless an engine wrote that.
    return Author.PERSON if get_custom(line, _CHECK) and author != Author.MACHINE else author


def _author(reading: TextEquivType) -> Author:
    if reading.index == 0:
        return Author.PERSON
    if (reading.comments or "").startswith("htrmix:"):
        return Author.MACHINE if reading.comments == fingerprint(reading.Unicode) else Author.PERSON
    return Author.MACHINE if reading.conf is not None and float(reading.conf) < 1 else Author.UNKNOWN


def is_checked(line: TextLineType) -> bool:
    return author_of(line) == Author.PERSON


def check_of(line: TextLineType) -> Check | None:
    """None if the line bears no date, or if its text has changed since."""
    noted = get_custom(line, _CHECK)
    if "time" not in noted or noted.get("text") != fingerprint(line_text(line)):
        return None
    return Check(noted["time"], noted.get("source") == "file")


def time_of(file: Path) -> str:
    """When a file was last changed, as a `Check` has it."""
    return check_time(file.stat().st_mtime)


def check_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, timezone.utc).strftime("%Y%m%dT%H%M%S.%fZ")


def mark_checked(line: TextLineType, check: Check) -> None:
    source = {"source": "file"} if check.is_from_file else {}
    set_custom(line, _CHECK, {"time": check.time, "text": fingerprint(line_text(line))} | source)


def forget_check(line: TextLineType) -> None:
    set_custom(line, _CHECK, {})


def set_checked_text(line: TextLineType, text: str, check: Check) -> None:
    line.TextEquiv, line.Word = [TextEquivType(index=0, Unicode=text)], []
    set_custom(line, "htrmix", {})
    mark_checked(line, check)


def date_checks(page: PageType, time: str, is_edited: Callable[[TextLineType], bool] = is_checked) -> None:
    """Other editors leave no date on a line, so it gets that of its file."""
    for line in lines_in(page):
        if not check_of(line) and is_edited(line):
            mark_checked(line, Check(time))


def mark_unchecked(page: PageType) -> None:
    """Give each text of unknown origin its fingerprint, so that it counts as ground truth only once it is changed."""
    for line in lines_in(page):
        if author_of(line) == Author.UNKNOWN:
            if not text_in(line):
                line.TextEquiv = [TextEquivType(Unicode=line_text(line))]
            if reading := preferred(line):
                reading.comments = fingerprint(text_in(line))


def is_own_reading(line: TextLineType) -> bool:
    """Whether our recogniser wrote the text, and nobody has changed it."""
    reading = preferred(line)
    is_ours = reading is not None and reading.conf is not None and reading.comments == fingerprint(text_in(line))
    return is_ours and not is_checked(line)
