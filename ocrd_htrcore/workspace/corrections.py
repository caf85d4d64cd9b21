"""A page has one current text: its latest reading, with all that people have checked, drawn and removed.

Corrections are kept in a corrected copy of the page, in a group of their own. A new reading never writes there.
"""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ocrd_models.ocrd_page import PageType, PcGtsType, TextLineType

from ..page.checked import Author, author_of, date_checks, forget_check, is_checked, mark_unchecked, time_of
from ..page.documents import CREATOR, read_document, read_head
from ..page.elements import lines_in
from ..page.grafting import graft_checked
from ..page.metadata import RECOGNITION, labels_of, steps_in
from ..page.textlevels import line_text
from ..page.xml import Element
from ..runtime.digests import digest_of
from .mets import Listed, page_path
from .stamps import Stamp
from .tools import ocrd_tools

CORRECTIONS_GROUP, RESULT_GROUP = "OCR-D-GT", "OCR-D-OCR"
CORRECTING = "marginalia correct"  # the step that a corrected copy records
_CORRECTED_LINE = re.compile(rb'TextEquiv[^>]* index="0"')


@dataclass(frozen=True)
class PageVersions:
    """The files that make up one page of a book."""

    reading: Path
    copies: tuple[Path, ...]
    listed: tuple[Listed, ...]  # all of the page's files in the METS

    @property
    def files(self) -> list[Path]:
        return [self.reading, *self.copies]

    @classmethod
    def of(cls, reading: Path, copies: Sequence[Path], listed: Sequence[Listed]) -> "PageVersions":
        return cls(reading, tuple(copies) if _takes_corrections(reading, copies) else (), tuple(listed))

    @property
    def base(self) -> Path:
        """A copy of this very reading may have had its layout mended too, so it goes first."""
        history = _history(self.reading)
        return next((copy for copy in self.copies if _history(copy) == history), self.reading)

    def current(self, log: logging.Logger | None = None) -> PcGtsType:
        document, *others = (
            read_copy(file, log) if file in self.copies else read_dated(file, log)
            for file in dict.fromkeys([self.base, *self.files])
        )
        for other in others:
            graft_checked(other.get_Page(), document.get_Page())
        return document


def pages_of_book(files: Mapping[str, Sequence[Listed]], folder: Path, group: str) -> dict[str, PageVersions]:
    """The pages of a PAGE group with their corrections. A group of corrections stands for the whole book."""
    copies = {page: corrected_copies(listed, page, folder) for page, listed in files.items()}
    own = {page: file.path for page, listed in files.items() for file in listed if file.group == group and file.is_page}
    holds_corrections = bool(own) and all(file in copies[page] for page, file in own.items())
    readings = own
    if holds_corrections or (not own and group == CORRECTIONS_GROUP and any(copies.values())):
        read_into = _group_corrected(next(copy for found in copies.values() for copy in found), files, copies)
        readings = own | {
            page: f.path for page, listed in files.items() for f in listed if f.group == read_into and f.is_page
        }
    return {
        page: PageVersions.of(readings[page], copies[page], listed)
        for page, listed in files.items()
        if page in readings
    }


def _takes_corrections(reading: Path, copies: Sequence[Path]) -> bool:
    """Ground truth that was made apart from any reading is a book of its own."""
    return bool(copies) and (is_read(read_head(reading)) or _history(reading) in map(_history, copies))


def corrected_copies(listed: Iterable[Listed], page_id: str, folder: Path) -> list[Path]:
    """One in the usual place counts even if another tool has dropped it from the METS."""
    usual = folder / page_path(CORRECTIONS_GROUP, page_id)
    files = {usual: CORRECTIONS_GROUP} | {file.path: file.group for file in listed if file.is_page}
    return [file for file, group in files.items() if group != RESULT_GROUP and _is_corrected_copy(file, group)]


