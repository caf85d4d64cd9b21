"""The pages of one group in a workspace, in their order, each with its name and its current text."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ocrd_models import OcrdMets

from ocrd_htrcore.imaging.files import open_image
from ocrd_htrcore.imaging.scan import Scan, exif_orientation
from ocrd_htrcore.page.documents import open_page
from ocrd_htrcore.page.frames import frame_of
from ocrd_htrcore.runtime.console import progress_bar, say
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.workers import spread, worker_count
from ocrd_htrcore.workspace.corrections import PageVersions, pages_of_book
from ocrd_htrcore.workspace.mets import Listed, files_by_page, label_of, mets_in, page_divs, read_mets, scans_among
from ocrd_htrcore.workspace.scans import find_scan

from ..layout.content import Page
from ..layout.extraction import page_of
from .record import Record
from .titles import title_of

Result = TypeVar("Result")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Book:
    """What the report, the exports and the text files all show."""

    file: Path  # the METS
    mets: OcrdMets
    group: str
    pages: dict[str, PageVersions]  # by id
    names: dict[str, str]  # also of pages that have no reading
    record: Record | None  # if `marginalia run` made the workspace

    @classmethod
    def open(cls, path: Path, group: str, may_be_empty: bool = False) -> "Book":
        file = mets_in(path) or path / "mets.xml"
        mets, record = read_mets(file), Record.load(file.parent)
        files = files_by_page(mets, file.parent)
        pages = pages_of_book(files, file.parent, group)
        if not pages and not may_be_empty:
            raise InputError(f"{file}: no PAGE files in group {group}; its groups are {', '.join(mets.file_groups)}")
        recorded = {page.id: page.name for page in record.pages if page.name} if record else {}
        return cls(file, mets, group, pages, recorded | page_names(mets, files, recorded), record)

    @property
    def folder(self) -> Path:
        return self.file.parent

    @property
    def title(self) -> str:
        return title_of(self.mets, self.file, self.record, list(self.names.values()))

    @property
    def unread(self) -> dict[str, str]:
        """By id, the pages that have no reading or only an outdated one, each with the cause."""
        failed = self.record.failed if self.record else {}
        return {page: failed.get(page, "not read") for page in self.names if page not in self.pages or page in failed}

    def read(self, page_id: str) -> Page:
        return page_of(self.pages[page_id].current(_log).get_Page(), page_id, self.names[page_id])

    def scan(self, page: Page, longest: int | None = None) -> Scan:
        """With `longest` it may be smaller than the page, but not below that many px."""
        versions = self.pages[page.id]
        found = find_scan(page.image, (page.width, page.height), versions.reading, versions.listed, self.folder)
        if found is None:
            raise InputError(f"{versions.reading}: its scan {page.image} is not found")
        with open_image(file := found.fetch()) as image:
            is_photo = exif_orientation(image) != 1
        return Scan.read(file, is_photo and frame_of(open_page(versions.reading), file)[0], longest)

    def map(
        self, work: Callable[[Page], Result], page_ids: Iterable[str] | None = None
    ) -> tuple[list[Result], dict[str, str]]:
        """The result for each page, on all cores; and by id the causes of those that failed, which are also printed."""
        results, failed, names = [], {}, list(self.pages if page_ids is None else page_ids)
        with (
            spread(lambda name: work(self.read(name)), names, worker_count("cpu")) as pending,
            progress_bar("pages", len(names)) as advance,
        ):
            for name, result in zip(names, pending, strict=True):
                try:
                    results.append(result())
                except InputError as error:
                    say(f"Error: {error}")
                    failed[name] = str(error)
                advance()
        return results, failed


def page_names(mets: OcrdMets, files: Mapping[str, Sequence[Listed]], known: Mapping[str, str]) -> dict[str, str]:
    """By id: the label in the METS, or else the name in `known`, that of the scan's file, or the id."""
    names = {}
    for page, div in page_divs(mets).items():
        stems = (scan.path.stem for scan in scans_among(files[page]) if not scan.url)
        names[page] = label_of(div) or known.get(page) or next(stems, page)
    return names
