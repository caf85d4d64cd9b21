"""Finds the scan that a PAGE or ALTO file was made for, and opens the two together."""

import logging
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from urllib.parse import urlsplit

import numpy as np
from ocrd_models.ocrd_page import PcGtsType

from ..imaging.files import image_suffixes, only_page, open_image
from ..imaging.scan import Scan
from ..page.documents import PageFile, blank_page, open_page, read_head
from ..page.frames import fit_to_scan, frame_of, has_proportions, is_derivative
from ..runtime.digests import digest_of
from ..runtime.errors import InputError
from ..runtime.fetching import Refused
from ..runtime.files import is_url, spellings_of
from .mets import IMAGE_GROUP, Listed, scans_among

_SIZE_TOLERANCE = 2  # px
_SCAN_FOLDER = re.compile("im(a?g|age)|scan|jpe?g|png|tif|bild|facs|orig", re.IGNORECASE)


def find_scan(
    name: str, size: tuple[float, float], page_file: Path, listed: Sequence[Listed] = (), folder: Path | None = None
) -> Listed | None:
    """`name` and `size` are what the page says of it. `listed` are the page's files in the workspace `folder`."""
    entries = [file for file in listed if file.path == page_file]
    is_download, is_alto = any(file.url for file in entries), any(file.is_alto for file in entries)
    scans = scans_among(listed, previews=not is_alto)  # ALTO would fit a thumbnail too

    def may_be_read(path: Path) -> bool:
        """A file from a server must not lead us to files outside the workspace."""
        is_inside = bool(folder) and Path(os.path.abspath(path)).is_relative_to(os.path.abspath(folder or ""))
        return os.path.isfile(path) and (is_inside or not is_download)

    def entry_for(path: Path) -> Listed:
        known = (scan for scan in scans if os.path.abspath(scan.path) == os.path.abspath(path))
        return next(known, None) or Listed("", "", "image", path)

    if by_address := next((scan for scan in scans if name and scan.url == name), None):
        return by_address
    homes = [home for home in (folder, page_file.parent, page_file.absolute().parent.parent) if home]
    paths = (home / spelling for spelling in spellings_of(name) for home in homes)
    if not is_url(name) and (path := next(filter(may_be_read, paths), None)):
        return entry_for(path)
    if scan := _of_size(scans, size):
        return scan
    remote = next((scan for scan in scans if scan.url), None)
    if remote and is_alto:
        return remote  # a library's ALTO names the master from which it was made
    nearby = _nearby(PureWindowsPath(urlsplit(name).path if is_url(name) else name).name, page_file)
    if nearby and may_be_read(nearby):
        return entry_for(nearby)
    if is_url(name) and folder:
        return Listed(
            "", "", "image", folder / IMAGE_GROUP / f"{digest_of(name)}{Path(urlsplit(name).path).suffix}", name
        )
    return remote


def _of_size(scans: Sequence[Listed], size: tuple[float, float]) -> Listed | None:
    """The first with that size, or else the largest with those proportions."""
    sizes = {}
    for scan in scans:
        with suppress(InputError), open_image(scan.path) as image:
            sizes[scan] = image.size
    fitting = [
        scan
        for scan, own in sizes.items()
        if not all(size) or has_proportions(own, size) or has_proportions(own[::-1], size)
    ]
    return max(fitting, key=lambda scan: (sizes[scan] == size, sizes[scan]), default=None)


def _nearby(name: str, page_file: Path) -> Path | None:
    """Exports put the scan beside the XML, one folder up or in a folder of scans, and do not always keep its name."""

    def scan_in(folder: Path) -> Path | None:
        return folder / name if os.path.isfile(folder / name) else image_beside(folder, page_file.stem)

    own = page_file.absolute().parent
    if found := scan_in(own) or scan_in(own.parent):
        return found
    # A folder with annotations of its own is another book.
    others = (other for home in (own, own.parent) for other in home.glob("[!.]*") if os.path.isdir(other))
    matches = [path for other in others if (path := scan_in(other)) and not (other / page_file.name).exists()]
    matches = [path for path in matches if _SCAN_FOLDER.search(path.parent.name)] or matches
    return matches[0] if len(matches) == 1 else None


def image_beside(folder: Path, stem: str) -> Path | None:
    """OCRopus-style tools put `.nrm` or `.bin` before the suffix."""
    endings = (
        infix + own for infix in ("", ".nrm", ".bin") for suffix in image_suffixes() for own in (suffix, suffix.upper())
    )
    return next(filter(os.path.isfile, (folder / (stem + ending) for ending in endings)), None)


@dataclass(frozen=True)
class PageSource:
    """What a step reads for one page of a workspace: a scan, or a PAGE or ALTO file with its scan."""

    folder: Path
    scan: Path
    page_file: Path | None = None

    @classmethod
    def of(cls, source: Listed, listed: Sequence[Listed], folder: Path, any_size: bool = False) -> "PageSource":
        """`listed` are all files of the page. What is only known by its address is downloaded.

        With `any_size`, and for ALTO, another size of a scan will do if the server refuses that one.
        """
        others = [own for own in scans_among(listed, previews=False) if own.url and (any_size or source.is_alto)]
        if source.is_image:
            return cls(folder, _first_served(source, others))
        file = source.fetch()
        if (scan := find_scan(*image_named_in(file), file, listed, folder)) is None:
            raise InputError(f"{file}: its scan {image_named_in(file)[0]} is not found")
        return cls(folder, _first_served(scan, others if source.is_alto else []), file)

    @property
    def files(self) -> list[Path]:
        return [self.scan, self.page_file] if self.page_file else [self.scan]

    def open(self, log: logging.Logger) -> tuple[PcGtsType, Scan]:
        only_page(self.scan)
        name = (
            str(self.scan)
            if self.scan.is_absolute() and not self.folder.is_absolute()
            else os.path.relpath(self.scan, self.folder)
        )
        if self.page_file is None:
            scan = Scan.read(self.scan)
            return blank_page(name, scan), scan
        page = open_page(self.page_file)
        is_turned, size = frame_of(page, self.scan)
        is_other_size = all(page.size) and np.abs(np.subtract(size, page.size)).max() > _SIZE_TOLERANCE
        if page.is_alto and is_other_size and is_derivative(size, page.size):
            page.fit_to(size)
        elif page.unit == "pixel" and is_other_size:
            raise InputError(
                f"{self.scan}: has {size[0]} x {size[1]} px, but {page.file} says {page.size[0]:g} x {page.size[1]:g}"
            )
        elif page.unit != "pixel" or not all(page.size):
            fit_to_scan(page, size)
        is_named = os.path.abspath(self.folder / page.image_name) == os.path.abspath(self.scan)
        if page.is_alto or not (is_named or is_url(page.image_name)):
            page.page.set("imageFilename", name)
        return page.document(log), Scan.read(self.scan, is_turned)


def _first_served(scan: Listed, others: Sequence[Listed]) -> Path:
    """A library may list masters that it keeps to itself."""
    choices = list(dict.fromkeys([scan, *others] if scan.url else [scan]))
    *tried, last = [own for own in choices if own.path.exists()] or choices
    for own in tried:
        with suppress(Refused):
            return own.fetch()
    return last.fetch()


def image_named_in(file: Path) -> tuple[str, tuple[float, float]]:
    """The name and the size that a PAGE or ALTO file gives its scan."""
    with suppress(ValueError):  # `open_page` names the cause
        if (head := read_head(file)) is not None:
            page = PageFile(file, head)
            return page.image_name, page.size
    page = open_page(file)
    return page.image_name, page.size
