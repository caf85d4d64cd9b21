"""`marginalia run`: all three processors on each page, pages in parallel, each scan decoded once."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ocrd import Workspace
from ocrd_models.ocrd_page import PcGtsType
from ocrd_utils import EXT_TO_MIME, pushd_popd

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.imaging.files import to_colour
from ocrd_htrcore.page.documents import open_page, page_for_scan, read_document, register_page, write_page
from ocrd_htrcore.runtime.console import progress_bar, say
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import write_atomically
from ocrd_htrcore.runtime.workers import spread

from ..api import Reader
from ..book.collection import scan_file
from ..layout.content import Page, page_of
from ..web.pages import data_file, write_page_files
from ..web.report import write_index
from .jobs import IMAGE_GROUP, RESULT_GROUP, Job, prepare
from .scans import Scan, save_scan

TEXT_FOLDER, REPORT_FOLDER = Path("text"), Path("report")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Chain:
    workspace: Workspace
    reader: Reader

    def process(self, job: Job) -> str | None:
        """Leave the page's files on disk, the PAGE last. Returns the error, if there is one."""
        try:
            if job.result.exists():  # only its part of the report is missing
                self._report(page_of(read_document(job.result, _log).get_Page(), job.page_id))
                return None
            document = self.reader.annotate(*self._open(job))
            self._report(page := page_of(document.get_Page(), job.page_id))
            write_atomically(Path(TEXT_FOLDER, f"{job.name}.txt"), page.text.encode())
            write_page(document, job.result)
        except Exception as error:  # whatever it is, it costs this page only
            message = str(error) if isinstance(error, InputError) else f"{job.name}: {type(error).__name__}: {error}"
            if isinstance(job.source, Scan) and not job.result.exists() and (copy := _copied_scan(job)):
                copy.unlink()
                return message.replace(str(copy), str(job.source.file))
            return message
        return None

    def _report(self, page: Page) -> None:
        write_page_files(page, scan_file(self.workspace.mets, Path(), page), REPORT_FOLDER)

    def _open(self, job: Job) -> tuple[PcGtsType, Pixels]:
        if isinstance(job.source, Scan):
            return page_for_scan(save_scan(job.source, Path(IMAGE_GROUP, job.image_id)), to_colour)
        file = self.workspace.download_file(next(self.workspace.mets.find_files(ID=job.source)))
        return open_page(self.workspace, file, _log, to_colour)


def run_chain(
    inputs: Sequence[Path], group: str | None, output: Path, settings: dict[str, str], workers: int | None
) -> int:
    """Returns the number of pages that failed."""
    logging.basicConfig(format="%(message)s")
    reader = Reader(**settings)
    fixed_language = [] if settings["language"] == "auto" else [settings["language"]]
    workspace, jobs = prepare(inputs, group, output, (settings["detector"], settings["model"], *fixed_language))
    chain, failed = _Chain(workspace, reader), 0
    with pushd_popd(workspace.directory):
        todo = [job for job in jobs if not _is_done(job)]
        try:
            with (
                spread(chain.process, todo, workers or reader.workers) as results,
                progress_bar("reading pages", len(jobs), len(jobs) - len(todo)) as advance,
            ):
                for result in results:
                    if error := result():
                        say(f"Error: {error}")
                        failed += 1
                    advance()
        finally:
            _register(workspace, jobs)
        labels = [(job.page_id, job.name) for job in jobs if _is_done(job)]
        write_index(Path("mets.xml"), RESULT_GROUP, labels, REPORT_FOLDER)
    earlier = f", {len(jobs) - len(todo)} done before" if len(todo) < len(jobs) else ""
    say(f"{len(todo) - failed} pages read{earlier}, {failed} failed. Workspace: {output}")
    say(f"Text: {output / TEXT_FOLDER}; report: {output / REPORT_FOLDER / 'index.html'}")
    return failed


def _is_done(job: Job) -> bool:
    return job.result.exists() and data_file(REPORT_FOLDER, job.page_id).exists()


def _register(workspace: Workspace, jobs: list[Job]) -> None:
    """List the finished pages in the METS, in the order of the input."""
    done = [job for job in jobs if job.result.exists()]
    listed = {file.ID for file in workspace.mets.find_files(fileGrp=RESULT_GROUP)}
    for job in done:
        if job.result.stem not in listed:
            if isinstance(job.source, Scan) and (image := _copied_scan(job)):
                details = {"local_filename": str(image), "mimetype": EXT_TO_MIME[image.suffix]}
                workspace.add_file(IMAGE_GROUP, file_id=job.image_id, page_id=job.page_id, **details)
            register_page(workspace, job.result, job.page_id)
    if isinstance(jobs[0].source, Scan):  # a page that failed at first must not end up last
        for page in sorted(workspace.mets.get_physical_pages(return_divs=True), key=lambda div: int(div.get("ID")[2:])):
            page.getparent().append(page)
    workspace.save_mets()


def _copied_scan(job: Job) -> Path | None:
    candidates = (Path(IMAGE_GROUP, job.image_id + suffix) for suffix in (".jpg", ".png", ".tif", ".jp2"))
    return next(filter(Path.exists, candidates), None)
