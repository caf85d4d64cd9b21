"""The segmenter: gives a page's regions their lines, and the lines their words."""

import copy
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import shapely
from ocrd_models.ocrd_page import (
    BaselineType,
    CoordsType,
    PageType,
    TableRegionType,
    TextLineType,
    TextRegionType,
    WordType,
)

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.geometry.outlines import as_area, fit_baseline, fit_outlines, only_area, upright_box
from ocrd_htrcore.imaging.lineformat import LineFormat
from ocrd_htrcore.imaging.picture import Picture
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.annotator import Annotator
from ocrd_htrcore.page.checked import check_time, date_checks
from ocrd_htrcore.page.elements import (
    Identifiers,
    area_of,
    content_area,
    coords,
    is_initial,
    is_note,
    outline_of,
    regions_in,
    text_regions_in,
)
from ocrd_htrcore.page.grafting import graft_checked
from ocrd_htrcore.page.lines import cut_lines, set_initial
from ocrd_htrcore.page.order import enter_reading_order
from ocrd_htrcore.page.orientation import orient_by_baselines, page_angle
from ocrd_htrcore.page.panels import panel_number, panels_of
from ocrd_htrcore.page.polarity import dark_on_light
from ocrd_htrcore.page.xml import points_text
from ocrd_htrcore.runtime.workers import once_per_process
from ocrd_htrmix.catalog.finding import find_word_splitter
from ocrd_htrmix.engines.ctc.framing import OWN_FRAMING
from ocrd_htrmix.engines.ctc.words import WordSplitter
from ocrd_htrmix.engines.interface import Spans

from ..catalog import SEGMENT, find_line_finder
from ..layout.marking import marks_in
from ..layout.order import reading_sequence
from .blocks import blocks_of
from .glance import Glancing
from .learned import LearnedLines
from .posing import set_upright
from .projection import project_lines, project_words
from .view import Block, FoundLine, as_one_line

_UNDERLINING = 2.5  # a mark so many times as wide as high may be that
_GLOSS_GAP = 0.5  # of the height of its lines; gaps of twice that between them belong to a gloss
_SAME_ANGLE = 12  # degrees; the line finder does not tell smaller slants of a region
_LEAST_AREA = 9  # square pixels; a smaller region holds no line
_PROJECTION_HEIGHT = 64  # px, of the line images in which projection finds words


@dataclass(frozen=True)
class _Method:
    lines: Callable[[Pixels, Block], tuple[list[FoundLine], float]]
    words: Callable[[Sequence[Pixels]], Sequence[Spans]]
    word_height: int  # of the line images that `words` takes
    glance: Glancing | None = None  # projection cannot tell how a page lies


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
        device = self._pick_device()
        lines = LearnedLines(self._line_model, device)
        return _Method(lines, WordSplitter(self._word_model, device), OWN_FRAMING.height, lines.glance)

    @property
    def model_files(self) -> list[Path]:
        return self._line_model.files + self._word_model.files

    def annotate(self, page: PageType, scan: Scan) -> str:
        removed = _remove_lines(page) if self.overwrite_lines else None
        ids = Identifiers(page)
        fill = self._fill_regions if any(regions_in(page)) else self._fill_page
        lines = fill(page, dark_on_light(page, scan), ids)
        if removed:
            graft_checked(removed, page)
        words = self._add_words(page, scan) if self.level == "word" else 0
        return f"{lines} lines and {words} words added"

    def _fill_regions(self, page: PageType, scan: Scan, ids: Identifiers) -> int:
        tables = _give_cells(page, ids)
        regions, panels, was_open = text_regions_in(page), panels_of(page), page.orientation is None
        areas = [area_of(region, page) for region, _ in regions]
        neighbours, count, filled = shapely.STRtree(areas), 0, []
        signs, picture = _signs_on(page), _standing(page, scan)
        # Small regions go first, so that a note keeps its lines from the block whose outline it overlaps.
        for k in sorted(range(len(regions)), key=lambda k: (regions[k][0].id in tables, areas[k].area)):
            region, inherited = regions[k]
            if region.TextLine or region.TextRegion:
                continue
            if areas[k].area < _LEAST_AREA:
                self.log.warning("%s: skipping region %s: no area on the page", page.imageFilename, region.id)
                continue
            panel = panels[panel_number(outline_of(region), panels)]
            angle = panel.angle if region.orientation is None and inherited == (page.orientation or 0) else inherited
            others = [regions[n][0] for n in neighbours.query(areas[k])]
            block = Block(
                areas[k],
                angle,
                may_turn=region.orientation is None,
                taken=shapely.union_all([_taken_by(other, region, page) for other in others] + signs),
                is_region=region.id not in tables,
                page_area=panel.area.area,
                has_initials=not is_note(region) and not any(map(is_initial, others)),
            )
            lines, angle = ([as_one_line(block)], angle) if is_initial(region) else self._lines_in(picture, block)
            count += _add_lines(region, areas[k], lines, ids)
            filled.append((region, angle))
        for table in tables.values():
            table.TextRegion = [cell for cell in table.TextRegion if cell.TextLine]
        if tables:
            enter_reading_order(page, {}, ids)
        _record_angles(filled, page)
        if was_open and filled:
            orient_by_baselines(page)
            _record_angles(filled, page)  # for those that do not run the way of the page
        return count

    def _fill_page(self, page: PageType, scan: Scan, ids: Identifiers) -> int:
        if glance := self._method().glance:
            set_upright(page, scan, glance)
        count, filled, picture = 0, [], _standing(page, scan)
        for panel in panels_of(page):
            area = only_area(content_area(page).intersection(panel.area))
            if area.area < _LEAST_AREA:
                continue
            whole = Block(
                area,
                panel.angle,
                page.orientation is None,
                is_region=False,
                page_area=panel.area.area,
                has_initials=True,
            )
            lines, angle = self._lines_in(picture, whole)
            blocks = blocks_of(lines)
            for k in reading_sequence([upright_box(outline, angle) for outline, _ in blocks]):
                if (outline := fit_outlines([blocks[k][0]], content_area(page))[0]) is not None:
                    region = TextRegionType(id=ids.new("text"), type_="paragraph", Coords=coords(outline))
                    count += _add_lines(region, as_area(outline), blocks[k][1], ids)
                    page.add_TextRegion(region)
                    filled.append((region, angle))
        _record_angles(filled, page)
        enter_reading_order(page, {}, ids)
        return count

    def _lines_in(self, picture: Picture, block: Block) -> tuple[list[FoundLine], float]:
        """The block and the results are on the scan."""
        area, taken = (shapely.transform(own, picture.from_scan) for own in (block.area, block.taken))
        turn = round(picture.angle)
        angle = page_angle(block.angle - turn)
        lines, angle = self._method().lines(picture.pixels, replace(block, area=area, taken=taken, angle=angle))
        return [line.moved(picture.on_scan) for line in lines], angle + turn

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


