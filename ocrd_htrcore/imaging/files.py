"""Opens image files, and the single pages of those that have several."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import BinaryIO, cast

import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError
from PIL.TiffImagePlugin import ImageFileDirectory_v2

from ..runtime.errors import InputError
from ..runtime.limits import MAX_PIXELS

pillow_heif.register_heif_opener()

_NO_PICTURES = {"EPS", "WMF", "MPEG", "BUFR", "GRIB", "HDF5"}  # EPS is a program; Pillow only identifies the others
_PAGED_FORMATS = {"GIF", "PNG", "WEBP", "AVIF", "HEIF", "DCX"}  # in others, further frames are previews or layers
_REDUCED_COPY = 1  # the bit of a TIFF's NewSubfileType
_BIG_TIFF = 43


class NoImage(InputError):
    """The file is in no image format at all, as opposed to a damaged image."""


@cache
def image_suffixes() -> tuple[str, ...]:
    """Those of all formats that are read, the usual ones for scans first."""
    known = [suffix for suffix, name in Image.registered_extensions().items() if name in _formats()]
    return tuple(dict.fromkeys([".jpg", ".jpeg", ".png", ".tif", ".tiff", ".jp2", *known]))


@cache
def _formats() -> list[str]:
    Image.init()
    return [name for name in Image.ID if name not in _NO_PICTURES]


@contextmanager
def open_image(file: Path, frame: int | None = None) -> Iterator[Image.Image]:
    """`frame` is one of `page_frames`. Decoding errors inside the block name the file too."""
    name = str(file)
    try:
        # Given a path, Pillow maps an uncompressed TIFF into memory and garbles it if it is tagged as turned.
        with file.open("rb") as stream:
            is_tiff_page = frame is not None and _tiff_header(stream) is not None
            source = _TiffFrom(stream, frame or 0) if is_tiff_page else stream
            with Image.open(cast(BinaryIO, source), formats=_formats()) as image:
                if frame and not is_tiff_page:
                    image.seek(frame)
                check_size(image.width, image.height, name)
                yield image
    except UnidentifiedImageError:
        raise NoImage(f"{name}: not an image in a known format") from None
    except (OSError, SyntaxError, EOFError, Image.DecompressionBombError) as error:
        raise InputError(f"{name}: cannot read the image: {getattr(error, 'strerror', None) or error}") from None


def page_frames(file: Path, most: int) -> list[int]:
    """The first `most` pages of an image file, without thumbnails and pyramid levels. In a TIFF these are offsets."""
    with open_image(file) as image, file.open("rb") as stream:
        if (header := _tiff_header(stream)) is None:
            count = getattr(image, "n_frames", 1) if image.format in _PAGED_FORMATS else 1
            return list(range(min(count, most)))
        # Pillow would walk through all earlier pages to reach each one.
        directory, frames, seen = ImageFileDirectory_v2(header), list[int](), set()
        while (offset := directory.next) and offset not in seen and len(frames) < most:
            seen.add(offset)
            stream.seek(offset)
            directory.load(stream)
            if not frames or not directory.get(ExifTags.Base.NewSubfileType, 0) & _REDUCED_COPY:
                frames.append(offset)
        return frames


def only_page(file: Path) -> Path:
    """Returns the file, unless it has several pages."""
    if len(page_frames(file, 2)) > 1:
        raise InputError(f"{file}: holds several pages; 'marginalia run' splits such a file")
    return file


def check_size(width: int, height: int, name: str) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"{name}: {width} x {height} px is over the limit of {MAX_PIXELS:,} pixels")


def _tiff_header(stream: BinaryIO) -> bytes | None:
    start = stream.read(16)
    stream.seek(0)
    if start[:4] not in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"):
        return None
    return start if _BIG_TIFF in start[2:4] else start[:8]


class _TiffFrom:
    """A TIFF file whose header points at a later page as its first. The pointer is the header's second half."""

    def __init__(self, stream: BinaryIO, offset: int) -> None:
        header = _tiff_header(stream) or b""
        half = len(header) // 2
        self._header = header[:half] + offset.to_bytes(half, "little" if header.startswith(b"II") else "big")
        self._stream, self.seek, self.tell, self.fileno = stream, stream.seek, stream.tell, stream.fileno

    def read(self, size: int = -1) -> bytes:
        start, data = self.tell(), self._stream.read(size)
        replaced = self._header[start : start + len(data)]
        return replaced + data[len(replaced) :]
