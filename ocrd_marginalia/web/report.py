"""`marginalia report`: a static site that needs no server."""

import re
from collections.abc import Mapping
from pathlib import Path

import fontpkg_cardo

from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import files_in, write_atomically

from ..book.book import Book
from .content import Data, key_of
from .pages import (
    DATA,
    FOLDER,
    PICTURE,
    SUMMARY,
    THUMBNAIL,
    needed_size,
    page_file,
    script_of,
    shown_summary,
    state_of_page,
    write_page_files,
)

STAMP = ".marginalia-report"
COLLECTION, TEXTS = "collection.js", "texts.js"


def front_end() -> dict[str, Path]:
    """The files that are the same for every book, by their name in a site."""
    font = {"cardo.ttf": "files/Cardo-Regular.ttf", "cardo-licence.txt": "LICENSE"}
    own = {file.name: file for file in files_in(Path(__file__).with_name("site"))}
    return own | {name: fontpkg_cardo.ROOT / path for name, path in font.items()}


def write_report(book: Book, site: Path, title: str | None = None) -> int:
    """Returns the number of pages that failed."""
    if not (site / STAMP).exists() and (site.is_file() or any(site.glob("*"))):
        raise InputError(f"{site}: exists and is no report; choose a new folder")
    write_atomically(site / STAMP, b"")
    # The earlier pages stay until they are replaced, since somebody may be reading them.
    for summary in (site / FOLDER).glob(f"*{SUMMARY}"):
        summary.unlink()
    failed = update_report(book, site, title)
    written = (page for page in book.pages if page_file(site, page, SUMMARY).exists())
    own = {page_file(site, page, ending) for page in written for ending in (PICTURE, THUMBNAIL, DATA, SUMMARY)}
    for file in set((site / FOLDER).glob("*.*")) - own:
        file.unlink()
    return failed


def update_report(book: Book, site: Path, title: str | None = None) -> int:
    """Write the pages that the site lacks or has in an earlier state, and its index. Returns how many failed."""
    write_atomically(site / STAMP, b"")
    states = {page: state_of_page(versions) for page, versions in book.pages.items()}
    shown = {page: shown_summary(page, state, site) for page, state in states.items()}
    _, failed = book.map(
        lambda page: write_page_files(page, book.scan(page, needed_size(page)), states[page.id], site),
        [page for page, summary in shown.items() if summary is None],
    )
    summaries = {page: summary for page in shown if (summary := shown[page] or shown_summary(page, states[page], site))}
    write_atomically(site / TEXTS, script_of(texts_of(summaries)))
    write_atomically(site / COLLECTION, script_of(collection_of(book, title or book.title, summaries, failed)))
    for name, file in front_end().items():
        write_atomically(site / name, file.read_bytes())
    return len(failed)


def collection_of(book: Book, title: str, summaries: Mapping[str, Data], failed: Mapping[str, str]) -> Data:
    """What the overview shows."""
    return {
        "title": title,
        "pages": [
            {"id": page, "key": key_of(page), "label": book.names[page]} | summaries[page]["counts"]
            for page in book.pages
            if page in summaries
        ],
        "unread": [(book.names[page], _without_folders(cause)) for page, cause in {**book.unread, **failed}.items()],
        "skipped": list(map(_without_folders, book.record.skipped if book.record else [])),
    }


def texts_of(summaries: Mapping[str, Data]) -> Data:
    """What the search goes through."""
    return {key_of(page): summary["texts"] for page, summary in summaries.items()}


def _without_folders(message: str) -> str:
    """A report may be published, and the folders of this machine are nobody's business."""
    return re.sub(r"(^|(?<=[\s'\"]))(\.\.)?/[^:'\"]*/", "", message)