def _standing(page: PageType, scan: Scan) -> Picture:
    """Turning the scan first loses nothing, and its lines are then exactly those of an upright one."""
    return Picture(scan.grey).turned(round((page.orientation or 0) / 90))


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


def _give_cells(page: PageType, ids: Identifiers) -> dict[str, TableRegionType]:
    """One text region for all of each table that has none. Returns those tables, by the id of that region."""
    tables = {}
    for table in [region for region, _ in regions_in(page) if isinstance(region, TableRegionType)]:
        if not text_regions_in(table) and area_of(table, page).area >= _LEAST_AREA:
            table.add_TextRegion(
                cell := TextRegionType(id=ids.new(f"{table.id}_text"), Coords=CoordsType(points=table.Coords.points))
            )
            tables[cell.id] = table
    return tables


def _taken_by(other: TextRegionType, region: TextRegionType, page: PageType) -> shapely.Geometry:
    """Where the lines of a neighbour leave `region` no ink."""
    # An initial's outline often takes in the short lines beside it, which are not its own. And the detector has
    # cleared its notes of other tools' words, although the boxes of their lines may still reach over them.
    is_detected = is_note(region) and region.Coords.conf is not None
    if is_initial(other) or not other.TextLine or (is_detected and not is_note(other)):
        return shapely.Polygon()
    lines = [area_of(line, page) for line in other.TextLine]
    if not is_note(other):
        return shapely.union_all(lines)
    # The lines of the column must not slip in between those of a gloss.
    reach = _GLOSS_GAP * float(np.median([2 * line.area / (line.length or 1) for line in lines]))
    return shapely.union_all(lines).buffer(reach, join_style="bevel").buffer(-reach, join_style="mitre")


def _record_angles(filled: list[tuple[TextRegionType, float]], page: PageType) -> None:
    """A region gets an orientation where its lines run otherwise than those around it."""
    inherited = {region.id: angle for region, angle in text_regions_in(page)}
    for region, angle in filled:
        if region.TextLine and abs(page_angle(angle - inherited[region.id])) > _SAME_ANGLE:
            region.orientation = page_angle(angle)


def _add_lines(region: TextRegionType, area: shapely.Geometry, lines: list[FoundLine], ids: Identifiers) -> int:
    for line, outline in zip(lines, fit_outlines([line.outline for line in lines], area), strict=True):
        if outline is not None and (baseline := fit_baseline(line.baseline, outline)) is not None:
            element = TextLineType(id=ids.new(f"{region.id}_l"), Coords=coords(outline))
            element.Baseline = BaselineType(points=points_text(baseline))
            if line.initial is not None:
                set_initial(element, line.initial)
            region.add_TextLine(element)
    if region.textLineOrder == "bottom-to-top":
        region.TextLine.reverse()
    return len(region.TextLine)
