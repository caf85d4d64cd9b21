"""The binarised image that other processors ask for."""

from pathlib import Path
from typing import Any

import cv2
from ocrd_models.ocrd_page import AlternativeImageType, PageType

from ..imaging.pixels import binarised
from ..imaging.scan import Scan
from ..runtime.files import write_atomically
from .elements import regions_and_lines, regions_in
from .polarity import dark_on_light

_FEATURE = "binarized"


def _has_binarised(element: Any) -> bool:
    return any(_FEATURE in (image.comments or "").split(",") for image in element.AlternativeImage)


class BinarisedImage:
    """Made before a page is changed. A wider Border drops cropped images, and new regions have none of their own."""

    def __init__(self, page: PageType) -> None:
        self._page, self._was_there = page, any(map(_has_binarised, [page, *regions_and_lines(page)]))
        self._was_of_page, self._regions = _has_binarised(page), {region.id for region, _ in regions_in(page)}

    def restore(self, scan: Scan, file: Path) -> bool:
        """If later steps would now miss it, write one of the whole scan to `file`, a path in the workspace."""
        page = self._page
        has_grown = any(region.id not in self._regions for region, _ in regions_in(page))
        if not self._was_there or _has_binarised(page) or not (self._was_of_page or has_grown):
            return False
        pixels = binarised(dark_on_light(page, scan).grey)
        write_atomically(file, cv2.imencode(".png", pixels, [cv2.IMWRITE_PNG_BILEVEL, 1])[1].tobytes())
        page.add_AlternativeImage(AlternativeImageType(filename=file.as_posix(), comments=_FEATURE))
        return True
