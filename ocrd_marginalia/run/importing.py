"""Copies a workspace into the result of `marginalia run`, and later what has changed in it."""

import itertools
import json
import os
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lxml import etree
from ocrd_utils import EXT_TO_MIME, make_xml_id

from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.documents import read_head
from ocrd_htrcore.page.metadata import steps_in
from ocrd_htrcore.runtime.digests import content_of
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import PARTIAL, copy_atomically, is_url, write_atomically
from ocrd_htrcore.workspace.corrections import CORRECTIONS_GROUP, RESULT_GROUP, corrected_copies
from ocrd_htrcore.workspace.locking import copy_entries, editing_mets, entries_of
from ocrd_htrcore.workspace.mets import (
    IMAGE_GROUP,
    Listed,
    as_mets,
    files_by_page,
    page_divs,
    page_path,
    read_mets,
    scans_among,
)
from ocrd_htrcore.workspace.scans import find_scan, image_named_in
from ocrd_htrmix.recognizer import Recognizer

from ..book.book import page_names
from ..book.record import MANIFEST, REPORT_FOLDER, TEXT_FOLDER, Record, RecordedPage
from ..sources.books import IiifBook, MetsBook, place_from
from ..sources.iiif import Manifest
from ..sources.workspace import mets_of, page_ids
from .description import description_digest, replace_description
from .jobs import Job, ListedSource, text_names
from .matching import has_checked_lines, is_same_picture

_GIVEN_RESULTS = f"{RESULT_GROUP}-INPUT"  # what a group of the input is called whose name we need
_OWN_PLACES = RESULT_GROUP, TEXT_FOLDER, REPORT_FOLDER, "mets.xml"
_DESCRIPTION = "mets.xml"  # in `Record.copies`, for the parts of the METS that describe the book


