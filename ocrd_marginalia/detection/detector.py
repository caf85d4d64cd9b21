"""The detector: adds a page's notes and pen marks and, if it has no layout yet, its text blocks."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from ocrd_models.ocrd_page import PageType

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.geometry.boxes import bounds, box_outline
from ocrd_htrcore.geometry.outlines import as_area
from ocrd_htrcore.imaging.pixels import as_grey
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.annotator import Annotator
from ocrd_htrcore.page.elements import text_regions_in
from ocrd_htrcore.runtime.workers import once_per_process

from ..catalog import DETECT, HOME, find_detector, find_line_finder
from ..layout.marking import marks_in
from ..segmentation.view import Block
from .classes import Detection, Kind
from .completion import complete_blocks
from .outlines import InkFitter
from .placement import Outlined, place, place_show_through
from .showthrough import without_show_through

if TYPE_CHECKING:
    from ..segmentation.learned import LearnedLines
    from .stages import DetectorStages

_SURELY_WRITTEN = 0.8  # the confidence above which a note is not worth the line finder's time


@dataclass
class Detector(Annotator):
    """Runs the detector's stages on the upright page, fits the finds to their ink and puts them into the PAGE."""

    tool = DETECT
    model: str = "notes"
    threshold: float | None = None  # the model's own, if none is given

    def __post_init__(self) -> None:
        self._stored, self._line_model = find_detector(self.model), find_line_finder(HOME / "lines")
        self._networks = once_per_process(self._load)

    def _load(self) -> tuple["DetectorStages", "LearnedLines"]:
        from ..segmentation.learned import LearnedLines
        from .stages import DetectorStages

        device = self._pick_device()
        return DetectorStages.load(self._stored, device), LearnedLines(self._line_model, device)

    @property
    def model_files(self) -> list[Path]:
        return ([self._stored] if isinstance(self._stored, Path) else self._stored.files) + self._line_model.files

    def annotate(self, page: PageType, scan: Scan) -> str:
        turns = round((page.orientation or 0) / 90) % 4
        upright = np.ascontiguousarray(np.rot90(scan.colour, -turns))
        grey = scan.grey if not turns and scan.colour_scale == 1 else as_grey(upright)
        outlined, ghosts = self._find(upright, grey, needs_blocks=not text_regions_in(page))

        def on_scan(points: Points) -> Points:
            return points_turned_back(points, turns, scan.colour.shape) / scan.colour_scale

        notes = place(
            page,
            [(replace(item, box=bounds(on_scan(item.box.reshape(2, 2)))), on_scan(ring)) for item, ring in outlined],
        )
        for ghost in ghosts:
            place_show_through(page, box_outline(*bounds(on_scan(ghost.reshape(2, 2)))))
        return f"{notes} notes, {len(marks_in(page))} marks"

    def _find(self, upright: Pixels, grey: Pixels, needs_blocks: bool) -> tuple[list[Outlined], list[Points]]:
        """All that is on the page with its outlines, and the boxes of text that only shows through."""
        stages, line_finder = self._networks()
        found = stages.detect(upright, self.threshold or stages.threshold, stages.candidates(grey))
        ghosts: list[Points] = []
        if needs_blocks:
            lines = line_finder.line_boxes(grey)
            found = complete_blocks(found, lines, grey.shape[1])
            if stages.inspector:
                found, ghosts = without_show_through(found, lines, upright, stages.inspector)
        fitter = InkFitter(grey)
        outlined = [(item, fitter.outline(item, [other for other in found if other is not item])) for item in found]
        return [pair for pair in outlined if not stages.inspector or self._is_written(*pair, grey)], ghosts

    def _is_written(self, found: Detection, outline: Points, grey: Pixels) -> bool:
        """A note in which the line finder sees no writing is no note."""
        if found.kind != Kind.HANDWRITTEN or found.confidence > _SURELY_WRITTEN:
            return True
        _, line_finder = self._networks()
        return (area := as_area(outline)).area > 0 and bool(line_finder(grey, Block(area, may_turn=True))[0])


def points_turned_back(points: Points, turns: int, shape: tuple[int, ...]) -> Points:
    """From the scan turned clockwise by quarter turns to the scan itself, which has `shape`."""
    for remaining in range(turns, 0, -1):
        width = shape[0] if remaining % 2 else shape[1]
        points = np.column_stack([points[:, 1], width - points[:, 0]])
    return points
