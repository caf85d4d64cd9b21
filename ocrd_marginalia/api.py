"""Reads an image without a workspace."""

from pathlib import Path
from typing import Any

from ocrd_models.ocrd_page import PageType, PcGtsType
from PIL import Image

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.imaging.files import check_size, to_colour
from ocrd_htrcore.imaging.pixels import as_grey
from ocrd_htrcore.page.documents import blank_page, page_for_scan, scan_of
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.workspace.processor import PageProcessor
from ocrd_htrmix.processor import Recognize

from .layout.content import Page, page_of
from .processors.detect import Detect
from .processors.segment import Segment

__all__ = ["InputError", "Page", "Reader"]


class Reader:
    """The three processors in a row. Keep one for many images: the models load on its first use."""

    def __init__(
        self, model: str | Path = "auto", detector: str | Path = "notes", device: str = "auto", language: str = "auto"
    ) -> None:
        self._processors: list[PageProcessor[Any]] = [
            Detect(None, parameter={"model": str(detector), "device": device}),
            Segment(None, parameter={"level": "line", "device": device}),  # the recogniser makes the words
            Recognize(None, parameter={"model": str(model), "language": language, "device": device}),
        ]

    @property
    def workers(self) -> int:
        """How many processes with such a reader this machine can keep busy."""
        return min(processor.workers for processor in self._processors)

    def read(self, image: str | Path | Image.Image | Pixels) -> Page:
        """`image` is a file, a Pillow image, or a grey or RGB array. Raises `InputError` if it cannot be used."""
        if isinstance(image, str | Path):
            document, scan = page_for_scan(Path(image), to_colour)
        else:
            picture = image if isinstance(image, Image.Image) else _as_image(image)
            check_size(picture.width, picture.height, "the image")
            scan, angle = scan_of(picture.copy(), to_colour)
            document = blank_page("", scan, angle)
        page: PageType = self.annotate(document, scan).get_Page()
        return page_of(page, Path(page.imageFilename).stem)

    def annotate(self, document: PcGtsType, scan: Pixels) -> PcGtsType:
        """`scan` is RGB or grey. Only the detector looks at colour."""
        grey = as_grey(scan)
        for processor in self._processors:
            processor.annotate(document.get_Page(), scan if isinstance(processor, Detect) else grey)
            processor.add_metadata(document)
        return document


def _as_image(pixels: Pixels) -> Image.Image:
    try:
        if not pixels.size or pixels.ndim < 2:
            raise ValueError
        return Image.fromarray(pixels)
    except (TypeError, ValueError):
        raise InputError(f"the image: an array of {pixels.dtype} with the shape {pixels.shape} is none") from None
