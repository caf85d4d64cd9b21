"""Goes through a command's inputs, with their lists, collections and folders, and opens one book after the other."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.faults import cause_of
from ocrd_htrcore.runtime.fetching import MAX_DOCUMENT_BYTES, fetch_document, keep_login, without_login
from ocrd_htrcore.runtime.files import is_url, read_text, walk
from ocrd_htrcore.workspace.dialects import HREF
from ocrd_htrcore.workspace.mets import mets_in, page_divs, read_mets, remote_mets, tree_of

from .books import BadBook, GivenBook, IiifBook, MetsBook, ScanBook
from .iiif import Manifest, is_collection, members_of, next_part, parse_iiif
from .iiif2 import Resource
from .scans import ScanFile, kind_of_output, natural_order, pages_of

_DEEPEST = 10  # lists and collections within each other
_MOST_PARTS = 10_000  # of one collection
_LIST_SUFFIXES = ".txt", ".lst", ".list", ".urls"
_JSON = re.compile(rb"(\xef\xbb\xbf)?\s*[\[{]")
_METS = re.compile(rb"(\xef\xbb\xbf)?\s*(<.*)?<(\w+:)?mets[\s>]", re.DOTALL)
_HEAD = 4096  # bytes by which a file tells what it is


def are_scans(inputs: Sequence[str]) -> bool:
    """Whether all are images, PDFs or folders without a METS."""
    return not any(is_url(own) or _is_list(Path(own)) or _document_in(Path(own)) for own in inputs)


class Shelf:
    """The books of the inputs, each once. A bad one is a `BadBook`, and costs no other."""

    def __init__(self, inputs: Sequence[str], output: Path) -> None:
        self._inputs, self._output, self._seen = inputs, output, set[str]()
        self.has_lists = False
        """Whether a list or a collection has been met so far."""

    def __iter__(self) -> Iterator[GivenBook]:
        return self._books(self._inputs, 0)

    def _books(self, places: Sequence[str | Resource], depth: int, home: str = "") -> Iterator[GivenBook]:
        """`home` is the collection that has these members. Single images of one folder are one book."""
        loose = defaultdict[Path, list[ScanFile]](list)
        for own in places:
            place = keep_login(own) if isinstance(own, str) else home
            try:
                if depth > _DEEPEST:
                    raise InputError(f"{place}: lies in more than the limit of {_DEEPEST} lists or collections")
                if not isinstance(own, str):
                    yield from self._collection(own, home, depth)
                elif home and not is_url(place):
                    yield BadBook(
                        f"{home}#{quote(place, errors='replace')}",
                        f"{home}: its member {place!r} has no http or https address",
                    )
                elif self._is_new(place):
                    yield from self._remote(place, depth) if is_url(place) else self._local(Path(place), depth, loose)
            except Exception as error:  # whatever it is, it costs this book only
                yield BadBook(place, cause_of(error, place))
        yield from (ScanBook(str(folder), scans) for folder, scans in loose.items() if self._is_new(f"{folder}/*"))

    def _is_new(self, place: str) -> bool:
        name = place if is_url(place) else os.path.realpath(place)
        is_new = name not in self._seen
        self._seen.add(name)
        return is_new

    def _remote(self, url: str, depth: int) -> Iterator[GivenBook]:
        content, address = fetch_document(url)
        if _JSON.match(content):
            yield from self._iiif(parse_iiif(content, url), url, address, depth)
        elif b"<" in content[:64]:
            yield from self._volumes(MetsBook(url, remote_mets(content, address)), depth)
        else:
            raise InputError(f"{url}: is neither a METS nor a IIIF manifest or collection")

    def _local(self, path: Path, depth: int, loose: dict[Path, list[ScanFile]]) -> Iterator[GivenBook]:
        if not os.path.exists(path):
            raise InputError(f"{path}: no such file or folder")
        if document := _document_in(path):
            yield from self._document(document, depth) if document == path or self._is_new(str(document)) else ()
        elif path.is_dir():
            yield from self._folder(path, depth)
        elif _is_list(path):
            self.has_lists = True
            _check_size(path)
            lines = [line for line in map(str.strip, read_text(path).splitlines()) if line and not line.startswith("#")]
            if not lines or any("\0" in line for line in lines):
                raise InputError(f"{path}: lists no books")
            yield from self._books([own if is_url(own) else str(path.parent / own) for own in lines], depth + 1)
        elif (scans := pages_of(path, (), is_named=True)) and scans[0].number is not None:
            yield ScanBook(str(path), scans)
        elif scans:
            loose[path.parent] += scans
        else:
            raise InputError(f"{path}: holds no page")

    def _document(self, file: Path, depth: int) -> Iterator[GivenBook]:
        _check_size(file)
        if file.suffix.lower() == ".json" or _JSON.match(_head(file)):
            yield from self._iiif(parse_iiif(read_text(file).encode(), str(file)), str(file), str(file), depth)
        else:
            yield from self._volumes(MetsBook(str(file), read_mets(file)), depth)

    def _volumes(self, book: MetsBook, depth: int) -> Iterator[GivenBook]:
        """The METS of a work in several volumes has no pages, and points at theirs."""
        volumes = [own.get(HREF, "") for own in tree_of(book.mets).iter("{*}mptr")]
        if volumes and not page_divs(book.mets):
            self.has_lists = True
            yield from self._books(volumes, depth + 1, book.place)
        else:
            yield book

    def _iiif(self, resource: Resource, place: str, address: str, depth: int) -> Iterator[GivenBook]:
        if is_collection(resource):
            yield from self._collection(resource, address, depth)
        else:
            yield IiifBook(place, Manifest.of(resource, address))

    def _collection(self, collection: Resource, address: str, depth: int) -> Iterator[GivenBook]:
        self.has_lists = True
        if not members_of(collection, address) and not next_part(collection, address):
            raise InputError(f"{address}: is a collection without members")
        for _ in range(_MOST_PARTS):
            yield from self._books(members_of(collection, address), depth + 1, address)
            if not (part := next_part(collection, address)) or not self._is_new(part):
                return
            content, address = fetch_document(part)
            collection = parse_iiif(content, without_login(part))
        raise InputError(f"{address}: its collection has more than the limit of {_MOST_PARTS:,} parts")

    def _folder(self, top: Path, depth: int) -> Iterator[GivenBook]:
        """Each workspace in it is a book, and so is each folder with images and each file of several pages."""
        if kind := kind_of_output(top):
            raise InputError(f"{top}: is a {kind}, not a folder of scans")
        folders = defaultdict[Path, list[Path]](list)

        def holds_input(folder: Path) -> bool:
            if folder.resolve() == self._output.resolve() or kind_of_output(folder):
                return False
            if mets := mets_in(folder):
                folders[folder].append(mets)
            return not mets

        for file in walk(top, holds_input):
            folders[file.parent].append(file)
        is_empty = True
        for folder in sorted(folders, key=natural_order):
            for book in self._books_among(folder, sorted(folders[folder], key=natural_order), depth):
                is_empty = False
                yield book
        if is_empty and not any(os.path.realpath(f"{folder}/*") in self._seen for folder in folders):
            raise InputError(f"{top}: holds no image, PDF, METS or manifest")

    def _books_among(self, folder: Path, files: list[Path], depth: int) -> Iterator[GivenBook]:
        images, others = list[ScanFile](), []
        for file in files:
            try:
                scans = pages_of(file, (), is_named=False)
            except InputError as error:
                yield BadBook(str(file), str(error))
                continue
            if len(scans) > 1:
                yield from [ScanBook(str(file), scans)] if self._is_new(str(file)) else []
            elif scans:
                images += scans
            else:
                others.append(file)
        if self._is_new(f"{folder}/*") and images:
            yield ScanBook(str(folder), images, [f"{file}: neither an image nor a PDF" for file in others])
        elif not images:
            yield from self._books([str(file) for file in others if _is_book(file)], depth)


def _is_book(file: Path) -> bool:
    """Among the files of a folder, most XML and JSON is something else."""
    is_iiif = _JSON.match(head := _head(file)) and b"iiif.io/api/presentation" in head.replace(b"\\", b"")
    return bool(is_iiif or _METS.match(head)) or file == mets_in(file.parent)


def _head(file: Path) -> bytes:
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as stream:
                return stream.read(_HEAD)
    return b""


def _check_size(file: Path) -> None:
    if file.stat().st_size > MAX_DOCUMENT_BYTES:
        raise InputError(f"{file}: is larger than the limit of {MAX_DOCUMENT_BYTES // 2**20} MiB")


def _is_list(path: Path) -> bool:
    return path.suffix.lower() in _LIST_SUFFIXES and not os.path.isdir(path)


def _document_in(path: Path) -> Path | None:
    """The METS or IIIF file that `path` is or holds."""
    if os.path.isdir(path):
        return mets_in(path)
    is_document = path.suffix.lower() in (".xml", ".json") or _JSON.match(head := _head(path)) or _METS.match(head)
    return path if is_document else None
