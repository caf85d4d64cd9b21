"""Prepares the output workspace of `marginalia run` and lists its pages."""

import hashlib
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ocrd import Resolver, Workspace
from ocrd_models import OcrdMets
from ocrd_utils import MIMETYPE_PAGE, make_xml_id

from ocrd_htrcore.page.documents import page_path, read_mets
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import atomic_file, read_text, write_atomically

from .scans import Scan, find_scans

IMAGE_GROUP, RESULT_GROUP = "OCR-D-IMG", "OCR-D-OCR"
_SCAN_GROUPS = IMAGE_GROUP, "IMG", "ORIGINAL", "MAX", "DEFAULT"
_STAMP = ".marginalia-run"


@dataclass(frozen=True)
class Job:
    page_id: str
    name: str  # of its text file
    source: Scan | str  # a scan to bring in, or the id of a file in the METS

    @property
    def image_id(self) -> str:
        return f"{IMAGE_GROUP}_{self.page_id}"

    @property
    def result(self) -> Path:
        return page_path(RESULT_GROUP, make_xml_id(f"{RESULT_GROUP}_{self.page_id}"))


def prepare(inputs: Sequence[Path], group: str | None, output: Path, settings: object) -> tuple[Workspace, list[Job]]:
    """A new workspace, or the one that an earlier run with the same input and settings began."""
    path = inputs[0] / "mets.xml" if (inputs[0] / "mets.xml").is_file() else inputs[0]
    if len(inputs) == 1 and path.suffix.lower() == ".xml":
        mets = read_mets(path)
        jobs = _mets_jobs(mets, path, group)
        _claim(output, jobs, [path.resolve()] * len(jobs), settings)
        if not (output / "mets.xml").exists():
            _copy_files(mets, path, output)
    elif group:
        raise InputError(f"-I {group}: only a METS file has file groups")
    else:
        scans = find_scans(inputs, output)
        names = _distinct([scan.name for scan in scans])
        jobs = [Job(f"P_{k:04}", name, scan) for k, (name, scan) in enumerate(zip(names, scans, strict=True), 1)]
        _claim(output, jobs, [scan.file for scan in scans], settings)
        mets = OcrdMets.empty_mets()
        mets.unique_identifier = output.resolve().name
    if not (output / "mets.xml").exists():
        write_atomically(output / "mets.xml", mets.to_xml(xmllint=True))
    return Workspace(Resolver(), str(output.resolve()), read_mets(output / "mets.xml")), jobs


def _claim(output: Path, jobs: list[Job], files: list[Path], settings: object) -> None:
    """Take an empty folder, or one begun with the same input. Only the files of unfinished pages may have changed."""
    run = hashlib.sha256(repr((jobs, files, settings)).encode()).hexdigest()
    states = [f"{file.stat().st_size} {file.stat().st_mtime_ns}" for file in files]
    if (output / _STAMP).exists():
        former_run, *former_states = read_text(output / _STAMP).split("\n")
        if former_run != run:
            raise InputError(f"{output}: holds a run with other input or settings; choose a new folder")
        for job, file, state, former in zip(jobs, files, states, former_states, strict=True):
            if state != former and (isinstance(job.source, str) or (output / job.result).exists()):
                raise InputError(f"{file}: has changed since it was read into {output}; choose a new folder")
    elif output.is_file() or any(not entry.name.endswith(".partial") for entry in output.glob("*")):
        raise InputError(f"{output}: exists and is not empty; choose a new folder")
    write_atomically(output / _STAMP, "\n".join([run, *states]).encode())


def _mets_jobs(mets: OcrdMets, path: Path, group: str | None) -> list[Job]:
    if RESULT_GROUP in mets.file_groups:
        raise InputError(f"{path}: already has the group {RESULT_GROUP}")
    with_scans = [name for name in mets.file_groups if any(mets.find_files(fileGrp=name, mimetype="//image/.*"))]
    group = group or next((name for name in (*_SCAN_GROUPS, *with_scans) if name in with_scans), IMAGE_GROUP)
    files = [file for kind in ("//image/.*", MIMETYPE_PAGE) for file in mets.find_files(fileGrp=group, mimetype=kind)]
    by_page = {file.pageId: file.ID for file in files if file.pageId}  # PAGE wins over a derived image
    if not by_page:
        raise InputError(
            f"{path}: no pages in file group {group}; its groups are {', '.join(mets.file_groups) or 'none'}"
        )
    pages = [page for page in mets.physical_pages if page in by_page]
    names = _distinct([Path(page).name for page in pages])
    return [Job(page, name, by_page[page]) for page, name in zip(pages, names, strict=True)]


def _copy_files(mets: OcrdMets, path: Path, output: Path) -> None:
    for file in mets.find_files():
        name = file.local_filename or (file.url if "://" not in (file.url or "://") else None)
        if name and (path.parent / name).is_file():
            target = (output / name).resolve()
            if output.resolve() not in target.parents:
                # It lies outside the workspace, and stays there.
                file.local_filename = str((path.parent / name).resolve())
                continue
            with (path.parent / name).open("rb") as source, atomic_file(target) as copy:
                shutil.copyfileobj(source, copy)


def _distinct(names: list[str]) -> list[str]:
    """Where names repeat, the page number goes before all of them."""
    repeats = max(Counter(name.casefold() for name in names).values()) > 1
    return [f"{k:04}-{name}" for k, name in enumerate(names, 1)] if repeats else names
