"""`marginalia export`: picks the format by its name or by the file's extension."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import atomic_file, is_url, write_atomically
from ocrd_htrcore.workspace.mets import tree_of
from ocrd_htrcore.workspace.mods import description_in

from ..book.book import Book
from ..book.record import MANIFEST
from ..layout.content import Page
from ..sources.books import BadBook, IiifBook
from ..sources.finding import Shelf
from ..sources.iiif import Manifest
from . import iiif, pdf, tables, tei
from .viewer import write_publication

_EXTENSIONS = {".csv": "csv", ".jsonl": "jsonl", ".xml": "tei", ".tei": "tei", ".json": "iiif", ".pdf": "pdf"}

_Steps = tuple[Callable[[Page], Any], Callable[[list[Any]], bytes]]  # for each page, and then for all


def export_notes(book: Book, file: Path, base: str, kind: str | None = None, manifest: str | None = None) -> int:
    """`manifest` is the path or address of the library's. Returns the number of pages that failed."""
    if not is_url(base):
        raise InputError(f"--base-url {base}: viewers need an address that starts with http:// or https://")
    if not (kind := kind or _EXTENSIONS.get(file.suffix.lower())):
        raise InputError(f"{file}: the extension must be one of {', '.join(_EXTENSIONS)}; for ALTO, add --format alto")
    if manifest and kind != "iiif":
        raise InputError(f"--manifest {manifest}: is only for an export as IIIF")
    base, described = base.rstrip("/") + "/", description_in(tree_of(book.mets))
    described = replace(described, title=described.title or book.title)
    if kind == "alto":
        return write_publication(book, described.title, file, base)
    _check_target(book, file, manifest)
    formats: dict[str, _Steps] = {
        "csv": (tables.records, tables.as_csv),
        "jsonl": (tables.records, tables.as_json_lines),
        "tei": (partial(tei.page_parts, book), partial(tei.as_tei, described)),
        "iiif": (partial(iiif.own_canvas, book, base), partial(iiif.own_manifest, described, base + quote(file.name))),
    }
    if kind == "iiif" and (given := _manifest_of(book, manifest)):
        formats[kind] = (
            partial(iiif.library_annotations, given, iiif.canvases_of(book, given), base),
            partial(iiif.annotated_manifest, given, base + quote(file.name)),
        )
    pages, failed = book.map(partial(pdf.sheet_of, book) if kind == "pdf" else formats[kind][0])
    if not pages:
        raise InputError(f"{book.file}: no page of group {book.group} could be read")
    if kind == "pdf":
        with atomic_file(file) as stream:
            pdf.write_pdf(described, pages, stream)
    else:
        write_atomically(file, formats[kind][1](pages))
    return len(failed)


def _check_target(book: Book, file: Path, manifest: str | None) -> None:
    if not file.exists():
        return
    listed = (book.folder / (entry.local_filename or "") for entry in book.mets.find_files())
    if any(own.exists() and own.samefile(file) for own in (book.file, *listed)):
        raise InputError(f"{file}: belongs to the workspace; choose another name")
    sources = [book.record.mets, *(page.source for page in book.record.pages)] if book.record else []
    inputs = [book.folder / own for own in sources if own] + ([Path(manifest)] if manifest else [])
    if any(os.path.isfile(own) and own.samefile(file) for own in inputs):
        raise InputError(f"{file}: is the input from which the book was read; choose another name")


def _manifest_of(book: Book, place: str | None) -> Manifest | None:
    if not place and not (book.folder / MANIFEST).exists():
        return None
    shelf = Shelf([place := place or str(book.folder / MANIFEST)], book.folder)
    if isinstance(given := next(iter(shelf), None), BadBook):
        raise InputError(given.cause)
    if not isinstance(given, IiifBook) or shelf.has_lists:
        raise InputError(f"{place}: is no IIIF manifest")
    return given.manifest
