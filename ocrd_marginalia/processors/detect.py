"""The processor `ocrd-marginalia-detect`."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from ocrd_models.ocrd_page import PageType

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.geometry.boxes import bounds, box_outline
from ocrd_htrcore.geometry.outlines import as_area
from ocrd_htrcore.imaging.files import to_colour
from ocrd_htrcore.imaging.pixels import as_grey
from ocrd_htrcore.page.documents import ToGrey
from ocrd_htrcore.page.elements import text_regions_in
from ocrd_htrcore.workspace.command import command_for
from ocrd_htrcore.workspace.processor import PageProcessor

from ..catalog import DETECT, HOME, find_detector, find_line_finder
from ..detection.classes import Detection, Kind
from ..detection.completion import complete_blocks
from ..detection.outlines import InkFitter
from ..detection.placement import marks_in, place, place_show_through
from ..detection.showthrough import without_show_through
from ..detection.startup import import_torchvision
from ..segmentation.view import Block

if TYPE_CHECKING:
    from ..detection.stages import Detector
    from ..segmentation.learned import LearnedLines

_SURELY_WRITTEN = 0.8  # the confidence above which a note is not worth the line finder's time


class Detect(PageProcessor[tuple["Detector", "LearnedLines"]]):
    name = DETECT

    def setup(self) -> None:
        self._stored = find_detector(self.parameter["model"])

    @property
    def grey(self) -> ToGrey:
        return to_colour

    def load(self) -> tuple["Detector", "LearnedLines"]:
        import_torchvision()
        from ..detection.stages import Detector
        from ..segmentation.learned import LearnedLines

        device = self.claim_device()
        return Detector.load(self._stored, device), LearnedLines(find_line_finder(HOME / "lines"), device)

    def annotate(self, page: PageType, scan: Pixels) -> str:
        """`scan` is RGB or grey."""
        detector, line_finder = self.model
        turns = round((page.orientation or 0) / 90) % 4
        upright = np.ascontiguousarray(np.rot90(scan, -turns))
        grey = as_grey(upright)
        found = detector.detect(upright, self.parameter.get("threshold", detector.threshold), detector.candidates(grey))
        ghosts: list[Points] = []
        if not text_regions_in(page):
            lines = line_finder.line_boxes(grey)
            found = complete_blocks(found, lines, grey.shape[1])
            if detector.inspector:
                found, ghosts = without_show_through(found, lines, upright, detector.inspector)
        fitter = InkFitter(grey)
        outlined = [(item, fitter.outline(item, [other for other in found if other is not item])) for item in found]
        if detector.inspector:
            outlined = [pair for pair in outlined if self._is_written(*pair, grey)]
        turned = [
            (replace(item, box=turn_back(item.box, turns, scan.shape)), points_turned_back(outline, turns, scan.shape))
            for item, outline in outlined
        ]
        notes = place(page, turned)
        for ghost in ghosts:
            place_show_through(page, box_outline(*turn_back(ghost, turns, scan.shape)))
        return f"{notes} notes, {len(marks_in(page))} marks"

    def _is_written(self, found: Detection, outline: Points, grey: Pixels) -> bool:
        """A note in which the line finder sees no writing is no note."""
        if found.kind != Kind.HANDWRITTEN or found.confidence > _SURELY_WRITTEN:
            return True
        return (area := as_area(outline)).area > 0 and bool(self.model[1](grey, Block(area, may_turn=True))[0])


def turn_back(box: Points, turns: int, shape: tuple[int, ...]) -> Points:
    return bounds(points_turned_back(box.reshape(2, 2), turns, shape))


def points_turned_back(points: Points, turns: int, shape: tuple[int, ...]) -> Points:
    """From the scan turned clockwise by quarter turns to the scan itself, which has `shape`."""
    for remaining in range(turns, 0, -1):
        width = shape[0] if remaining % 2 else shape[1]
        points = np.column_stack([points[:, 1], width - points[:, 0]])
    return points


cli = command_for(Detect)
