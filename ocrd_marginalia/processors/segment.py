"""The processor `ocrd-marginalia-segment`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from ocrd_models.ocrd_page import BaselineType, PageType, TextLineType, TextRegionType, WordType

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.geometry.boxes import bounds
from ocrd_htrcore.geometry.outlines import as_area, fit_baseline, fit_outlines
from ocrd_htrcore.imaging.lineformat import LineFormat
from ocrd_htrcore.page.elements import (
    Identifiers,
    area_of,
    content_area,
    coords,
    points_text,
    regions_in,
    text_regions_in,
)
from ocrd_htrcore.page.lines import cut_regions
from ocrd_htrcore.page.order import enter_reading_order
from ocrd_htrcore.workspace.command import command_for
from ocrd_htrcore.workspace.processor import PageProcessor
from ocrd_htrmix.catalog.finding import find_word_splitter
from ocrd_htrmix.engines.interface import Spans

from ..catalog import SEGMENT, find_line_finder
from ..detection.placement import marks_in
from ..layout.order import reading_sequence
from ..segmentation.blocks import blocks_of
from ..segmentation.projection import project_lines, project_words
from ..segmentation.view import Block, FoundLine, as_one_line

_UNDERLINING = 2.5  # a mark so many times as wide as high may be that


@dataclass(frozen=True)
class Method:
    lines: Callable[[Pixels, Block], tuple[list[FoundLine], float]]
    words: Callable[[Sequence[Pixels]], Sequence[Spans]]
    word_height: int  # of the line images that `words` takes


class Segment(PageProcessor[Method]):
    name = SEGMENT

    def setup(self) -> None:
        self._line_model = find_line_finder(self.parameter["model"])
        self._word_model = find_word_splitter(self.parameter["word_model"], SEGMENT)

    def load(self) -> Method:
        if self.parameter["method"] == "projection":
            return Method(project_lines, lambda inks: list(map(project_words, inks)), 64)
        from ocrd_htrmix.engines.ctc.network import WordNet
        from ocrd_htrmix.engines.ctc.words import WordSplitter

        from ..segmentation.learned import LearnedLines

        device = self.claim_device()
        return Method(LearnedLines(self._line_model, device), WordSplitter(self._word_model, device), WordNet.height)

    def annotate(self, page: PageType, scan: Pixels) -> str:
        if self.parameter["overwrite_lines"]:
            for region, _ in text_regions_in(page):
                if region.TextLine:
                    region.TextLine, region.TextEquiv = [], []
        ids = Identifiers(page)
        lines = self._fill_regions(page, scan, ids) if any(regions_in(page)) else self._fill_page(page, scan, ids)
        words = self._add_words(page, scan, ids) if self.parameter["level"] == "word" else 0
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
            if areas[k].area < 9:
                self.logger.warning("%s: skipping region %s: no area on the page", page.imageFilename, region.id)
                continue
            others = [area_of(line, page) for n in neighbours.query(areas[k]) for line in _running_lines(regions[n][0])]
            block = Block(areas[k], angle, region.orientation is None, shapely.union_all(others + signs))
            is_initial = region.type_ == "drop-capital"
            lines, found_angle = ([as_one_line(block)], angle) if is_initial else self.model.lines(scan, block)
            if found_angle != angle:
                region.orientation = _page_angle(found_angle)
            count += _add_lines(region, areas[k], lines, ids)
        return count

    def _fill_page(self, page: PageType, scan: Pixels, ids: Identifiers) -> int:
        area = content_area(page)
        if area.area < 9:
            return 0
        lines, angle = self.model.lines(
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

    def _add_words(self, page: PageType, scan: Pixels, ids: Identifiers) -> int:
        regions = [(r, angle, [line for line in r.TextLine if not line.Word]) for r, angle in text_regions_in(page)]
        cuts = cut_regions(page, scan, regions, LineFormat(self.model.word_height), self.logger)
        cut = [pair for lines in cuts for pair in lines]
        for (line, image), spans in zip(cut, self.model.words([image.ink for _, image in cut]), strict=True):
            fitted = fit_outlines([image.slice_outline(*span) for span in spans], area_of(line, page))
            line.Word = [WordType(id=ids.new(f"{line.id}_w"), Coords=coords(o)) for o in fitted if o is not None]
        return sum(len(line.Word) for line, _ in cut)


def _signs_on(page: PageType) -> list[shapely.Geometry]:
    """The detector's crosses, braces and manicules, which are no lines. Other marks may lie over text."""
    areas = [area_of(mark, page) for mark in marks_in(page) if mark.Coords and mark.Coords.conf is not None]
    sizes = [np.ptp(np.reshape(area.bounds, (2, 2)), axis=0) for area in areas]
    across = round((page.orientation or 0) / 90) % 2
    return [area for area, size in zip(areas, sizes, strict=True) if size[across] < _UNDERLINING * size[1 - across]]


def _running_lines(region: TextRegionType) -> list[TextLineType]:
    """An initial's outline often takes in the short lines beside it, which are not its own."""
    return [] if region.type_ == "drop-capital" else region.TextLine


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


cli = command_for(Segment)
