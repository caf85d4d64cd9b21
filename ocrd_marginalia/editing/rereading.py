"""Reads a book's unchecked lines again with its adapted model. Its layout stays, and other engines' text too."""

from contextlib import nullcontext
from pathlib import Path

from ocrd_models.ocrd_page import PcGtsType, TextLineType

from ocrd_htrcore.page.arranging import Placed, forget_text, placed_lines
from ocrd_htrcore.page.checked import Author, author_of, is_own_reading
from ocrd_htrcore.page.documents import write_page
from ocrd_htrcore.page.elements import get_custom, set_custom
from ocrd_htrcore.page.metadata import RECOGNITION, add_item
from ocrd_htrcore.page.textlevels import rebuild_region, region_text
from ocrd_htrcore.runtime.console import progress_bar
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.workers import spread
from ocrd_htrcore.workspace.corrections import read_copy, read_dated
from ocrd_htrmix.recognizer import Recognizer

from ..book.book import Book
from ..book.copies import CorrectedCopy, is_inside, lock_copies
from ..layout.extraction import page_of
from .pages import versions_now


def read_again(book: Book, group: str, recognizer: Recognizer) -> list[str]:
    """`group` has the corrected copies. Returns the cause for each page that failed."""
    pages, failed = list(book.pages), []
    with (
        spread(lambda page: _read_page(book, page, group, recognizer), pages, recognizer.workers) as results,
        progress_bar("reading", len(pages)) as advance,
    ):
        for result in results:
            try:
                result()
            except InputError as error:
                failed.append(str(error))
            advance()
    return failed


def _read_page(book: Book, page_id: str, group: str, recognizer: Recognizer) -> None:
    """People go on working, so the new text goes into the files as they are afterwards."""
    if not is_inside(reading := book.pages[page_id].reading, book.folder):
        raise InputError(f"{reading}: lies outside the workspace, so it stays as it is")
    page = versions_now(book, page_id).current().get_Page()
    lines = [(region, line) for region, line in placed_lines(page) if _is_open(line)]
    if not lines:
        return
    for region, line in lines:
        forget_text(region, line)
    recognizer.annotate(page, book.scan(page_of(page, page_id, "")))
    copy = CorrectedCopy(book, page_id, group)
    with lock_copies(book.folder) if copy.former else nullcontext():
        versions = versions_now(book, page_id)
        if copy.former and copy.file in versions.copies:
            copy.write(_with_text_of(lines, read_copy(copy.file), recognizer))
        if versions.reading not in versions.copies:
            write_page(_with_text_of(lines, read_dated(versions.reading), recognizer), versions.reading)


def _is_open(line: TextLineType) -> bool:
    return is_own_reading(line) or author_of(line) == Author.NOBODY


def _with_text_of(lines: list[Placed], document: PcGtsType, recognizer: Recognizer) -> PcGtsType:
    fresh = {line.Coords.points: (home, line) for home, line in lines if is_own_reading(line)}
    for region, line in placed_lines(document.get_Page()):
        if line.Coords.points in fresh and _is_open(line):
            before, (home, new) = region_text(region), fresh[line.Coords.points]
            _take_text(line, new)
            set_custom(region, "htrmix", get_custom(home, "htrmix"))
            rebuild_region(region, before, overwrite=False)
    parameters = recognizer.parameters | {"model": Path(recognizer.model).name}
    add_item(document, "processingStep", RECOGNITION, recognizer.tool, {"parameters": parameters})
    return document


def _take_text(line: TextLineType, new: TextLineType) -> None:
    line.TextEquiv, line.Word = new.TextEquiv, new.Word
    for number, word in enumerate(line.Word, 1):  # in this file the line may have another id
        word.id = f"{line.id}_w{number}"
    set_custom(line, "htrmix", get_custom(new, "htrmix"))
