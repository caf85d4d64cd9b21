"""The binarised image that other processors ask for."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from ocrd_models.ocrd_page import AlternativeImageType, PageType

from ..geometry.boxes import bounds
from ..imaging.pixels import binarised
from ..imaging.scan import Scan
from ..runtime.files import write_atomically
from .elements import outline_of, regions_and_lines, regions_in
from .polarity import dark_on_light

_FEATURE = "binarized"


def binarised_beside(result: Path) -> Path:
    return result.with_suffix(".IMG-BIN.png")


def _has_binarised(element: Any) -> bool:
    return any(_FEATURE in (image.comments or "").split(",") for image in element.AlternativeImage)


class BinarisedImage:
    """Made before a page is changed. A wider Border drops cropped images, and new regions have none of their own."""

    def __init__(self, page: PageType) -> None:
        self._page, self._was_there = page, any(map(_has_binarised, [page, *regions_and_lines(page)]))
        self._was_of_page, self._regions = _has_binarised(page), {region.id for region, _ in regions_in(page)}

    def restore(self, scan: Scan, file: Path, workspace: Path = Path()) -> None:
        """If later steps would now miss it, write a new one to `file`, a path from the workspace's folder."""
        page = self._page
        has_grown = any(region.id not in self._regions for region, _ in regions_in(page))
        if not self._was_there or _has_binarised(page) or not (self._was_of_page or has_grown):
            return
        pixels, features = binarised(dark_on_light(page, scan).grey), _FEATURE
        if page.Border:  # OCR-D does not crop it for a step that asks for both features
            left, top, right, bottom = np.maximum(bounds(outline_of(page.Border)), 0).astype(int)
            pixels, features = pixels[top:bottom, left:right], f"cropped,{_FEATURE}"
        write_atomically(workspace / file, cv2.imencode(".png", pixels, [cv2.IMWRITE_PNG_BILEVEL, 1])[1].tobytes())
        page.add_AlternativeImage(AlternativeImageType(filename=file.as_posix(), comments=features))
