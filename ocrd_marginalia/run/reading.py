"""Reads one page of `marginalia run`, from a scan that is decoded once."""

import logging
import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from ocrd_models.ocrd_page import PageType, PcGtsType

from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.checked import is_own_reading
from ocrd_htrcore.page.derivatives import BinarisedImage, binarised_beside
from ocrd_htrcore.page.documents import blank_page, read_head
from ocrd_htrcore.page.elements import text_regions_in
from ocrd_htrcore.page.textlevels import rebuild_region, region_text
from ocrd_htrcore.runtime.digests import state_of
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.faults import cause_of
from ocrd_htrcore.runtime.files import is_url, write_atomically
from ocrd_htrcore.workspace.corrections import PageVersions, corrected_copies
from ocrd_htrcore.workspace.results import finish_result
from ocrd_htrcore.workspace.stamps import Setup, Stamp

from ..book.record import REPORT_FOLDER
from ..chain import Chain
from ..layout.extraction import page_of
from ..sources.scans import ScanFile
from ..web.pages import state_of_page, write_page_files
from .jobs import Job, ListedSource
from .views import text_file

_log = logging.getLogger(__name__)


class PageReader:
    """Leaves a page's files in the result. It runs in a worker, and never touches the METS."""

    def __init__(self, chain: Chain) -> None:
        self._chain, self._setup = chain, Setup(chain.annotators)

    def is_current(self, job: Job) -> bool:
        if not (stamp := Stamp.of(read_head(job.result))).settings or not _is_whole(job.result):
            return False
        if isinstance(job.source, ScanFile):
            return bool(job.images()) and self._setup.is_current(stamp, [job.source.file])
        with suppress(InputError):
            return self._setup.is_current(stamp, job.source.files_in(job.folder).files)
        return False

    def __call__(self, job: Job) -> str | None:
        """Returns the error, if there is one."""
        try:
            self._read(job)
        except Exception as error:  # whatever it is, it costs this page only
            return cause_of(error, job.page.name)
        return None

    def _read(self, job: Job) -> None:
        if isinstance(job.source, ScanFile):
            stamp, (scan, suffix), listed, earlier = self._setup.stamp([job.source.file]), job.source.decode(), (), None
            document = blank_page("", scan)
            self._chain.annotate(document.get_Page(), scan)
            image = job.source.save(scan, suffix, job.image_stem)
            document.get_Page().imageFilename = str(image.relative_to(job.folder))
            for other in set(job.images()) - {image}:
                other.unlink()
        else:
            listed, earlier = job.source.listed, job.source.earlier  # type: ignore[assignment]
            stamp, document, scan = self._read_listed(job.source, job.folder, job.result)
        self._chain.record_steps(document)
        copies = tuple(corrected_copies(listed, job.page.id, job.folder))
        before = state_of(copies)
        read = partial(self._chain.recognizer.annotate, scan=scan)
        finish_result(document, job.result, stamp, copies, _log, earlier, read)
        if state_of(copies) == before:  # else `update_views` sees to it
            page = page_of(document.get_Page(), job.page.id, job.page.name)
            write_page_files(
                page, scan, state_of_page(PageVersions(job.result, copies, ())), job.folder / REPORT_FOLDER
            )
            write_atomically(text_file(job.folder, job.page), page.text.encode())

    def _read_listed(self, listed: ListedSource, folder: Path, result: Path) -> tuple[Stamp, PcGtsType, Scan]:
        source = listed.files_in(folder)
        stamp = self._setup.stamp(source.files)
        document, scan = source.open(_log)
        page = document.get_Page()
        if not is_url(page.imageFilename):
            page.imageFilename = os.path.relpath(source.scan, folder)
        _forget_own_readings(page)
        binarised = BinarisedImage(page)
        self._chain.annotate(page, scan)
        binarised.restore(scan, binarised_beside(result.relative_to(folder)), folder)
        return stamp, document, scan


def _is_whole(result: Path) -> bool:
    with result.open("rb") as stream:
        stream.seek(max(0, result.stat().st_size - 64))
        return b"PcGts>" in stream.read().replace(b"\0", b"")


def _forget_own_readings(page: PageType) -> None:
    """What we read earlier is read anew. Other engines' text stays."""
    for region, _ in text_regions_in(page):
        before, own = region_text(region), list(filter(is_own_reading, region.TextLine))
        for line in own:
            line.TextEquiv, line.Word = [], []
        if own:
            rebuild_region(region, before, overwrite=False)
