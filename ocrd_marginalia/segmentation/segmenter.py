"""The segmenter: gives a page's regions their lines, and the lines their words."""

import copy
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import shapely
from ocrd_models.ocrd_page import BaselineType, PageType, TextLineType, TextRegionType, WordType

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.geometry.boxes import bounds
from ocrd_htrcore.geometry.outlines import as_area, fit_baseline, fit_outlines
from ocrd_htrcore.imaging.lineformat import LineFormat
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.annotator import Annotator
from ocrd_htrcore.page.checked import check_time, date_checks
from ocrd_htrcore.page.elements import Identifiers, area_of, content_area, coords, regions_in, text_regions_in
from ocrd_htrcore.page.grafting import graft_checked
from ocrd_htrcore.page.lines import cut_lines
from ocrd_htrcore.page.order import enter_reading_order
from ocrd_htrcore.page.xml import points_text
from ocrd_htrcore.runtime.workers import once_per_process
from ocrd_htrmix.catalog.finding import find_word_splitter
from ocrd_htrmix.engines.interface import Spans

from ..catalog import SEGMENT, find_line_finder
from ..layout.marking import marks_in
from ..layout.order import reading_sequence
from .blocks import blocks_of
from .projection import project_lines, project_words
from .view import Block, FoundLine, as_one_line

_UNDERLINING = 2.5  # a mark so many times as wide as high may be that
_LEAST_AREA = 9  # square pixels; a smaller region holds no line
_PROJECTION_HEIGHT = 64  # px, of the line images in which projection finds words


@dataclass(frozen=True)
class _Method:
    lines: Callable[[Pixels, Block], tuple[list[FoundLine], float]]
    words: Callable[[Sequence[Pixels]], Sequence[Spans]]
    word_height: int  # of the line images that `words` takes


@dataclass
class Segmenter(Annotator):
    """Adds lines to the regions that have none, and words to the lines. A page without regions gets those too."""

    tool = SEGMENT
    method: str = "baselines"
    level: str = "word"
    model: str = "lines"
    word_model: str = "words"
    overwrite_lines: bool = False

    def __post_init__(self) -> None:
        self._line_model, self._word_model = find_line_finder(self.model), find_word_splitter(self.word_model, SEGMENT)
        self._method = once_per_process(self._load)

    def _load(self) -> _Method:
        if self.method == "projection":
            return _Method(project_lines, lambda inks: list(map(project_words, inks)), _PROJECTION_HEIGHT)
        from ocrd_htrmix.engines.ctc.network import WordNet
        from ocrd_htrmix.engines.ctc.words import WordSplitter

        from .learned import LearnedLines

        device = self._pick_device()
        return _Method(LearnedLines(self._line_model, device), WordSplitter(self._word_model, device), WordNet.height)

    @property
    def model_files(self) -> list[Path]:
        return self._line_model.files + self._word_model.files

    def annotate(self, page: PageType, scan: Scan) -> str:
        removed = _remove_lines(page) if self.overwrite_lines else None
        ids = Identifiers(page)
        fill = self._fill_regions if any(regions_in(page)) else self._fill_page
        lines = fill(page, scan.grey, ids)
        if removed:
            graft_checked(removed, page)
        words = self._add_words(page, scan) if self.level == "word" else 0
        return f"{lines} lines and {words} words added"

    def _fill_regions(self, page: PageType, scan: Pixels, ids: Identifiers) -> int:
        regions = text_regions_in(page)
        areas = [area_of(region, page) for region, _ in regions]
        neighbours, count = shapely.STRtree(areas), 0
        signs = _signs_on(page)
        # Small regions go first, so that a note keeps its lines from the block whose outline it overlaps.
        for k in sorted(range(len(regions)), key=lambda k: areas[k].area):
            region, angle = regions[k]
            if region.TextLine or region.TextRegion:
                continue
            if areas[k].area < _LEAST_AREA:
                self.log.warning("%s: skipping region %s: no area on the page", page.imageFilename, region.id)
                continue
            others = [area_of(line, page) for n in neighbours.query(areas[k]) for line in _running_lines(regions[n][0])]
            block = Block(areas[k], angle, region.orientation is None, shapely.union_all(others + signs))
            is_initial = _is_initial(region)
            lines, found_angle = ([as_one_line(block)], angle) if is_initial else self._method().lines(scan, block)
            if found_angle != angle:
                region.orientation = _page_angle(found_angle)
            count += _add_lines(region, areas[k], lines, ids)
        return count

    def _fill_page(self, page: PageType, scan: Pixels, ids: Identifiers) -> int:
        area = content_area(page)
        if area.area < _LEAST_AREA:
            return 0
        lines, angle = self._method().lines(
            scan, Block(area, page.orientation or 0, page.orientation is None, is_region=False)
        )
        blocks, count = blocks_of(lines), 0
        for k in reading_sequence([bounds(outline) for outline, _ in blocks], angle):
            if (outline := fit_outlines([blocks[k][0]], area)[0]) is not None:
                region = TextRegionType(id=ids.new("text"), type_="paragraph", Coords=coords(outline))
                region.orientation = None if angle == (page.orientation or 0) else _page_angle(angle)
                count += _add_lines(region, as_area(outline), blocks[k][1], ids)
                page.add_TextRegion(region)
        enter_reading_order(page, {}, ids)
        return count

    def _add_words(self, page: PageType, scan: Scan) -> int:
        def is_wanted(region: TextRegionType, line: TextLineType) -> bool:
            return not line.Word

        method, ids = self._method(), Identifiers(page)
        regions = cut_lines(page, scan, is_wanted, LineFormat(method.word_height), partial(self._skip_line, page))
        cuts = [pair for _, lines in regions for pair in lines]
        for (line, image), spans in zip(cuts, method.words([image.ink for _, image in cuts]), strict=True):
            fitted = fit_outlines([image.slice_outline(*span) for span in spans], area_of(line, page))
            line.Word = [WordType(id=ids.new(f"{line.id}_w"), Coords=coords(o)) for o in fitted if o is not None]
        return sum(len(line.Word) for line, _ in cuts)