class Import:
    """A workspace that is to be read. Making one checks it, and writes nothing."""

    def __init__(self, book: MetsBook | IiifBook, group: str | None) -> None:
        self._book, self._file = book, book.file if isinstance(book, MetsBook) else None
        self._mets = book.mets if isinstance(book, MetsBook) else mets_of(book.manifest, page_ids(book.manifest, {}))
        files = [own for listed in self._given_files().values() for own in listed]
        scans = scans_among(files)
        self._group = group or next((scan.group for scan in (*(own for own in scans if own.is_at_hand), *scans)), "")
        self._group = self._group or next((own.group for own in files if own.is_page or own.is_alto), IMAGE_GROUP)
        self._is_full_text = any(own.is_alto for own in files if own.group == self._group)
        self._any_size = not group or self._is_full_text
        if not any(map(self._is_start, files)):
            groups = ", ".join(self._mets.file_groups) or "none"
            only = "" if self._file else " with an http or https address"
            raise InputError(f"{book.place}: no pages{only} in file group {self._group}; its groups are {groups}")
        self._refused: dict[str, str] = {}

    def _given_files(self) -> dict[str, list[Listed]]:
        return files_by_page(self._mets, self._file.parent if self._file else Path())

    def _is_start(self, file: Listed) -> bool:
        return file.group == self._group and (file.is_image or file.is_page or file.is_alto)

    def _start_among(self, listed: list[Listed]) -> Listed | None:
        """PAGE wins over a derived image. Covers and flyleaves often have no full text, but notes."""
        starts = sorted(filter(self._is_start, listed), key=lambda file: (file.is_image, file.is_alto))
        scans = (
            scan
            for scan in scans_among(listed)
            if scan.is_at_hand and (self._is_full_text or (self._any_size and not self._file))
        )
        return next(itertools.chain(starts, scans), None)

    def jobs(self, record: Record, folder: Path) -> list[Job]:
        """Brings the copy in `folder` and the pages of `record` up to date."""
        is_in_place = self._file is not None and self._file.resolve() == (folder / "mets.xml").resolve()
        if not is_in_place:
            self._claim(record, folder)
        if isinstance(self._book, IiifBook):
            self._take_manifest(self._book.manifest, record, folder)
        names = page_names(self._mets, self._given_files(), {page.id: page.name for page in record.pages})
        if not is_in_place:
            self._rename_results()
            if self._file:
                self._list_scans(self._file.parent)
                self._copy(self._file.parent, record, folder)
            self._merge(record, folder)
        elif self._group == RESULT_GROUP:
            raise InputError(f"-I {RESULT_GROUP}: is the group of the results")
        known, jobs = {page.id: page for page in record.pages}, []
        if not is_in_place or self._is_full_text:
            record.group = self._group
        for page, listed in files_by_page(read_mets(folder / "mets.xml"), folder).items():
            if start := self._start_among(listed):
                own = known.setdefault(page, RecordedPage(page, "", ""))
                own.name = names.get(page) or own.name or page
                given = (
                    file.path for file in listed if file.group == _GIVEN_RESULTS and file != start and _is_ours(file)
                )
                jobs.append(Job(folder, own, ListedSource(start, tuple(listed), next(given, None), self._any_size)))
        record.pages = list(known.values())
        if isinstance(self._book, MetsBook) and not self._file:
            for page in (page for page in page_divs(self._mets) if page not in known and self._any_size):
                self._refused[page] = _no_image(self._book.place, names[page])
        if record.mets is not None:
            for own, text in zip(record.pages, text_names([Path(own.id).name for own in record.pages]), strict=True):
                own.text = text
        record.failed = dict(self._refused)
        return [job for job in jobs if job.page.id not in self._refused]

    def _claim(self, record: Record, folder: Path) -> None:
        """A workspace that has moved is known by its identifier and its pages."""
        source = place_from(folder, self._book.place)
        if record.pages and record.mets != source:
            former = read_mets(folder / "mets.xml") if record.mets is not None else None
            is_there = bool(record.mets) and (is_url(record.mets or "") or (folder / (record.mets or "")).exists())
            is_elsewhere = is_there and not self._mets.unique_identifier
            if (
                not former
                or is_elsewhere
                or former.unique_identifier != self._mets.unique_identifier
                or not set(page_divs(former)) & set(page_divs(self._mets))
            ):
                raise InputError(f"{folder}: holds the result of other input; choose a new folder")
        record.mets = source
        record.save(folder)

    def _take_manifest(self, manifest: Manifest, record: Record, folder: Path) -> None:
        pages = page_ids(manifest, record.canvases)
        self._mets = mets_of(manifest, pages)
        record.canvases |= {page: canvas.id for page, canvas in zip(pages, manifest.canvases, strict=True)}
        write_atomically(folder / MANIFEST, json.dumps(manifest.content).encode())
        record.save(folder)
        listed = page_divs(self._mets)
        for page, canvas in zip(pages, manifest.canvases, strict=True):
            if page not in listed:
                self._refused[page] = _no_image(self._book.place, canvas.label or page)

    def _rename_results(self) -> None:
        root, count = etree.fromstring(self._mets.to_xml()), 1
        for group in root.iterfind(f".//{{*}}fileGrp[@USE='{RESULT_GROUP}']"):
            for older in root.iterfind(f".//{{*}}fileGrp[@USE='{_GIVEN_RESULTS}']"):
                while f"{_GIVEN_RESULTS}-{count}" in self._mets.file_groups:
                    count += 1
                older.set("USE", f"{_GIVEN_RESULTS}-{count}")
            group.set("USE", _GIVEN_RESULTS)
            taken = set(root.xpath("//@ID"))
            prefix = next(
                own
                for own in map("INPUT{}_".format, itertools.count(1))
                if not any(name.startswith(own) for name in taken)
            )
            renamed = {file.get("ID"): prefix + file.get("ID") for file in group}
            for element, name in itertools.product(root.iter("{*}file", "{*}fptr", "{*}area"), ("ID", "FILEID")):
                if element.get(name) in renamed:
                    element.set(name, renamed[element.get(name)])
            self._mets = as_mets(root)
            self._group = _GIVEN_RESULTS if self._group == RESULT_GROUP else self._group

    def _list_scans(self, home: Path) -> None:
        """A PAGE may name a scan that the METS does not know."""
        for page, listed in files_by_page(self._mets, home).items():
            for file in (file for file in listed if self._is_start(file) and not file.is_image):
                with suppress(InputError):  # the page fails in its turn
                    scan = find_scan(*image_named_in(file.path), file.path, listed, home)
                    if scan and not scan.id:
                        place = {"url": scan.url} if scan.url else {"local_filename": os.path.relpath(scan.path, home)}
                        media_type = EXT_TO_MIME.get(scan.path.suffix.lower(), "image/jpeg")
                        self._mets.add_file(
                            IMAGE_GROUP, ID=make_xml_id(f"{file.id}_SCAN"), pageId=page, mimetype=media_type, **place
                        )

    def _copy(self, home: Path, record: Record, folder: Path) -> None:
        """Scans and PAGE files that lie outside the workspace are copied too, so that the result is whole."""
        pages = {own.id: page for page, listed in files_by_page(self._mets, folder).items() for own in listed}
        for file in self._mets.find_files():
            source = Listed.of(file, home)
            if not source.path.is_file():
                continue
            place = Path(os.path.relpath(source.path, home))
            if place.parts[0] == ".." and not (source.is_image or source.is_page or source.is_alto):
                file.local_filename = str(source.path.resolve())
                continue
            if place.parts[0] in _OWN_PLACES or place.parts[0].startswith("."):
                group = make_xml_id(source.group)
                place = Path(
                    f"{group}-INPUT" if group in _OWN_PLACES else group, make_xml_id(source.id) + source.path.suffix
                )
            file.local_filename = str(place)
            if source.is_image:
                self._copy_scan(source.path, folder / place, pages.get(source.id, ""), folder)
            else:
                _copy_unless_edited(source.path, place, record, folder)

    def _copy_scan(self, source: Path, copy: Path, page: str, folder: Path) -> None:
        if copy.exists() and _is_same_file(source, copy):
            return
        result = folder / page_path(RESULT_GROUP, page)
        with suppress(InputError):
            is_checked_page = (
                copy.exists() and result.exists() and has_checked_lines(result, corrected_copies((), page, folder))
            )
            if is_checked_page and not is_same_picture(Scan.read(copy), Scan.read(source)):
                self._refused[page] = (
                    f"{source}: shows another page than the one that has checked lines; give it a new page id"
                )
                return
        copy_atomically(source, copy)

    def _renew_downloads(self, folder: Path) -> None:
        """A file whose address has changed is fetched again. If that fails, it keeps its former address."""
        former = {
            own.id: own for listed in files_by_page(read_mets(folder / "mets.xml"), folder).values() for own in listed
        }
        for page, listed in files_by_page(self._mets, folder).items():
            for file in listed:
                old = former.get(file.id)
                if not old or not old.url or not file.url or old.url == file.url or not old.path.exists():
                    continue
                entry = next(self._mets.find_files(ID=file.id))
                if entry.local_filename:  # it has just been copied
                    continue
                with tempfile.TemporaryDirectory(PARTIAL, ".", folder) as drafts:
                    try:
                        draft = replace(file, path=Path(drafts, "file")).fetch()
                        if file.is_image:
                            self._copy_scan(draft, file.path, page, folder)
                        else:
                            copy_atomically(draft, file.path)
                    except InputError as error:
                        self._refused[page] = str(error)
                    if page in self._refused:
                        self._refused[page] = self._refused[page].replace(str(Path(drafts, "file")), file.url)
                        entry.url, entry.mimetype = old.url, old.media_type

    def _merge(self, record: Record, folder: Path) -> None:
        description = description_digest(self._mets)
        is_described_anew = record.copies.get(_DESCRIPTION, description) != description
        record.copies[_DESCRIPTION] = description
        if not (file := folder / "mets.xml").exists():
            write_atomically(file, self._mets.to_xml(xmllint=True))
            return
        self._renew_downloads(folder)
        with editing_mets(file) as mets:
            if is_described_anew:
                replace_description(mets, self._mets)
            own = entries_of(mets)
            # An address that is the same needs no new download.
            downloaded = {
                name: entry
                for name, entry in entries_of(self._mets).items()
                if not entry[2] and own.get(name, ())[:2] == entry[:2]
            }
            copy_entries(self._mets, mets, own | downloaded)
            divs = page_divs(mets)
            for page, given in page_divs(self._mets).items():
                if page in divs:
                    divs[page].attrib.update(given.attrib)
                    divs[page].getparent().append(divs[page])


