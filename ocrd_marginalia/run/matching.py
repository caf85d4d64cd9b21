"""Tells which scans of the input a result has already, so that each keeps its page and its checked lines."""

import itertools
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np

from ocrd_htrcore.imaging.pixels import darkness
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.checked import check_of
from ocrd_htrcore.page.documents import read_head
from ocrd_htrcore.page.elements import lines_in
from ocrd_htrcore.page.frames import has_proportions
from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.digests import content_of
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.workspace.corrections import RESULT_GROUP, corrected_copies, edits_in
from ocrd_htrcore.workspace.mets import page_path
from ocrd_htrcore.workspace.stamps import Stamp

from ..book.record import Record, RecordedPage
from ..sources.scans import ScanFile
from .jobs import Job, text_names

_COMPARED_SIDE = 256  # px, at which two scans are compared: lines of text still show
_SAME_PICTURE = 0.8  # the correlation of their ink


def scan_jobs(scans: Sequence[ScanFile], record: Record, folder: Path) -> list[Job]:
    """Also brings the pages of `record` up to date. Those whose scans have left the input stay in it."""
    sources = [os.path.relpath(scan.file.parent.resolve() / scan.file.name, folder.resolve()) for scan in scans]
    known = _matches(scans, sources, record, folder)
    is_begun = any((folder / page_path(RESULT_GROUP, page.id)).exists() for page in record.pages)
    if record.mets is not None or (is_begun and not known):
        raise InputError(f"{folder}: holds the result of other input; choose a new folder")
    numbers, jobs = itertools.count(max((int(page.id[2:]) for page in record.pages), default=0) + 1), []
    names = Counter(scan.name for scan in scans)
    for k, scan in enumerate(scans):
        page = known.get(k)
        if page and not fits_checked_lines(Job(folder, page, scan)):
            page.name, page.source, page.size = f"{page.name} (replaced)", "", None
            say(f"{scan.file}: shows another page now. The former one has checked lines, and stays as '{page.name}'")
            page = None
        page = page or RecordedPage(f"P_{next(numbers):04}", "", "")
        page.name = "/".join([*scan.folders, scan.name]) if names[scan.name] > 1 else scan.name
        page.source, page.number, page.size = sources[k], scan.number, None
        jobs.append(Job(folder, page, scan))
    record.pages = _in_order([job.page for job in jobs], record.pages, folder)
    for page, text in zip(
        record.pages, text_names([page.name.rpartition("/")[2] for page in record.pages]), strict=True
    ):
        page.text = text
    return jobs


def _matches(
    scans: Sequence[ScanFile], sources: Sequence[str], record: Record, folder: Path
) -> dict[int, RecordedPage]:
    """By the scan's place in the input: the page from the same file, or with the same content, or of the same name."""
    rules: list[tuple[Callable[[RecordedPage], object], Callable[[int], object]]] = [
        (lambda page: (page.source, page.number), lambda k: (sources[k], scans[k].number)),
        (
            lambda page: (_stamp_of(page, folder).inputs, page.number) if page.source else None,
            lambda k: (content_of([scans[k].file]), scans[k].number),
        ),
        (
            lambda page: None if page.source and (folder / page.source).exists() else page.name.rpartition("/")[2],
            lambda k: scans[k].name,
        ),
        (lambda page: page.size, lambda k: scans[k].file.exists() and scans[k].file.stat().st_size),
    ]
    found: dict[int, RecordedPage] = {}
    for key_of_page, key_of_scan in rules:
        taken, free = {page.id for page in found.values()}, defaultdict[object, list[RecordedPage]](list)
        for page in reversed(record.pages):
            if page.id not in taken and (key := key_of_page(page)) is not None:
                free[key].append(page)
        for k in range(len(scans)) if free else ():
            if k not in found and (pages := free.get(key_of_scan(k))):
                found[k] = pages.pop()
    return found


def _stamp_of(page: RecordedPage, folder: Path) -> Stamp:
    return Stamp.of(read_head(folder / page_path(RESULT_GROUP, page.id)))


def _in_order(given: list[RecordedPage], before: list[RecordedPage], folder: Path) -> list[RecordedPage]:
    """A finished page that is not given any more stays after the one that it followed."""
    names, followers, last = {page.id for page in given}, defaultdict(list), ""
    for page in before:
        if page.id in names:
            last = page.id
        elif (folder / page_path(RESULT_GROUP, page.id)).exists():
            followers[last].append(page)
    return followers[""] + [own for page in given for own in (page, *followers[page.id])]


def fits_checked_lines(job: Job) -> bool:
    """False if the page has checked lines, and its scan has been replaced by a picture of something else."""
    assert isinstance(job.source, ScanFile)
    if not job.images() or not job.result.exists() or _stamp_of(job.page, job.folder).has_inputs([job.source.file]):
        return True
    try:
        is_checked_page = has_checked_lines(job.result, corrected_copies((), job.page.id, job.folder))
        return not is_checked_page or is_same_picture(Scan.read(job.images()[0]), job.source.decode()[0])
    except InputError:
        return True  # the page fails in its turn, and nothing of it is replaced


def has_checked_lines(result: Path, copies: Sequence[Path]) -> bool:
    return bool(copies) or any(map(check_of, lines_in(edits_in(result))))


def is_same_picture(one: Scan, other: Scan) -> bool:
    """Whatever their resolution, colours and compression."""
    if not has_proportions(one.size, other.size):
        return False
    size = _COMPARED_SIDE, _COMPARED_SIDE
    inks = (
        darkness(cv2.resize(scan.grey, size, interpolation=cv2.INTER_AREA), 5).astype(np.float32)
        for scan in (one, other)
    )
    # Pages of one book have their lines at the same heights, so only the changes along a line tell them apart.
    first, second = (np.diff(ink, axis=1).ravel() for ink in inks)
    return bool(first @ second >= _SAME_PICTURE * np.linalg.norm(first) * np.linalg.norm(second))