def _is_corrected_copy(file: Path, group: str) -> bool:
    """Those of format 1 record no step. They are readings with a corrected line, or in the usual group."""
    if (head := read_head(file)) is None:
        return False
    if [step.get("value") for step in steps_in(head)][-1:] == [CORRECTING]:
        return True
    if group == CORRECTIONS_GROUP:
        return is_read(head) or head.findtext("{*}Metadata/{*}Creator") == CREATOR
    return is_read(head) and bool(_CORRECTED_LINE.search(file.read_bytes())) and Stamp.of(head) == Stamp()


def is_read(head: Element | None) -> bool:
    return head is not None and any(step.get("name") == RECOGNITION for step in steps_in(head))


def _history(file: Path) -> list[object]:
    """The same for a reading and for its corrected copy."""
    if (head := read_head(file)) is None:
        return [file]
    steps = [
        (step.get("value"), labels_of(step, "parameters")) for step in steps_in(head) if step.get("value") != CORRECTING
    ]
    return [Stamp.of(head), *steps]


def _group_corrected(copy: Path, files: Mapping[str, Sequence[Listed]], copies: Mapping[str, list[Path]]) -> str:
    """The group that a copy names as its origin, or else the one with the latest readings."""
    head = read_head(copy)
    named = [labels_of(step, "parameters").get("group") for step in ([] if head is None else steps_in(head))]
    page = next(page for page, found in copies.items() if copy in found)
    others = [file for file in files[page] if file.is_page and file.path not in copies[page]]
    read = [file.group for file in reversed(others) if is_read(read_head(file.path))]
    return next((name for name in (*named, RESULT_GROUP, *read) if name in {file.group for file in others}), None) or ""


def read_dated(file: Path, log: logging.Logger | None = None) -> PcGtsType:
    """With a `Check` on each checked line."""
    document = read_document(file, log)
    date_checks(document.get_Page(), time_of(file))
    return document


def read_copy(file: Path, log: logging.Logger | None = None) -> PcGtsType:
    """A corrected copy. All text in it that no machine has signed is a person's, and so is a line that was emptied."""
    document = read_document(file, log)
    steps = [(item.name, item.value) for item in document.get_Metadata().MetadataItem]
    is_foreign = any(name == RECOGNITION and tool not in ocrd_tools() for name, tool in steps)
    if (
        is_foreign
        and all(tool != CORRECTING for _, tool in steps)
        and any(map(is_checked, lines_in(document.get_Page())))
    ):
        mark_unchecked(document.get_Page())  # format 1 left the other engine's lines as they were

    def is_edited(line: TextLineType) -> bool:
        is_emptied = [reading.index for reading in line.TextEquiv] == [0]
        return is_emptied or author_of(line) in (Author.PERSON, Author.UNKNOWN)

    date_checks(document.get_Page(), time_of(file), is_edited)
    return document


def given_lines(page: PageType) -> str:
    """For `Stamp.given`."""
    return " ".join(_mark(line) for line in lines_in(page) if author_of(line) in (Author.PERSON, Author.UNKNOWN))


def edits_in(result: Path, given: str = "") -> PageType:
    """A result that is about to be replaced, with a `Check` on just those lines that people have changed in it.

    `given` are the lines of the input as it is now. In another tool's result, text without any mark is that tool's.
    """
    page, head = read_document(result, None).get_Page(), read_head(result)
    known, steps = {*Stamp.of(head).given.split(), *given.split()}, [] if head is None else steps_in(head)
    is_foreign = bool(steps) and steps[-1].get("value") not in ocrd_tools()
    authors = (Author.PERSON,) if is_foreign and not Stamp.of(head).settings else (Author.PERSON, Author.UNKNOWN)
    for line in lines_in(page):
        if _mark(line) in known:
            forget_check(line)
    date_checks(page, time_of(result), lambda line: _mark(line) not in known and author_of(line) in authors)
    return page


def _mark(line: TextLineType) -> str:
    return digest_of((line.id, line_text(line)))[:8]
