"""Looks at one page, in a worker, and leaves a picture of each find."""

import math
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.geometry.boxes import bounds, box_outline
from ocrd_htrcore.geometry.outlines import transform
from ocrd_htrcore.imaging.pixels import rescale
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.documents import blank_page
from ocrd_htrcore.runtime.files import atomic_file
from ocrd_htrcore.workspace.stamps import Setup

from ..layout.extraction import page_of
from ..sources.scans import ScanFile
from .finds import MARK, NOTE, Find, Outcome
from .pages import NEEDED_SIDE
from .recurrence import likeness_of
from .screening import ScreenedDetector

_LONGEST = round(1.25 * NEEDED_SIDE)  # px; a JPEG that is twice as large is decoded at half its size
_CROP = 560  # px, at most
_CONTEXT = 0.025  # around a find, as a share of the page's side
_LEAST_VIEW = 0.2, 0.14  # the width and height of a crop, likewise


class PageInspector:
    """Writes only into the crops of the survey in `folder`."""

    def __init__(self, detector: ScreenedDetector, folder: Path) -> None:
        self.detector, self.setup, self._folder = detector, Setup([detector]), folder

    def __call__(self, source: ScanFile, is_download: bool, crops: str) -> Outcome:
        """The pictures' names begin with `crops`. A download is known by its address, and not by its content."""
        stamp = self.setup.stamp([] if is_download else [source.file])
        scan = source.decode(_LONGEST)[0]
        self.detector.annotate(found := blank_page("", scan).get_Page(), scan)
        page = page_of(found, "", "")
        traces = [(NOTE, own.detection_confidence, own.outline) for own in page.notes if own.kind == NOTE]
        traces += [(MARK, own.detection_confidence, own.outline) for own in page.marks]
        finds = [
            self._find(kind, score or 0, bounds(outline), scan, page.angle, f"{crops}-{number}.jpg")
            for number, (kind, score, outline) in enumerate(traces)
        ]
        return Outcome(finds, stamp)

    def _find(self, kind: str, score: float, box: Points, scan: Scan, angle: float, name: str) -> Find:
        crop, inner = _crop(scan.colour, box * scan.colour_scale, round(angle / 90) % 4)
        with atomic_file(self._folder / name) as stream:
            Image.fromarray(crop).save(stream, "JPEG", quality=80)
        place = (box / np.tile(scan.size, 2)).round(4).tolist()
        return Find(kind, round(score, 3), place, name, inner.round(3).tolist(), likeness_of(scan.grey, box))


def _crop(pixels: Pixels, box: Points, turns: int) -> tuple[Pixels, Points]:
    """The surroundings of the box, turned clockwise by quarter turns; and the box as shares of them."""
    size, side = np.array(pixels.shape[1::-1]), math.sqrt(pixels.shape[0] * pixels.shape[1])
    least = np.multiply(_LEAST_VIEW[::-1] if turns % 2 else _LEAST_VIEW, side)
    view = np.clip(np.maximum(box[2:] - box[:2] + 2 * _CONTEXT * side, least), 1, size).astype(int)
    left, top = corner = np.clip((box[:2] + box[2:] - view) / 2, 0, size - view).astype(int)
    part = pixels[top : top + view[1], left : left + view[0]]
    inner = transform((box_outline(*box) - corner) / view, cv2.getRotationMatrix2D((0.5, 0.5), -90 * turns, 1))
    return np.rot90(rescale(part, _CROP / view.max()) if view.max() > _CROP else part, -turns), bounds(inner)
