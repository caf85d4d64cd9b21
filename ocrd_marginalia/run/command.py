"""`marginalia run`: brings a result up to date with its input, reading pages in parallel."""

import itertools
import logging
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ocrd_models import OcrdMets
from ocrd_utils import EXT_TO_MIME, MIMETYPE_PAGE

from ocrd_htrcore.page.derivatives import binarised_beside
from ocrd_htrcore.page.documents import read_head
from ocrd_htrcore.page.metadata import RECOGNITION
from ocrd_htrcore.runtime.console import progress_bar, say
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import write_atomically
from ocrd_htrcore.runtime.workers import spread
from ocrd_htrcore.workspace.corrections import CORRECTIONS_GROUP, RESULT_GROUP
from ocrd_htrcore.workspace.locking import editing_mets
from ocrd_htrcore.workspace.mets import IMAGE_GROUP, label_of, list_downloads, list_file, page_divs, page_path
from ocrd_htrcore.workspace.tools import own_version

from ..book.record import LIBRARY, RECORD, REPORT_FOLDER, TEXT_FOLDER, Record
from ..chain import Chain
from ..sources.books import BadBook, GivenBook, ScanBook
from ..sources.finding import Shelf, are_scans
from ..sources.scans import find_scans
from .downloads import download_pages
from .importing import Import
from .jobs import Job
from .learning import read_and_learn
from .library import read_books
from .matching import scan_jobs
from .output import claimed
from .reading import PageReader
from .views import text_file, update_views

_NAMED_FILES = 10  # of those skipped; the report lists all


def run_chain(
    inputs: Sequence[Path | str],
    group: str | None,
    output: Path,
    chain: Chain,
    workers: int | None,
    separately: bool = False,
    learn: bool = False,
) -> int:
    """Returns the number of pages and books that failed."""
    logging.basicConfig(format="%(message)s")

    def read(book: GivenBook, folder: Path) -> int:
        read_with = partial(_read_book, book, folder, group, workers=workers)
        return read_and_learn(read_with, chain, folder) if learn else read_with(chain)

    places = list(map(str, inputs))
    _check_apart(places, output)
    is_library = separately or (output / LIBRARY).exists()
    if not is_library and (are_scans(places) or _continues_scans(places, output)):
        return read(ScanBook(places[0], *find_scans(list(map(Path, places)), output)), output)
    books = iter(shelf := Shelf(places, output))
    first = list(itertools.islice(books, 1))
    if is_library or len(places) > 1 or shelf.has_lists or not first:
        return read_books(itertools.chain(first, books), output, read)
    return read(first[0], output)


def _continues_scans(places: list[str], output: Path) -> bool:
    """Release 0.1.0 took the images of several workspaces, or of a folder with a `METS.xml`, for a book of scans."""
    record, first = Record.load(output), Path(places[0])
    is_workspace = len(places) == 1 and (not first.is_dir() or "mets.xml" in os.listdir(first))
    return bool(record and record.mets is None) and not is_workspace and all(map(os.path.exists, places))


def _check_apart(places: list[str], output: Path) -> None:
    """A result may be its own input only as a whole."""
    result = output.resolve()
    for place in filter(os.path.exists, places) if (output / RECORD).exists() else ():
        if result in (path := Path(place).resolve()).parents and path != result / "mets.xml":
            raise InputError(f"{place}: lies inside the result {output}; move it out, or name the result itself")


