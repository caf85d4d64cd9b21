"""Finds the pages in images, folders and PDFs, and saves each as an image that every OCR-D tool reads alike."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pypdfium2
from PIL import ExifTags, Image, ImageOps

from ocrd_htrcore.imaging.files import IMAGE_SUFFIXES, check_size, full_frames, open_image, to_grey
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import atomic_file, write_atomically

MAX_PAGES_PER_FILE = 10_000
_KEPT_FORMATS = {"JPEG": ".jpg", "MPO": ".jpg", "PNG": ".png", "TIFF": ".tif", "JPEG2000": ".jp2"}
_PDF_DPI = 300  # for pages that are not one scan


@dataclass(frozen=True)
class Scan:
    file: Path
    frame: int | None = None  # in a PDF or a TIFF of several pages

    @property
    def name(self) -> str:
        return self.file.stem if self.frame is None else f"{self.file.stem}-{self.frame + 1:04}"


def find_scans(inputs: Sequence[Path], output: Path) -> list[Scan]:
    scans: list[Scan] = []
    for path in inputs:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        files = _files_in(path, output) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path}: holds no image or PDF")
        scans += [scan for file in files for scan in _pages_of(file.resolve())]
    return scans


def _files_in(folder: Path, output: Path) -> list[Path]:
    """In natural order, so that page 2 comes before page 10."""
    files = [
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in (*IMAGE_SUFFIXES, ".pdf")
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
        and output.resolve() not in file.resolve().parents
        and file.is_file()
    ]
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(file).lower()))


def _pages_of(file: Path) -> list[Scan]:
    try:
        if file.suffix.lower() == ".pdf":
            with _open_pdf(file) as pdf:
                frames = list(range(len(pdf)))
        else:
            with open_image(file) as image:
                frames = full_frames(image, MAX_PAGES_PER_FILE + 1)
            if frames == [0]:
                return [Scan(file)]
    except InputError:
        return [Scan(file)]  # it fails again in its turn, and then costs only itself
    if len(frames) > MAX_PAGES_PER_FILE:
        raise InputError(f"{file}: has more than the limit of {MAX_PAGES_PER_FILE:,} pages")
    return [Scan(file, frame) for frame in frames]


@contextmanager
def _open_pdf(file: Path) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with pypdfium2.PdfDocument(file) as pdf:
            yield pdf
    except pypdfium2.PdfiumError as error:
        raise InputError(f"{file}: cannot read the PDF: {error}") from None


def save_scan(scan: Scan, stem: Path) -> Path:
    """A plain image is copied as it is; a turned one, or a page of a larger file, becomes a PNG."""
    if scan.file.suffix.lower() == ".pdf":
        return _save_png(_render(scan), stem)
    with open_image(scan.file) as image:
        image.seek(scan.frame or 0)
        check_size(image.width, image.height, str(scan.file))
        turned = image.getexif().get(ExifTags.Base.Orientation, 1) != 1
        if scan.frame is None and not turned and (suffix := _KEPT_FORMATS.get(image.format or "")):
            write_atomically(stem.with_suffix(suffix), scan.file.read_bytes())
            return stem.with_suffix(suffix)
        return _save_png(ImageOps.exif_transpose(image), stem)


def _save_png(image: Image.Image, stem: Path) -> Path:
    if image.mode not in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16"):
        image = image.convert("RGB") if image.mode in ("CMYK", "YCbCr") else Image.fromarray(to_grey(image))
    with atomic_file(stem.with_suffix(".png")) as stream:
        image.save(stream, "PNG", compress_level=1)
    return stem.with_suffix(".png")


def _render(scan: Scan) -> Image.Image:
    """At the resolution of the scan that fills the page."""
    with _open_pdf(scan.file) as pdf:
        page = pdf[scan.frame or 0]
        width, height = page.get_size()
        scales = []
        for picture in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
            (left, bottom, right, top), (columns, rows) = picture.get_bounds(), picture.get_px_size()
            if (area := (right - left) * (top - bottom)) > width * height / 2:
                scales.append((columns * rows / area) ** 0.5)
        scale = max(scales, default=_PDF_DPI / 72) * (1 - 1e-6)  # the renderer rounds sizes up
        check_size(round(width * scale), round(height * scale), f"{scan.file}, page {(scan.frame or 0) + 1}")
        return page.render(scale=scale).to_pil()
