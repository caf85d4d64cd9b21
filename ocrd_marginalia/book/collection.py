"""The PAGE files of one group in a workspace, in page order."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ocrd_models import OcrdMets
from ocrd_utils import MIMETYPE_PAGE

from ocrd_htrcore.page.documents import read_document, read_mets
from ocrd_htrcore.runtime.console import progress_bar, say
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.workers import spread, worker_count

from ..layout.content import Page, page_of

Result = TypeVar("Result")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Collection:
    file: Path  # the METS
    mets: OcrdMets
    group: str
    pages: dict[str, Path]

    @classmethod
    def open(cls, path: Path, group: str) -> "Collection":
        file = path / "mets.xml" if path.is_dir() else path
        mets = read_mets(file)
        pages = page_files(mets, file.parent, group)
        if not pages:
            raise InputError(f"{file}: no PAGE files in group {group}; its groups are {', '.join(mets.file_groups)}")
        return cls(file, mets, group, pages)

    @property
    def title(self) -> str:
        return self.file.resolve().parent.name

    def read(self, page_id: str) -> Page:
        return page_of(read_document(self.pages[page_id], _log).get_Page(), page_id)

    def map(self, work: Callable[[Page], Result]) -> tuple[list[Result], int]:
        """The result for each page, on all cores; and the number of pages that failed, each of which is named."""
        results, names = [], list(self.pages)
        with (
            spread(lambda name: work(self.read(name)), names, worker_count("cpu")) as pending,
            progress_bar("pages", len(names)) as advance,
        ):
            for result in pending:
                try:
                    results.append(result())
                except InputError as error:
                    say(f"Error: {error}")
                advance()
        return results, len(names) - len(results)


def page_files(mets: OcrdMets, folder: Path, group: str) -> dict[str, Path]:
    files = {file.pageId: file for file in mets.find_files(mimetype=MIMETYPE_PAGE) if file.fileGrp == group}
    return {
        page: folder / (files[page].local_filename or files[page].url) for page in mets.physical_pages if page in files
    }


def scan_file(mets: OcrdMets, folder: Path, page: Page) -> Path:
    """A PAGE may name its scan by the address from which it was downloaded."""
    listed = None if (folder / page.image).exists() else next(mets.find_files(url=page.image), None)
    return folder / (listed.local_filename if listed and listed.local_filename else page.image)
