"""The files from which the editor shows a large book at once: the pictures and summaries of its pages."""

from pathlib import Path

from ocrd_htrcore.workspace.corrections import RESULT_GROUP

from ..book.book import Book
from ..book.record import REPORT_FOLDER
from ..run.views import update_views
from ..web.content import key_of
from ..web.report import update_report


def is_result(book: Book) -> bool:
    """Whether it has the text files and the report of `marginalia run`."""
    return bool(book.record) and book.group == RESULT_GROUP


def site_of(book: Book) -> Path:
    return book.folder / (REPORT_FOLDER if is_result(book) else f".marginalia-edit/{key_of(book.group)}")


def renew_views(book: Book) -> None:
    if not is_result(book):
        update_report(book, site_of(book))
    if book.record:
        update_views(book.folder)
