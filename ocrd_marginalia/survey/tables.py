"""Writes what a survey shows: its two tables, and the gallery."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from ocrd_htrcore.runtime.files import atomic_file
from ocrd_htrcore.runtime.spreadsheets import csv_rows

from .finds import MARK, NOTE, Outcome
from .gallery import Gallery
from .journal import Journal, JournalPage
from .recurrence import recurring

GALLERY = "index.html"
_NOT_SEEN = Outcome(error="not surveyed yet")


@dataclass
class PageRow:
    """In `pages.csv`. A page that failed has no counts, since 0 would say that it is clean."""

    book: str
    label: str
    identifier: str
    image: str
    handwritten_notes: int | None = None
    marks: int | None = None
    score: float | None = None
    recurring: int | None = None
    error: str = ""


@dataclass
class BookRow:
    """In `books.csv`."""

    book: str = ""
    title: str = ""
    identifier: str = ""
    pages: int = 0
    pages_with_notes: int = 0
    handwritten_notes: int = 0
    marks: int = 0
    score: float = 0
    failed_pages: int = 0
    error: str = ""

    def count(self, page: PageRow) -> None:
        self.pages += 1
        self.pages_with_notes += bool(page.handwritten_notes)
        self.handwritten_notes += page.handwritten_notes or 0
        self.marks += page.marks or 0
        self.score = max(self.score, page.score or 0)
        self.failed_pages += bool(page.error)


def write_views(journals: Iterable[Journal], folder: Path) -> BookRow:
    """Returns the counts of all books together."""
    gallery, totals = Gallery(), BookRow()
    with (
        atomic_file(folder / "pages.csv") as pages,
        atomic_file(folder / "books.csv") as books,
        csv_rows(pages, [own.name for own in fields(PageRow)]) as write_page,
        csv_rows(books, [own.name for own in fields(BookRow)]) as write_book,
    ):
        for journal in journals:
            outcomes = [journal.outcomes.get(page.key, _NOT_SEEN) for page in journal.pages]
            repeats = recurring([None if outcome.error else outcome.finds for outcome in outcomes])
            book = BookRow(journal.book, journal.title, journal.identifier, error=journal.error)
            for page, outcome in zip(journal.pages, outcomes, strict=True):
                write_page(asdict(row := _row(journal, page, outcome, repeats)))
                book.count(row)
                totals.count(row)
            write_book(asdict(book))
            gallery.add(journal, repeats, book.failed_pages)
    gallery.write(folder / GALLERY)
    return totals


def _row(journal: Journal, page: JournalPage, outcome: Outcome, repeats: set[str]) -> PageRow:
    names = journal.book, page.label, page.identifier, page.image
    if outcome.error:
        return PageRow(*names, error=outcome.error)
    own = [find for find in outcome.finds if find.crop not in repeats]
    notes, marks = ([find.score for find in own if find.kind == kind] for kind in (NOTE, MARK))
    return PageRow(*names, len(notes), len(marks), max(notes, default=0), len(outcome.finds) - len(own))
