"""`marginalia correct`: puts a file of corrections into the workspace's corrected copies."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ocrd_models import OcrdMets
from ocrd_models.ocrd_page import PageType, PcGtsType, TextLineType, TextRegionType

from ocrd_htrcore.page.checked import Check, check_of, mark_unchecked, set_checked_text, time_of
from ocrd_htrcore.page.elements import outline_of, text_regions_in
from ocrd_htrcore.page.grafting import graft_checked
from ocrd_htrcore.page.textlevels import line_text, rebuild_region, region_text
from ocrd_htrcore.page.xml import points_text
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import read_text
from ocrd_htrcore.text.normalization import clean
from ocrd_htrcore.workspace.corrections import read_copy
from ocrd_htrcore.workspace.locking import editing_mets

from .book import Book
from .copies import CorrectedCopy, check_target, lock_copies

Corrections = dict[tuple[str, str], str]  # of one page: the text for each line id and outline


@dataclass
class Intake:
    """What became of a file's corrections."""

    written: int = 0
    conflicts: list[str] = field(default_factory=list)  # each says which line kept which newer text


def take_corrections(file: Path, book: Book, group: str) -> Intake:
    """Add them to the corrected copies in `group`. If a line is not in the book, none is written."""
    check_target(book, group)
    by_page, check, intake = _read(file), Check(time_of(file), is_from_file=True), Intake()
    if unknown := [page for page in by_page if page not in book.pages]:
        raise InputError(f"{file}: page {unknown[0]} is not in group {book.group} of {book.file}")
    with editing_mets(book.file) as mets, lock_copies(book.folder):
        book, copies = Book.open(book.file, book.group), {}  # another writer may have been quicker
        for page, corrections in by_page.items():
            current = book.pages[page].current()
            for (name, outline), text in corrections.items():
                if (found := _line_at(name, outline, current.get_Page())) is None:
                    raise InputError(
                        f"{file}: line {name} is not on page {page}, or has changed since the report was made"
                    )
                if _correct(*found, text, check):
                    intake.written += 1
                else:
                    kept = f"keeps the newer '{line_text(found[1])}'; the file has '{text}'"
                    intake.conflicts.append(f"page {book.names[page]}, line {name}: {kept}")
            copies[page] = current
        for page, current in copies.items():
            _save_checked(current, page, book, group, mets)
    return intake


def _save_checked(current: PcGtsType, page_id: str, book: Book, group: str, mets: OcrdMets) -> None:
    """Put the checked lines of a page's current text into its corrected copy."""
    copy = CorrectedCopy(book, page_id, group)
    if copy.former:
        document = read_copy(copy.former)
        graft_checked(current.get_Page(), document.get_Page())
    else:
        mark_unchecked((document := current).get_Page())
    copy.write(document)
    copy.list_in(mets)


def _read(file: Path) -> dict[str, Corrections]:
    by_page: dict[str, Corrections] = defaultdict(dict)
    try:
        for entry in json.loads(read_text(file))["corrections"]:
            if is_forbidden_in_xml(text := clean(entry["text"])):
                raise InputError(f"{file}: the text of line {entry['line']} has a character that XML forbids")
            by_page[entry["page"]][entry["line"], entry["outline"]] = text
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(
            f"{file}: not a file of corrections from the report: {type(error).__name__}: {error}"
        ) from None
    if not by_page:
        raise InputError(f"{file}: holds no correction")
    return by_page


def is_forbidden_in_xml(text: str) -> bool:
    return bool(re.search("[\0-\x1f\ud800-\udfff\ufffe\uffff]", text))


def _line_at(name: str, outline: str, page: PageType) -> tuple[TextRegionType, TextLineType] | None:
    """The outline tells the line, since reading a page again may give it another id."""
    lines = ((region, line) for region, _ in text_regions_in(page) for line in region.TextLine)
    found = [pair for pair in lines if points_text(outline_of(pair[1]).astype(int)) == outline]
    return min(found, key=lambda pair: pair[1].id != name, default=None)


def _correct(region: TextRegionType, line: TextLineType, text: str, check: Check) -> bool:
    """False if the line keeps another text. A file does not date its lines, so it only beats an older file."""
    if former := check_of(line):
        if line_text(line) == text:
            return True
        if not former.is_from_file or former.time > check.time:
            return False
    before = region_text(region)
    set_checked_text(line, text, check)
    rebuild_region(region, before, overwrite=False)
    return True
