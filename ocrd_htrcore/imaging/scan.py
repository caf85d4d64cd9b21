"""A page's image, decoded once for all steps."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from ..arrays import Pixels
from .files import open_image
from .pixels import as_grey
from .polarity import is_light_on_dark

_LARGEST_IN_COLOUR = 60_000_000  # pixels; a larger scan keeps its colour at half the size, to fit a worker's memory
_STRIP = 256  # rows that are converted at once, so that no further copy of the whole page is needed
_GREY_MODES = "1", "L", "LA", "La", "LAB"
_EXIF_ANGLES = {3: 180, 6: 90, 8: -90}
_MIN_IS_WHITE = 0  # a TIFF's PhotometricInterpretation


class Scan:
    """8-bit pixels, whatever the file's mode and depth. Transparent parts are white."""

    def __init__(
        self, colour: Pixels, grey: Pixels | None = None, angle: int | None = None, is_bitonal: bool = False
    ) -> None:
        self.colour = colour
        """RGB, or grey if that is all there is. For a huge scan it is smaller than `grey`."""
        self.angle = angle
        """The clockwise turn that EXIF asks for, if the pixels still need it."""
        self.is_bitonal, self._grey = is_bitonal, grey

    @classmethod
    def read(cls, file: Path, upright: bool = False, longest: int | None = None) -> "Scan":
        """`upright` applies EXIF's turn. With `longest`, a JPEG may be shrunk, but not below that many px."""
        with open_image(file) as image:
            if longest:
                image.draft(
                    None,
                    (
                        max(1, image.width * longest // max(image.size)),
                        max(1, image.height * longest // max(image.size)),
                    ),
                )
            return cls.of(image, upright)

    @classmethod
    def of(cls, image: Image.Image, upright: bool = False) -> "Scan":
        """With `upright`, `image` itself is turned as its EXIF asks."""
        is_negative = is_undecoded_negative(image)
        if upright:
            ImageOps.exif_transpose(image, in_place=True)
        angle = _EXIF_ANGLES.get(exif_orientation(image))
        image.load()
        if image.mode.startswith(("I", "F")):
            return cls(_from_deep(image, is_negative), angle=angle)
        if image.mode in _GREY_MODES:
            return cls(_by_strips(image, _grey), angle=angle, is_bitonal=image.mode == "1")
        if image.width * image.height <= _LARGEST_IN_COLOUR:
            return cls(_by_strips(image, _rgb), angle=angle)
        halved = _by_strips(image, lambda strip: np.asarray(Image.fromarray(_rgb(strip)).reduce(2)), 2)
        return cls(halved, _by_strips(image, lambda strip: as_grey(_rgb(strip))), angle)

    @property
    def grey(self) -> Pixels:
        """With OpenCV's weights and rounding, as Calamari makes it."""
        if self._grey is None:
            self._grey = as_grey(self.colour)
        return self._grey

    @cached_property
    def is_negative(self) -> bool:
        """Whether the writing is light on a dark ground."""
        return is_light_on_dark(self.grey)

    @cached_property
    def inverted(self) -> "Scan":
        return Scan(~self.colour, None if self.colour.ndim == 2 else ~self.grey, self.angle, self.is_bitonal)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        height, width = (self.colour if self._grey is None else self._grey).shape[:2]
        return width, height

    @property
    def colour_scale(self) -> float:
        """The factor from the page's coordinates to the pixels of `colour`."""
        return self.colour.shape[1] / self.size[0]


def exif_orientation(image: Image.Image) -> int:
    """1 if nothing is left to turn. Pillow turns a TIFF itself."""
    return 1 if image.format == "TIFF" else image.getexif().get(ExifTags.Base.Orientation, 1)


def _by_strips(image: Image.Image, convert: Callable[[Image.Image], Pixels], shrink: int = 1) -> Pixels:
    pixels = np.zeros(0, np.uint8)
    for top in range(0, image.height, _STRIP):
        strip = convert(image.crop((0, top, image.width, min(top + _STRIP, image.height))))
        if not top:
            pixels = np.empty((-(-image.height // shrink), *strip.shape[1:]), np.uint8)
        pixels[top // shrink :][: len(strip)] = strip
    return pixels


def _on_white(image: Image.Image) -> Image.Image:
    if not image.has_transparency_data:
        return image
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))


def _grey(image: Image.Image) -> Pixels:
    return np.asarray(image.getchannel("L") if image.mode == "LAB" else _on_white(image).convert("L"))


def _rgb(image: Image.Image) -> Pixels:
    opaque = _on_white(image)
    return np.asarray(opaque if opaque.mode == "RGB" else opaque.convert("RGB"))


def is_undecoded_negative(image: Image.Image) -> bool:
    """Pillow inverts a min-is-white TIFF only up to 8 bits."""
    return (
        image.format == "TIFF"
        and image.mode.startswith(("I", "F"))
        and image.getexif().get(ExifTags.Base.PhotometricInterpretation) == _MIN_IS_WHITE
    )


def _from_deep(image: Image.Image, is_negative: bool) -> Pixels:
    """Pillow clips deep images instead of scaling them, and scanners fill 10, 12 or 16 of the bits."""
    strips = (image.crop((0, top, image.width, top + _STRIP)) for top in range(0, image.height, _STRIP))
    highest = max(float(np.asarray(strip).max()) for strip in strips) or 1
    if is_negative and image.mode != "F":  # its darkest ink need not be black
        highest = max(255, 2 ** int(highest).bit_length() - 1)
    grey = _by_strips(image, lambda strip: cv2.convertScaleAbs(np.asarray(strip, np.float32), alpha=255 / highest))
    return 255 - grey if is_negative else grey