def _no_image(place: str, page: str) -> str:
    return f"{place}: page {page} has no image with an http or https address"


def _is_ours(file: Listed) -> bool:
    head = read_head(file.path)
    return head is not None and any(step.get("value") == Recognizer.tool for step in steps_in(head))


def _is_same_file(source: Path, copy: Path) -> bool:
    """A copy gets its source's time. A file that is put in the source's place later has a later change of status."""
    given, own = source.stat(), copy.stat()
    is_untouched = (given.st_size, given.st_mtime_ns) == (
        own.st_size,
        own.st_mtime_ns,
    ) and given.st_ctime_ns < own.st_ctime_ns
    return is_untouched or content_of([source]) == content_of([copy])


def _copy_unless_edited(source: Path, place: Path, record: Record, folder: Path) -> None:
    """A file that somebody has changed in the result stays, also if the input's has changed too."""
    copy, copied = folder / place, record.copies.get(str(place))
    if copy.exists() and _is_same_file(source, copy):
        record.copies[str(place)] = copied or content_of([copy])
    elif (
        not copy.exists()
        or copied == content_of([copy])
        or (
            copied is None
            and copy.stat().st_mtime_ns < source.stat().st_mtime_ns
            and place.parts[0] != CORRECTIONS_GROUP
        )
    ):
        copy_atomically(source, copy)
        record.copies[str(place)] = content_of([copy])
    elif copied != content_of([source]):
        record.skipped.append(f"{source}: has changed, but so has its copy {copy}, which stays")
