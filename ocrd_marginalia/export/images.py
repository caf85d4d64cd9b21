"""Which picture of a page an export points at, or holds."""

import io
import mimetypes
import os
from pathlib import Path
from urllib.parse import quote

from PIL import Image

from ocrd_htrcore.imaging.files import open_image
from ocrd_htrcore.imaging.scan import exif_orientation
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.fetching import without_login
from ocrd_htrcore.runtime.files import is_url
from ocrd_htrcore.workspace.mets import Listed, scans_among
from ocrd_htrcore.workspace.scans import find_scan

from ..book.book import Book
from ..layout.content import Page

FOR_BROWSERS = "image/jpeg", "image/png", "image/webp", "image/gif"
_JPEG_QUALITY = 85


def image_address(book: Book, page: Page) -> tuple[str, str, bool]:
    """The library's own, or else a reference from the workspace; its media type; and whether it has the page's size."""
    scan = _scan_of(book, page)
    remote = [own for own in (scan, *scans_among(book.pages[page.id].listed, previews=False)) if own and own.url]
    if chosen := min(remote, key=lambda own: _type_of(own) not in FOR_BROWSERS, default=None):
        return without_login(chosen.url), _type_of(chosen), chosen == scan
    address = without_login(page.image) if is_url(page.image) else quote(page.image)
    return address, mimetypes.guess_type(page.image)[0] or "", True


def as_jpeg(book: Book, page: Page) -> bytes:
    """The scan's own file if it is a plain JPEG, so that nothing is lost a second time."""
    if (scan := _scan_of(book, page)) and _is_plain_jpeg(file := scan.fetch(), page):
        return file.read_bytes()
    Image.fromarray(book.scan(page).colour).save(stream := io.BytesIO(), "JPEG", quality=_JPEG_QUALITY)
    return stream.getvalue()


def as_bitonal(book: Book, page: Page) -> Image.Image | None:
    """None unless the scan has one bit for each pixel."""
    if (scan := _scan_of(book, page)) is None:
        raise InputError(f"{book.pages[page.id].reading}: its scan {page.image} is not found")
    with open_image(scan.fetch()) as image:
        is_bitonal = image.mode == "1"
    return Image.fromarray(book.scan(page).grey > 0) if is_bitonal else None


def _scan_of(book: Book, page: Page) -> Listed | None:
    versions = book.pages[page.id]
    return find_scan(page.image, (page.width, page.height), versions.reading, versions.listed, book.folder)


def _type_of(scan: Listed) -> str:
    return scan.media_type if "/" in scan.media_type else mimetypes.guess_type(os.fspath(scan.path))[0] or ""


def _is_plain_jpeg(file: Path, page: Page) -> bool:
    with open_image(file) as image:
        is_plain = image.format == "JPEG" and image.mode in ("L", "RGB") and exif_orientation(image) == 1
        return is_plain and image.size == (page.width, page.height)
