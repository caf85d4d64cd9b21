"""The result of `marginalia run` on several books: a workspace for each, and a table of them."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, fields
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.digests import digest_of
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.faults import cause_of
from ocrd_htrcore.runtime.files import atomic_file, is_url, read_text, write_atomically
from ocrd_htrcore.runtime.spreadsheets import csv_rows

from ..book.record import LIBRARY, RECORD, Record
from ..sources.books import BadBook, GivenBook, place_from
from .output import claimed

_TABLE = "books.csv"
_COMMON_NAMES = re.compile(r"(mets|manifest|iiif|index|oai|presentation)(\W?v?\d)?|v\d", re.IGNORECASE)
_LONGEST_NAME = 60


@dataclass
class _Row:
    """What became of a book."""

    book: str
    folder: str
    pages: int = 0
    failed_pages: int = 0
    error: str = ""


def read_books(books: Iterable[GivenBook], output: Path, read: Callable[[GivenBook, Path], int]) -> int:
    """`read` brings one book's result up to date. Returns the number of pages and books that failed."""
    with claimed(output, LIBRARY):
        rows, given = _load(output), []
        try:
            for book in books:
                if (key := place_from(output, book.place)) not in rows:
                    rows[key] = _Row(book.place, _free_name(book.place, key, rows.values()))
                    _save(rows, output)
                given.append(row := rows[key])
                _read_book(book, row, output, read)
        finally:
            rows = {key: row for key, row in rows.items() if row in given or (output / row.folder / RECORD).exists()}
            _save(rows, output)
            with atomic_file(output / _TABLE) as stream, csv_rows(stream, [own.name for own in fields(_Row)]) as write:
                for row in rows.values():
                    write(asdict(row) | {"folder": row.folder if (output / row.folder).exists() else ""})
    bad, pages = sum(bool(row.error) for row in given), sum(row.failed_pages for row in given)
    say(f"{len(given) - bad} books done, {bad} failed; {pages} pages failed. List: {output / _TABLE}")
    return bad + pages


def _read_book(book: GivenBook, row: _Row, output: Path, read: Callable[[GivenBook, Path], int]) -> None:
    row.error = "interrupted"
    try:
        if isinstance(book, BadBook):
            raise InputError(book.cause)
        say(f"Reading {book.place}")
        row.failed_pages = read(book, output / row.folder)
        row.pages, row.error = len((Record.load(output / row.folder) or Record()).pages), ""
    except Exception as error:  # whatever it is, it costs this book only
        row.error = cause_of(error, book.place)
        say(f"Error: {row.error}")


def _load(output: Path) -> dict[str, _Row]:
    try:
        content = json.loads(read_text(output / LIBRARY)) if (output / LIBRARY).exists() else {}
        return {key: _Row(**row) for key, row in content.items()}
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{output / LIBRARY}: is damaged: {error}") from None


def _save(rows: dict[str, _Row], output: Path) -> None:
    write_atomically(output / LIBRARY, json.dumps({key: asdict(row) for key, row in rows.items()}).encode())


def _free_name(place: str, key: str, rows: Iterable[_Row]) -> str:
    """The last part of the path or address that tells the book from others."""
    if is_url(place):
        _, _, path, query, _ = urlsplit(place) if "[" not in place else [""] * 5
        values = [own.partition("=")[2] for own in query.split("&") if re.match("(id|ppn|identifier)=", own, re.I)]
        parts = [unquote(part) for part in (*path.split("/"), *values)]
    else:
        parts = list(Path(place).resolve().parts)
    stems = (re.sub(r"\.(xml|json|pdf|tiff?)$", "", PurePosixPath(part).name, flags=re.I) for part in reversed(parts))
    name = next((stem for stem in stems if stem and not _COMMON_NAMES.fullmatch(stem)), "")
    name = re.sub(r"[^\w.-]+", "_", name)[-_LONGEST_NAME:].strip("._-") or "book"
    taken = {_TABLE, *(row.folder.casefold() for row in rows)}
    return f"{name}-{digest_of(key)[:8]}" if name.casefold() in taken else name
