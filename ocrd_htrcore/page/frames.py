"""Which way round a photo's coordinates are meant: as its pixels are stored, or as its EXIF turns them."""

from pathlib import Path

import cv2
import numpy as np

from ..imaging.files import open_image
from ..imaging.pixels import darkness, rescale
from ..imaging.scan import Scan, exif_orientation
from ..runtime.errors import InputError
from .documents import PageFile
from .xml import LABELME, page_points

_PROPORTION_TOLERANCE = 0.01
_TALLEST_BANNER = 0.12  # of the page's height
_SWAPS_SIDES = 5, 6, 7, 8  # EXIF orientations
_THUMBNAIL = 800  # px
_PAPER_GRAIN = 4  # darkness
_CLEARLY_BETTER = 1.15  # on 41 training pages, the wrong frame never fitted more than 1% better


def has_proportions(size: tuple[float, float], other: tuple[float, float]) -> bool:
    return abs(size[0] * other[1] / (size[1] * other[0]) - 1) <= _PROPORTION_TOLERANCE


def is_derivative(size: tuple[float, float], master: tuple[float, float]) -> bool:
    """A library's copy for the web has another size, and may have a banner below. Viewers then go by the width."""
    return -_PROPORTION_TOLERANCE <= size[1] * master[0] / (size[0] * master[1]) - 1 <= _TALLEST_BANNER


def frame_of(page: PageFile, image_file: Path) -> tuple[bool, tuple[int, int]]:
    """Whether the page was drawn on the image as EXIF turns it, and the image's size that way round."""
    with open_image(image_file) as image:
        orientation, stored = exif_orientation(image), image.size
    if orientation not in range(2, 9):
        return False, stored
    turned = (stored[1], stored[0]) if orientation in _SWAPS_SIDES else stored
    if all(page.size) and has_proportions(page.size, turned) != has_proportions(page.size, stored):
        is_turned = has_proportions(page.size, turned)
    elif page.root.findtext("{*}Metadata/{*}Creator") == LABELME:  # which always applies EXIF
        is_turned = True
    else:
        as_stored, as_turned = (
            _fit_to_ink(page, image_file, size, upright) for size, upright in ((stored, False), (turned, True))
        )
        is_clear = max(as_stored, as_turned) > _CLEARLY_BETTER * min(as_stored, as_turned)
        is_turned = as_turned > as_stored if is_clear else _says_it_is_upright(page)
    return is_turned, turned if is_turned else stored


def _says_it_is_upright(page: PageFile) -> bool:
    """OCR-D's processors ignore EXIF. A person who drew on the stored pixels has turned the page or its baselines."""
    baselines = [points for line in page.page.iter("{*}Baseline") if (points := page_points(line)) is not None]
    run, fall = sum((points[-1] - points[0] for points in baselines), np.zeros(2))
    is_processed = page.root.find("{*}Metadata/{*}MetadataItem[@type='processingStep']") is not None
    return not is_processed and bool(run >= abs(fall)) and abs(float(page.page.get("orientation") or 0)) < 45


def _fit_to_ink(page: PageFile, image_file: Path, size: tuple[int, int], upright: bool) -> float:
    """How much darker the lines, or else the regions, are than their rims. Misplaced outlines cut through ink."""
    grey = Scan.read(image_file, upright, _THUMBNAIL).grey
    grey = rescale(grey, _THUMBNAIL / max(grey.shape))
    ink, rims = darkness(grey, 15), np.zeros_like(grey)
    mask, scale = np.zeros_like(grey), grey.shape[1] / (page.size[0] or size[0])
    for shape in page.page.findall(".//{*}TextLine/{*}Coords") or page.page.findall("{*}TextRegion/{*}Coords"):
        if (points := page_points(shape)) is not None:
            ring = [(points * scale).round().astype(np.int32)]
            cv2.fillPoly(mask, ring, (1,))
            cv2.polylines(rims, ring, True, (1,))
    return (cv2.mean(ink, mask)[0] + _PAPER_GRAIN) / (cv2.mean(ink, rims)[0] + _PAPER_GRAIN)


class UnknownFrame(InputError):
    """The coordinates cannot be laid on the scan."""

    def __init__(self, file: Path, cause: str = "") -> None:
        super().__init__(f"{file}: {cause}" if cause else file)
        self.cause = cause


def fit_to_scan(page: PageFile, size: tuple[int, int]) -> None:
    """Scale the coordinates to the scan, if the page's own size tells how. A scan's DPI is too often wrong to go by."""
    if not all(page.size) and page.unit != "pixel":
        raise UnknownFrame(page.file, f"coordinates in {page.unit}, but no size of the page to scale them by")
    if all(page.size) and not has_proportions(page.size, size):
        raise UnknownFrame(page.file, "image has other proportions than the annotated page")
    page.fit_to(size)
