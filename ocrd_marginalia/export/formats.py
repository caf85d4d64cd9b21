"""`marginalia export`: picks the format by the file's extension."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import write_atomically

from ..book.book import Book
from ..layout.content import Page
from . import iiif, tables, tei


def export_notes(book: Book, file: Path, base: str) -> int:
    """Returns the number of pages that failed."""
    if not base.startswith(("http://", "https://")):
        raise InputError(f"--base-url {base}: IIIF needs an address that starts with http:// or https://")
    base, title = base.rstrip("/") + "/", book.title
    formats: dict[str, tuple[Callable[[Page], Any], Callable[[list[Any]], bytes]]] = {
        ".csv": (tables.records, tables.as_csv),
        ".jsonl": (tables.records, tables.as_json_lines),
        ".xml": (tei.page_parts, partial(tei.as_tei, title)),
        ".tei": (tei.page_parts, partial(tei.as_tei, title)),
        ".json": (partial(iiif.canvas, base=base), partial(iiif.as_manifest, title, base + quote(file.name))),
    }
    if file.suffix.lower() not in formats:
        raise InputError(f"{file}: the extension must be one of {', '.join(formats)}")
    listed = (book.file.parent / (entry.local_filename or "") for entry in book.mets.find_files())
    if file.exists() and any(own.exists() and own.samefile(file) for own in (book.file, *listed)):
        raise InputError(f"{file}: belongs to the workspace; choose another name")
    each_page, whole = formats[file.suffix.lower()]
    pages, failed = book.map(each_page)
    if not pages:
        raise InputError(f"{book.file}: no page of group {book.group} could be read")
    write_atomically(file, whole(pages))
    return len(failed)
