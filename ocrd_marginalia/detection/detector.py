"""The detector: adds a page's notes and pen marks and, if it has no layout yet, its text blocks."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import shapely
from ocrd_models.ocrd_page import PageType

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.geometry.boxes import box_outline
from ocrd_htrcore.geometry.outlines import as_area, as_valid
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.annotator import Annotator
from ocrd_htrcore.page.elements import lines_in, text_regions_in
from ocrd_htrcore.page.polarity import dark_on_light
from ocrd_htrcore.runtime.workers import once_per_process

from ..catalog import DETECT, HOME, find_detector, find_line_finder
from ..layout.marking import marks_in
from ..layout.order import reading_sequence
from ..segmentation.folds import is_on_facing_page
from ..segmentation.learned import LearnedLines
from ..segmentation.posing import set_upright
from ..segmentation.uprighting import UprightPage
from ..segmentation.view import Block, FoundLine
from .classes import NOTES, PEN, Detection, Kind, Outlined
from .columns import Letters, cut_at_channels, parted_at_gutters
from .completion import complete_blocks, with_whole_lines, without_running_text
from .creases import is_crease
from .outlines import InkFitter
from .placement import Placed, place, place_show_through
from .showthrough import without_show_through
from .stages import DetectorStages

_SURELY_WRITTEN = 0.8  # the confidence above which a note is not worth the line finder's time


@dataclass
class Detector(Annotator):
    """Runs the detector's stages on each upright page, fits the finds to their ink and puts them into the PAGE."""

    tool = DETECT
    model: str = "notes"
    threshold: float | None = None  # the model's own, if none is given

    def __post_init__(self) -> None:
        self._stored, self._line_model = find_detector(self.model), find_line_finder(HOME / "lines")
        self._networks = once_per_process(self._load)

    def _load(self) -> tuple[DetectorStages, LearnedLines]:
        device = self._pick_device()
        return DetectorStages.load(self._stored, device), LearnedLines(self._line_model, device)

    @property
    def model_files(self) -> list[Path]:
        return ([self._stored] if isinstance(self._stored, Path) else self._stored.files) + self._line_model.files

    def annotate(self, page: PageType, scan: Scan) -> str:
        _, line_finder = self._networks()
        adds_body, has_lines, notes, ghosts = not text_regions_in(page), bool(lines_in(page)), 0, []
        for upright in set_upright(page, dark_on_light(page, scan), line_finder.glance):
            on_scan = upright.picture.on_scan
            outlined, boxes = self._find(upright)
            placed = [
                Placed(item, on_scan(ring), self._ink_of(ring, upright) if has_lines and item.kind in NOTES else None)
                for item, ring in _in_reading_order(outlined)
            ]
            notes += place(page, placed, adds_body, partial(self.log.warning, "%s: %s", page.imageFilename))
            ghosts += [on_scan(box_outline(*box)) for box in boxes]
        for ghost in ghosts:
            place_show_through(page, ghost)
        return f"{notes} notes, {len(marks_in(page))} marks"

    def _find(self, page: UprightPage) -> tuple[list[Outlined], list[Points]]:
        """All that is on the page with its outlines, and the boxes of text that only shows through.

        Whatever layout the page has plays no part here, so that its notes are those of the bare scan.
        """
        stages, _ = self._networks()
        pixels, grey, lines = page.picture.pixels, page.picture.grey, page.glance.lines
        candidates = stages.candidates(grey)
        found = stages.detect(pixels, self.threshold or stages.threshold, candidates)
        found = [item for item in found if item.kind not in PEN or not is_on_facing_page(item.box, grey, lines)]
        found = [item for item in found if not is_crease(item, lines, page.glance.size)]
        fitter = InkFitter(grey)
        letters = Letters.of(*fitter.strokes(), page.glance.size)
        pieces = cut_at_channels(lines, letters)
        found = parted_at_gutters(without_running_text(found, lines), pieces, letters)
        found = complete_blocks(found, pieces, grey.shape[1])
        ghosts: list[Points] = []
        if stages.inspector:
            # A page without any region goes to the segmenter as a whole, so there a doubtful block gets a look too.
            doubtful = [] if found else [one for one in candidates if one.kind == Kind.TEXT][:1]
            found, ghosts = without_show_through(found, lines, pixels, stages.inspector)
            ghosts += without_show_through(doubtful, lines, pixels, stages.inspector)[1]
        outlined = [(item, fitter.outline(item, [other for other in found if other is not item])) for item in found]
        outlined = [pair for pair in outlined if not stages.inspector or self._is_written(*pair, grey)]
        return with_whole_lines(outlined, pieces), ghosts

    def _ink_of(self, outline: Points, page: UprightPage) -> shapely.Geometry:
        """On the scan: a note's area, less the running text that its outline takes in."""
        area = as_area(outline)
        boxes = (shapely.box(*line) for line in page.glance.lines)
        if running := [box for box in boxes if 0 < box.intersection(area).area < box.area / 2]:
            own = [as_area(line.outline) for line in self._lines_in(area, page.picture.grey)]
            area = area.difference(shapely.union_all(running).difference(shapely.union_all(own)))
        return as_valid(shapely.transform(area, page.picture.on_scan))

    def _lines_in(self, area: shapely.Geometry, grey: Pixels) -> list[FoundLine]:
        _, line_finder = self._networks()
        return line_finder(grey, Block(area, may_turn=True))[0] if area.area else []

    def _is_written(self, found: Detection, outline: Points, grey: Pixels) -> bool:
        """A note in which the line finder sees no writing is no note."""
        if found.kind != Kind.HANDWRITTEN or found.confidence > _SURELY_WRITTEN:
            return True
        return bool(self._lines_in(as_area(outline), grey))


def _in_reading_order(found: list[Outlined]) -> list[Outlined]:
    """Page numbers and running titles come first and catchwords last, so that no column is interrupted."""
    ordered = []
    for kinds in (Kind.PAGE_NUMBER, Kind.HEADER), (Kind.TEXT,), (Kind.CATCHWORD,), NOTES, (Kind.MARK,):
        own = [pair for pair in found if pair[0].kind in kinds]
        ordered += [own[k] for k in reading_sequence([item.box for item, _ in own])]
    return ordered
