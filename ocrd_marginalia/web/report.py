"""`marginalia report`: a static site that needs no server."""

import re
import shutil
from pathlib import Path
from typing import Any

from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import write_atomically

from ..book.book import Book
from .pages import (
    FOLDER,
    data_file,
    is_shown,
    key_of,
    needed_size,
    read_script,
    state_of_page,
    write_page_files,
    write_script,
)

STAMP = ".marginalia-report"


def write_report(book: Book, site: Path) -> int:
    """Returns the number of pages that failed."""
    if not (site / STAMP).exists() and (site.is_file() or any(site.glob("*"))):
        raise InputError(f"{site}: exists and is no report; choose a new folder")
    write_atomically(site / STAMP, b"")
    shutil.rmtree(site / FOLDER, ignore_errors=True)
    return update_report(book, site)


def update_report(book: Book, site: Path) -> int:
    """Write the pages that the site lacks or has in an earlier state, and its index. Returns how many failed."""
    write_atomically(site / STAMP, b"")
    states = {page: state_of_page(versions) for page, versions in book.pages.items()}
    _, failed = book.map(
        lambda page: write_page_files(page, book.scan(page, needed_size(page)), states[page.id], site),
        [page for page, state in states.items() if not is_shown(page, state, site)],
    )
    _write_index(book, failed, site)
    return len(failed)


def _write_index(book: Book, failed: dict[str, str], site: Path) -> None:
    shown = [page for page in book.pages if page not in failed]
    index = {
        "title": book.title,
        "key": key_of(f"{book.file.resolve()} {book.group}"),  # under it, the browser keeps the corrections
        "group": book.group,
        "pages": [_summary(read_script(data_file(site, page))) | {"label": book.names[page]} for page in shown],
        "unread": [(book.names[page], _without_folders(cause)) for page, cause in (book.unread | failed).items()],
        "skipped": list(map(_without_folders, book.record.skipped if book.record else [])),
    }
    write_script(site / "collection.js", "receiveCollection", index)
    for file in Path(__file__).with_name("site").iterdir():
        write_atomically(site / file.name, file.read_bytes())


def _without_folders(message: str) -> str:
    """A report may be published, and the folders of this machine are nobody's business."""
    return re.sub(r"(^|(?<=[\s'\"]))(\.\.)?/[^:'\"]*/", "", message)


def _summary(page: dict[str, Any]) -> dict[str, Any]:
    """What the overview, the search and the corrections need of all pages at once."""
    for note in page["notes"]:
        del note["outline"], note["passage"]
        for line in note["lines"]:
            del line["words"]
    return {name: page[name] for name in ("id", "key", "notes")} | {"marks": len(page["marks"])}
