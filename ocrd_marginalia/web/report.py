"""`marginalia report`: a static site that needs no server."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import write_atomically

from ..book.collection import Collection, scan_file
from ..layout.content import Page
from .pages import FOLDER, data_file, key_of, read_script, write_page_files, write_script

_STAMP = ".marginalia-report"


def write_report(collection: Collection, site: Path) -> int:
    """Returns the number of pages that failed."""
    if not (site / _STAMP).exists() and (site.is_file() or any(site.glob("*"))):
        raise InputError(f"{site}: exists and is no report; choose a new folder")
    write_atomically(site / _STAMP, b"")
    shutil.rmtree(site / FOLDER, ignore_errors=True)

    def write(page: Page) -> str:
        write_page_files(page, scan_file(collection.mets, collection.file.parent, page), site)
        return page.id

    written, failed = collection.map(write)
    write_index(collection.file, collection.group, ((page, page) for page in written), site)
    return failed


def write_index(mets: Path, group: str, pages: Iterable[tuple[str, str]], site: Path) -> None:
    """`pages` are the ids and labels of those whose files are written."""
    index = {
        "title": mets.resolve().parent.name,
        "key": key_of(f"{mets.resolve()} {group}"),  # under it, the browser keeps the corrections
        "group": group,
        "pages": [_summary(read_script(data_file(site, page))) | {"label": label} for page, label in pages],
    }
    write_atomically(site / _STAMP, b"")
    write_script(site / "collection.js", "receiveCollection", index)
    for file in Path(__file__).with_name("site").iterdir():
        write_atomically(site / file.name, file.read_bytes())


def _summary(page: dict[str, Any]) -> dict[str, Any]:
    """What the overview, the search and the corrections need of all pages at once."""
    for note in page["notes"]:
        del note["outline"], note["passage"]
        for line in note["lines"]:
            del line["words"]
    # A run that an older release began has pages without the entry.
    return {name: page[name] for name in ("id", "key", "notes")} | {"marks": len(page.get("marks", []))}
