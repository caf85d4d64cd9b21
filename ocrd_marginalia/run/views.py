"""Keeps a result's text files and its report in step with its current text."""

from pathlib import Path

from ocrd_htrcore.runtime.files import write_atomically
from ocrd_htrcore.workspace.corrections import RESULT_GROUP
from ocrd_htrcore.workspace.locking import lock_on

from ..book.book import Book
from ..book.record import REPORT_FOLDER, TEXT_FOLDER, RecordedPage
from ..web.pages import shown_summary, state_of_page
from ..web.report import update_report


def text_file(folder: Path, page: RecordedPage) -> Path:
    return folder / TEXT_FOLDER / f"{page.text}.txt"


def update_views(folder: Path) -> int:
    """Only what is missing or outdated is written. Returns the number of pages that failed."""
    with lock_on(folder / REPORT_FOLDER):
        book = Book.open(folder, RESULT_GROUP, may_be_empty=True)
        files = {page.id: text_file(folder, page) for page in book.record.pages} if book.record else {}
        _, failed = book.map(
            lambda page: write_atomically(files[page.id], page.text.encode()),
            [page for page in book.pages if page in files and _is_outdated(files[page], page, book)],
        )
        return max(len(failed), update_report(book, folder / REPORT_FOLDER))


def _is_outdated(text: Path, page_id: str, book: Book) -> bool:
    """Its time is not enough: a run may have written it just after an edit that it had not seen."""
    versions = book.pages[page_id]
    changed = max((file.stat().st_mtime_ns for file in versions.files if file.exists()), default=0)
    is_shown = shown_summary(page_id, state_of_page(versions), book.folder / REPORT_FOLDER) is not None
    return not is_shown or not text.exists() or text.stat().st_mtime_ns <= changed
