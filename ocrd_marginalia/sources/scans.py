"""Finds the pages in images, folders and PDFs, and brings each in as an image that every OCR-D tool reads alike."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import ExifTags, Image

from ocrd_htrcore.imaging.files import NoImage, image_suffixes, open_image, page_frames
from ocrd_htrcore.imaging.scan import Scan, is_undecoded_negative
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import atomic_file, copy_atomically, walk

from ..book.record import LIBRARY, PUBLICATION, RECORD, SURVEY
from ..web.report import STAMP
from .pdf import is_pdf, page_count, render_page

MAX_PAGES_PER_FILE = 10_000
_KEPT_FORMATS = {"JPEG": ".jpg", "MPO": ".jpg", "PNG": ".png", "TIFF": ".tif", "JPEG2000": ".jp2"}
KEPT_SUFFIXES = tuple(set(_KEPT_FORMATS.values()))
_OUTPUTS = {
    RECORD: "result of ours",
    LIBRARY: "result of ours",
    STAMP: "report of ours",
    SURVEY: "survey of ours",
    PUBLICATION: "publication of ours",
}
_RAW_AND_RARE = ".jxl", ".djvu", ".dng", ".cr2", ".cr3", ".nef", ".arw", ".eps"  # pictures that we cannot read


@dataclass(frozen=True)
class ScanFile:
    """One page of the input."""

    file: Path
    folders: tuple[str, ...] = ()  # between the input and the file
    number: int | None = None  # in a file of several pages, from 0
    frame: int | None = None  # where `open_image` finds that page

    @property
    def name(self) -> str:
        return self.file.stem if self.number is None else f"{self.file.stem}-{self.number + 1:04}"

    def decode(self, longest: int | None = None) -> tuple[Scan, str | None]:
        """The upright scan; and the suffix under which the file can be copied as it is, if it can.

        `longest` is that of `Scan.read`.
        """
        if is_pdf(self.file):
            return Scan.of(render_page(self.file, self.number or 0)), None
        if longest and self.frame is None:
            return Scan.read(self.file, True, longest), None
        with open_image(self.file, self.frame) as image:
            is_plain = self.number is None and image.getexif().get(ExifTags.Base.Orientation, 1) == 1
            is_plain &= not is_undecoded_negative(image)
            return Scan.of(image, upright=True), _KEPT_FORMATS.get(image.format or "") if is_plain else None

    def save(self, scan: Scan, suffix: str | None, stem: Path) -> Path:
        """With what `decode` gave."""
        target = stem.with_name(stem.name + (suffix or ".png"))
        if suffix:
            copy_atomically(self.file, target)
        else:
            pixels = scan.grey > 0 if scan.is_bitonal else scan.colour if scan.colour_scale == 1 else scan.grey
            with atomic_file(target) as stream:
                Image.fromarray(pixels).save(stream, "PNG", compress_level=1)
        return target


def find_scans(inputs: Sequence[Path], output: Path) -> tuple[list[ScanFile], list[str]]:
    """The pages, and the files and folders that were skipped, each with the cause."""
    scans: dict[tuple[str, int | None], ScanFile] = {}
    skipped: list[str] = []

    def is_input(folder: Path) -> bool:
        if folder.resolve() == output.resolve():
            return False
        if kind := kind_of_output(folder):
            skipped.append(f"{folder}: is a {kind}")
        return not kind

    for path in inputs:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if path.is_dir() and (kind := kind_of_output(path)):
            raise InputError(f"{path}: is a {kind}, not a folder of scans")
        found = []
        for file in sorted(walk(path, is_input), key=natural_order) if path.is_dir() else [path]:
            if pages := pages_of(file, file.relative_to(path).parts[:-1], is_named=file == path):
                found += pages
            else:
                skipped.append(f"{file}: neither an image nor a PDF")
        if not found:
            raise InputError(f"{path}: holds no image or PDF")
        for scan in found:
            scans.setdefault((os.path.abspath(scan.file), scan.number), scan)
    return list(scans.values()), skipped


def kind_of_output(folder: Path) -> str:
    """Empty unless one of our commands wrote it."""
    return next((kind for marker, kind in _OUTPUTS.items() if (folder / marker).exists()), "")


def natural_order(file: Path) -> str:
    """Page 2 comes before page 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(file).lower())


def pages_of(file: Path, folders: tuple[str, ...], is_named: bool) -> list[ScanFile]:
    """A damaged scan counts as one page: it fails again in its turn, and then costs only itself."""
    should_be_scan = is_named or file.suffix.lower() in (*image_suffixes(), *_RAW_AND_RARE, ".pdf")
    if not file.is_file():
        return [ScanFile(file, folders)] if should_be_scan and not file.exists() else []
    try:
        if is_pdf(file):
            frames: list[int | None] = [None] * page_count(file)
        elif len(frames := list(page_frames(file, MAX_PAGES_PER_FILE + 1))) == 1:
            return [ScanFile(file, folders)]
    except InputError as error:
        return [ScanFile(file, folders)] if should_be_scan or not isinstance(error, NoImage) else []
    if len(frames) > MAX_PAGES_PER_FILE:
        raise InputError(f"{file}: has more than the limit of {MAX_PAGES_PER_FILE:,} pages")
    return [ScanFile(file, folders, number, frame) for number, frame in enumerate(frames)]
