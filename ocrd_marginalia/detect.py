"""The processor `ocrd-marginalia-detect`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from ocrd_models.ocrd_page import PageType

from ocrd_htrmix.arrays import Pixels, Points
from ocrd_htrmix.images import read_colour
from ocrd_htrmix.page.command import command_for
from ocrd_htrmix.page.elements import text_regions_in
from ocrd_htrmix.page.processor import PageProcessor

from .catalog import DETECT, HOME, find_detector, find_line_finder
from .detection.completion import complete_blocks
from .detection.outlines import InkFitter
from .detection.startup import import_torchvision
from .placement import place

if TYPE_CHECKING:
    from .detection.detector import Detector
    from .segmentation.learned import LearnedLines


class Detect(PageProcessor[tuple["Detector", "LearnedLines"]]):
    name = DETECT

    def setup(self) -> None:
        self._stored = find_detector(self.parameter["model"])

    def load(self) -> tuple["Detector", "LearnedLines"]:
        import_torchvision()
        from .detection.detector import Detector, load_network
        from .segmentation.learned import LearnedLines

        device = self.claim_device()
        return Detector(load_network(self._stored), device), LearnedLines(find_line_finder(HOME / "lines"), device)

    def annotate(self, page: PageType, scan: Pixels) -> str:
        detector, line_finder = self.model
        turns = round((page.orientation or 0) / 90) % 4
        upright = np.ascontiguousarray(np.rot90(scan, -turns))
        seen = (
            np.ascontiguousarray(np.rot90(read_colour(Path(page.imageFilename), size=scan.shape[1::-1]), -turns))
            if detector.wants_colour and page.imageFilename
            else upright
        )
        found = detector.detect(seen, self.parameter["threshold"])
        if not text_regions_in(page):
            found = complete_blocks(found, line_finder.line_boxes(upright), upright.shape[1])
        found = [replace(item, box=turn_back(item.box, turns, scan.shape)) for item in found]
        fitter = InkFitter(scan)
        outlines = [fitter.outline(item, [other for other in found if other is not item]) for item in found]
        return f"{place(page, list(zip(found, outlines, strict=True)))} notes"


def turn_back(box: Points, turns: int, shape: tuple[int, ...]) -> Points:
    """From the scan turned clockwise by quarter turns to the scan itself, which has `shape`."""
    for remaining in range(turns, 0, -1):
        width = shape[0] if remaining % 2 else shape[1]
        box = np.array([box[1], width - box[2], box[3], width - box[0]])
    return box


cli = command_for(Detect)