def _read_book(book: GivenBook, output: Path, group: str | None, chain: Chain, workers: int | None) -> int:
    """Returns the number of pages that failed."""
    if isinstance(book, BadBook):
        raise InputError(book.cause)
    if group and isinstance(book, ScanBook):
        raise InputError(f"-I {group}: only a METS file has file groups, and {book.place} is none")
    source = book if isinstance(book, ScanBook) else Import(book, group)
    with claimed(output, RECORD):
        record = Record.load(output) or Record()
        texts = {page.id: text_file(output, page) for page in record.pages}
        record.failed, record.skipped = {}, source.skipped if isinstance(source, ScanBook) else []
        jobs = scan_jobs(source.scans, record, output) if isinstance(source, ScanBook) else source.jobs(record, output)
        for page in record.pages:
            if texts.get(page.id) not in (None, text_file(output, page)):
                texts[page.id].unlink(missing_ok=True)
        record.save(output)
        record.failed |= download_pages(jobs)
        for cause in record.failed.values():
            say(f"Error: {cause}")
        jobs, reader = [job for job in jobs if job.page.id not in record.failed], PageReader(chain)
        todo = [job for job in jobs if not reader.is_current(job)]
        try:
            read = _read(todo, len(jobs), reader, workers or chain.workers, record)
        finally:
            record.save(output)
            _register(record, output, has_read=bool(todo))
        failed = len(record.failed) + update_views(output)
    _summarise(read, len(jobs) - len(todo), failed, record.skipped, output)
    return failed


def _read(todo: list[Job], total: int, reader: PageReader, workers: int, record: Record) -> int:
    """Returns the number of pages that were read."""
    with spread(reader, todo, workers) as results, progress_bar("reading pages", total, total - len(todo)) as advance:
        for job, result in zip(todo, results, strict=True):
            if error := result():
                say(f"Error: {error}")
                record.failed[job.page.id] = error
            advance()
    return sum(job.page.id not in record.failed for job in todo)


def _register(record: Record, folder: Path, has_read: bool) -> None:
    """List the finished pages in the METS, with their names, in the order of the input."""
    if not (file := folder / "mets.xml").exists():
        empty = OcrdMets.empty_mets()
        empty.unique_identifier = folder.resolve().name
        write_atomically(file, empty.to_xml(xmllint=True))
    with editing_mets(file) as mets:
        for page in record.pages:
            if (head := read_head(folder / (result := page_path(RESULT_GROUP, page.id)))) is None:
                continue
            if record.mets is None:
                image = Path(head.find("{*}Page").get("imageFilename"))
                list_file(mets, IMAGE_GROUP, image.stem, page.id, EXT_TO_MIME[image.suffix], image)
            list_file(mets, RESULT_GROUP, result.stem, page.id, MIMETYPE_PAGE, result)
            if (folder / (binarised := binarised_beside(result))).exists():
                list_file(mets, RESULT_GROUP, binarised.stem, page.id, "image/png", binarised)
            if (folder / (copy := page_path(CORRECTIONS_GROUP, page.id))).exists():  # another tool may have dropped it
                list_file(mets, CORRECTIONS_GROUP, copy.stem, page.id, MIMETYPE_PAGE, copy)
        list_downloads(mets, folder)
        divs = page_divs(mets)
        for order, page in enumerate((page for page in record.pages if page.id in divs), 1):
            div = divs[page.id]
            if record.mets is None:
                div.attrib.update({"ORDER": str(order), "LABEL": page.name})
                div.getparent().append(div)
            elif not label_of(div):
                div.set("LABEL", page.name)
        if has_read:
            _add_agent(mets)


def _add_agent(mets: OcrdMets) -> None:
    notes = [({"option": "output-file-grp"}, RESULT_GROUP)]
    roles = {"_type": "OTHER", "othertype": "SOFTWARE", "role": "OTHER", "otherrole": RECOGNITION}
    mets.add_agent(name=f"marginalia run v{own_version()}", notes=notes, **roles)


def _summarise(read: int, done: int, failed: int, skipped: list[str], output: Path) -> None:
    for entry in skipped[:_NAMED_FILES]:
        say(f"Skipped {entry}")
    if len(skipped) > _NAMED_FILES:
        say(f"Skipped {len(skipped) - _NAMED_FILES} more, which the report names")
    earlier, left_out = f", {done} done before" if done else "", f", {len(skipped)} files skipped" if skipped else ""
    say(f"{read} pages read{earlier}, {failed} failed{left_out}. Workspace: {output}")
    say(f"Text: {output / TEXT_FOLDER}; report: {output / REPORT_FOLDER / 'index.html'}")
