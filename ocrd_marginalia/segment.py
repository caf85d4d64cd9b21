"""The processor `ocrd-marginalia-segment`."""

from collections.abc import Callable

import shapely
from ocrd_models.ocrd_page import BaselineType, PageType, TextLineType, TextRegionType, WordType

from ocrd_htrmix.arrays import Pixels
from ocrd_htrmix.geometry import as_area, bounds, fit_baseline, fit_outlines
from ocrd_htrmix.page.elements import Identifiers, area_of, coords, points_text, regions_in, text_regions_in
from ocrd_htrmix.page.lines import LineCutter
from ocrd_htrmix.page.processor import PageProcessor, command_for

from .catalog import find_line_finder
from .order import enter_reading_order, reading_sequence
from .segmentation.blocks import blocks_of
from .segmentation.projection import project_lines, project_words
from .segmentation.view import Block, FoundLine
from .segmentation.words import split_words

LineFinder = Callable[[Pixels, Block], tuple[list[FoundLine], float]]
_WORD_HEIGHT = 64


class Segment(PageProcessor[LineFinder]):
    name = "ocrd-marginalia-segment"

    def setup(self) -> None:
        self._stored = find_line_finder(self.locate(self.parameter["model"]))

    def load(self) -> LineFinder:
        if self.parameter["method"] == "projection":
            return project_lines
        from .segmentation.learned import LearnedLines

        return LearnedLines(self._stored, self.claim_device())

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
        # Small regions go first, so that a note keeps its lines from the block whose outline it overlaps.
        for k in sorted(range(len(regions)), key=lambda k: areas[k].area):
            region, angle = regions[k]
            if region.TextLine or region.TextRegion:
                continue
            if areas[k].area < 9:
                self.logger.warning("%s: skipping region %s: no area on the page", page.imageFilename, region.id)
                continue
            others = [area_of(line, page) for n in neighbours.query(areas[k]) for line in regions[n][0].TextLine]
            block = Block(areas[k], angle, region.orientation is None, shapely.union_all(others))
            lines, found_angle = self.model(scan, block)
            if found_angle != angle:
                region.orientation = _page_angle(found_angle)
            count += _add_lines(region, areas[k], lines, ids)
        return count

    def _fill_page(self, page: PageType, scan: Pixels, ids: Identifiers) -> int:
        area = area_of(page.Border, page) if page.Border else shapely.box(0, 0, page.imageWidth, page.imageHeight)
        if area.area < 9:
            return 0
        lines, angle = self.model(scan, Block(area, page.orientation or 0, page.orientation is None, is_region=False))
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
        split = project_words if self.parameter["method"] == "projection" else split_words
        cutter, count = LineCutter(page, scan, _WORD_HEIGHT, self.logger), 0
        for region, angle in text_regions_in(page):
            for line in region.TextLine:
                if not line.Word and (image := cutter.cut(line, angle)):
                    spans = _padded(split(image.ink), _WORD_HEIGHT // 12)
                    fitted = fit_outlines([image.slice_outline(*span) for span in spans], area_of(line, page))
                    line.Word = [
                        WordType(id=ids.new(f"{line.id}_w"), Coords=coords(o)) for o in fitted if o is not None
                    ]
                    count += len(line.Word)
        return count


def _add_lines(region: TextRegionType, area: shapely.Geometry, lines: list[FoundLine], ids: Identifiers) -> int:
    for line, outline in zip(lines, fit_outlines([line.outline for line in lines], area), strict=True):
        if outline is not None and (baseline := fit_baseline(line.baseline, outline)) is not None:
            element = TextLineType(id=ids.new(f"{region.id}_l"), Coords=coords(outline))
            element.Baseline = BaselineType(points=points_text(baseline))
            region.add_TextLine(element)
    if region.textLineOrder == "bottom-to-top":
        region.TextLine.reverse()
    return len(region.TextLine)


def _padded(spans: list[tuple[int, int]], margin: int) -> list[tuple[float, float]]:
    """Widened by `margin`, but no further than halfway to the next."""
    middles = [(left[1] + right[0]) / 2 for left, right in zip(spans, spans[1:], strict=False)]
    limits = zip(spans, [-margin, *middles], [*middles, float("inf")], strict=False)
    return [(max(start - margin, low), min(end + margin, high)) for (start, end), low, high in limits]


def _page_angle(angle: float) -> float:
    """PAGE wants more than -180 and at most 180 degrees."""
    return round(180 - (180 - angle) % 360, 1)


cli = command_for(Segment)
