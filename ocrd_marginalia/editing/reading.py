"""Segments and reads a box on the spot."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ocrd_models.ocrd_page import BaselineType, PageType, TextLineType, TextRegionType

from ocrd_htrcore.geometry.boxes import box_outline
from ocrd_htrcore.geometry.outlines import fit_baseline
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.arranging import detached, placed_lines, shape_of, shell_of
from ocrd_htrcore.page.checked import Author, author_of
from ocrd_htrcore.page.elements import (
    baseline_of,
    coords,
    get_custom,
    outline_of,
    scan_area,
    set_custom,
    text_regions_in,
)
from ocrd_htrcore.page.textlevels import rebuild_region, region_text
from ocrd_htrcore.page.xml import points_text
from ocrd_htrmix.recognizer import Recognizer

from ..book.adapted import adapted_like
from ..segmentation.segmenter import Segmenter
from ..segmentation.view import Block, as_one_line


class Models:
    """The segmenter and the recogniser. They load on first use, and serve one request at a time."""

    def __init__(self, model: str, language: str, device: str) -> None:
        self.segmenter = Segmenter(level="line", device=device)
        self.recognizer = Recognizer(model, language, device=device)
        self.lock, self._loaded = threading.RLock(), False

    def use(self, adapted: Path) -> None:
        with self.lock:
            self.recognizer, self._loaded = adapted_like(self.recognizer, adapted), False

    def load(self) -> None:
        """Read a scrap of noise, so that all that loads lazily has loaded before somebody waits for it."""
        with self.lock:
            if not self._loaded:
                scan = Scan(np.random.default_rng(0).integers(0, 255, (60, 240), np.uint8))
                shape, page = coords(box_outline(0, 0, 239, 59).astype(int)), PageType(imageWidth=240, imageHeight=60)
                page.add_TextRegion(region := TextRegionType(id="r", type_="marginalia", Coords=shape))
                self.segmenter.annotate(page, scan)
                region.TextLine, region.production = [TextLineType(id="l", Coords=shape)], "handwritten-cursive"
                self.recognizer.annotate(page, scan)
                self._loaded = True


@dataclass(frozen=True)
class PageReader:
    """The models work on whole pages, so each call gives them one that holds only what is wanted."""

    models: Models
    scan: Callable[[], Scan]

    def lines_in(self, region: TextRegionType, page: PageType) -> list[TextLineType]:
        """Those that the page does not have yet. The region takes the orientation of their writing."""
        shell = self._segmented(shell_of(region), [line for _, line in placed_lines(page)], page)
        region.orientation = shell.orientation
        return shell.TextLine

    def baseline_in(self, line: TextLineType, region: TextRegionType, page: PageType) -> BaselineType | None:
        box = TextRegionType(id="box", Coords=line.Coords, orientation=region.orientation)
        found = [baseline_of(own) for own in self._segmented(box, [], page).TextLine]
        guess = as_one_line(Block(shape_of(line), _angle_of(region, page))).baseline
        baselines = [own for own in found if own is not None] or [guess]
        longest = max(baselines, key=lambda own: float(np.linalg.norm(own[-1] - own[0])))
        fitted = fit_baseline(longest, outline_of(line))
        return None if fitted is None else BaselineType(points=points_text(fitted))

    def read(self, lines: list[TextLineType], page: PageType) -> None:
        """The lines have no text. The others come along, since a note may quote them."""
        wanted = set(map(id, lines))
        for region, _ in text_regions_in(page):
            if own := wanted.intersection(map(id, region.TextLine)):
                self._read_in(region, own, page)

    def _read_in(self, home: TextRegionType, wanted: set[int], page: PageType) -> None:
        part, shells, before = _like(page), {}, region_text(home)
        for region, angle in text_regions_in(page):
            part.add_TextRegion(shell := shell_of(region))
            shell.orientation, shells[region.id] = angle, shell
            shell.TextLine = [own for own in region.TextLine if id(own) in wanted or author_of(own) != Author.NOBODY]
        with self.models.lock:
            self.models.recognizer.annotate(part, self.scan())
        set_custom(home, "htrmix", get_custom(home, "htrmix") | get_custom(shells[home.id], "htrmix"))
        rebuild_region(home, before, overwrite=False)

    def _segmented(self, shell: TextRegionType, taken: list[TextLineType], page: PageType) -> TextRegionType:
        part = _like(page)
        part.TextRegion = [shell]
        if taken:
            whole = coords(box_outline(*scan_area(page).bounds).astype(int))
            part.add_TextRegion(TextRegionType(id="others", Coords=whole, TextLine=list(map(detached, taken))))
        with self.models.lock:
            self.models.segmenter.annotate(part, self.scan())
        return shell


def _like(page: PageType) -> PageType:
    """Without regions. One box is too little to tell which way up a page is, so that is settled."""
    part = shell_of(page)
    part.ReadingOrder, part.Relations, part.orientation = None, None, page.orientation or 0
    return part


def _angle_of(region: TextRegionType, page: PageType) -> float:
    return next(angle for own, angle in text_regions_in(page) if own is region)
