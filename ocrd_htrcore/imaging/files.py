"""Scans in any common format, as 8-bit grey or RGB arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, ImageSequence, UnidentifiedImageError

from ..arrays import Pixels
from ..runtime.errors import InputError
from .pixels import rescale

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".jp2", ".bmp", ".webp")
_EXIF_ANGLES = {3: 180, 6: 90, 8: -90}
MAX_PIXELS = 160_000_000
_MAX_COLOUR_PIXELS = 60_000_000  # decoding colour takes 10 bytes a pixel, and a worker has 1.5 GB
Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, MAX_PIXELS)  # else Pillow warns at half of that


@contextmanager
def open_image(file: Path) -> Iterator[Image.Image]:
    """Open an image. Decoding errors inside the block name the file too."""
    name = str(file)
    try:
        # Given a path, Pillow maps an uncompressed TIFF into memory and garbles it if it is tagged as turned.
        with file.open("rb") as stream, Image.open(stream) as image:
            check_size(image.width, image.height, name)
            yield image
    except UnidentifiedImageError:
        raise InputError(f"{name}: not an image in a known format") from None
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{name}: cannot read the image: {getattr(error, 'strerror', None) or error}") from None


def full_frames(image: Image.Image, most: int) -> list[int]:
    """The first `most` pages of a TIFF, without thumbnails and pyramid levels. Other formats have one."""
    frames = [0]
    if image.format == "TIFF":
        for frame, _ in enumerate(ImageSequence.Iterator(image)):
            if len(frames) < most and frame and not image.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1:
                frames.append(frame)
            if len(frames) == most:
                break
        image.seek(0)
    return frames


def check_size(width: int, height: int, name: str) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"{name}: {width} x {height} px is over the limit of {MAX_PIXELS:,} pixels")


def read_grey(file: Path) -> Pixels:
    with open_image(file) as image:
        return to_grey(image)


def read_colour(file: Path, enough: int | None = None, size: tuple[int, int] | None = None) -> Pixels:
    """RGB; or grey, if that is all the file has. A JPEG may be shrunk, but not below `enough` px."""
    with open_image(file) as stored:
        image = as_described(stored, size)
        if enough:
            image.draft(
                None, (image.width * enough // max(image.size) or 1, image.height * enough // max(image.size) or 1)
            )
        return _colour_pixels(image)


def to_colour(image: Image.Image) -> Pixels:
    """RGB; or grey, if that is all the image has or if it is huge."""
    return to_grey(image) if image.width * image.height > _MAX_COLOUR_PIXELS else _colour_pixels(image)


def _colour_pixels(image: Image.Image) -> Pixels:
    if image.mode not in ("RGB", "CMYK", "P", "YCbCr") or image.has_transparency_data:
        return to_grey(image)
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def exif_angle(image: Image.Image) -> int | None:
    """Pillow turns a TIFF itself."""
    return None if image.format == "TIFF" else _EXIF_ANGLES.get(image.getexif().get(ExifTags.Base.Orientation, 1))


def as_described(image: Image.Image, size: tuple[int, int] | None) -> Image.Image:
    """Turned as EXIF asks, if `size` is that of the turned image."""
    is_turned = size != image.size and size == image.size[::-1] and exif_angle(image)
    return ImageOps.exif_transpose(image) if is_turned else image


def to_grey(image: Image.Image, longest: int | None = None) -> Pixels:
    scale = min(1, longest / max(image.size)) if longest else 1
    if image.format == "JPEG":  # skips decoding the colour planes and needless detail
        image.draft("L", (max(1, round(image.width * scale)), max(1, round(image.height * scale))))
    grey = _grey_pixels(image)
    return rescale(grey, longest / max(grey.shape)) if longest and longest < max(grey.shape) else grey


def exact_grey(image: Image.Image) -> Pixels:
    """From the decoded colours, with OpenCV's rounding: the grey that Calamari reads."""
    return cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2GRAY) if image.mode == "RGB" else _grey_pixels(image)


def _grey_pixels(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):
        # Pillow clips deep images instead of scaling them, and scanners fill 10, 12 or 16 of the bits.
        deep = np.asarray(image, np.float32)
        return cv2.convertScaleAbs(deep, alpha=255 / (float(deep.max()) or 1))
    if image.has_transparency_data:
        grey, alpha = image.convert("RGBA").convert("LA").split()
        image = Image.composite(grey, Image.new("L", image.size, 255), alpha)
    return np.asarray(image.getchannel("L") if image.mode == "LAB" else image.convert("L"))