def _remove_lines(page: PageType) -> PageType:
    """Returns a page that holds the removed lines, from which the checked ones can come back."""
    removed = PageType(imageWidth=page.imageWidth, imageHeight=page.imageHeight)
    date_checks(page, check_time(time.time()))
    for region, _ in text_regions_in(page):
        if region.TextLine:
            removed.add_TextRegion(former := copy.copy(region))
            former.TextRegion, region.TextLine, region.TextEquiv = [], [], []
    return removed


def _signs_on(page: PageType) -> list[shapely.Geometry]:
    """The detector's crosses, braces and manicules, which are no lines. Other marks may lie over text."""
    areas = [area_of(mark, page) for mark in marks_in(page) if mark.Coords and mark.Coords.conf is not None]
    sizes = [np.ptp(np.reshape(area.bounds, (2, 2)), axis=0) for area in areas]
    across = round((page.orientation or 0) / 90) % 2
    return [area for area, size in zip(areas, sizes, strict=True) if size[across] < _UNDERLINING * size[1 - across]]


def _running_lines(region: TextRegionType) -> list[TextLineType]:
    """An initial's outline often takes in the short lines beside it, which are not its own."""
    return [] if _is_initial(region) else region.TextLine


def _is_initial(region: TextRegionType) -> bool:
    return region.type_ == "drop-capital"


def _add_lines(region: TextRegionType, area: shapely.Geometry, lines: list[FoundLine], ids: Identifiers) -> int:
    for line, outline in zip(lines, fit_outlines([line.outline for line in lines], area), strict=True):
        if outline is not None and (baseline := fit_baseline(line.baseline, outline)) is not None:
            element = TextLineType(id=ids.new(f"{region.id}_l"), Coords=coords(outline))
            element.Baseline = BaselineType(points=points_text(baseline))
            region.add_TextLine(element)
    if region.textLineOrder == "bottom-to-top":
        region.TextLine.reverse()
    return len(region.TextLine)


def _page_angle(angle: float) -> float:
    """PAGE wants more than -180 and at most 180 degrees."""
    return round(180 - (180 - angle) % 360, 1)
