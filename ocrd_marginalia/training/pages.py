"""Loads annotated pages for the detector and the line finder."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import shapely
from ocrd_models.ocrd_page import PageType

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.groundtruth.annotations import Annotation, UnusablePage, annotation_of, pages_in
from ocrd_htrcore.groundtruth.finding import Entry, manuscripts_in
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.imaging.pixels import rescale
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.arranging import area_at, shape_of
from ocrd_htrcore.page.edits import NOTE, removals_on
from ocrd_htrcore.page.elements import regions_in
from ocrd_htrcore.page.grafting import boxes_in
from ocrd_htrcore.page.xml import COCO, LABELME
from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.hardware import core_count

from ..detection.classes import is_known_kind
from ..layout.content import Line, Region
from ..layout.extraction import region_of

_AT_ONCE = 16
_FREE = 0.1  # the share of a deleted note that other regions may cover


@dataclass(frozen=True)
class AnnotatedPage:
    """A scan with its regions of all kinds, both shrunk for training."""

    book: str
    image: Path
    scan: Scan
    zones: list[Region]

    @property
    def grey(self) -> Pixels:
        return self.scan.grey


@dataclass(frozen=True)
class _Unloaded:
    book: str
    image: Path
    is_turned: bool
    width: int
    zones: list[Region]


def iterate_pages(
    sources: Sequence[Source],
    longest: int | None,
    per_book: int | None = None,
    wanted: Callable[[list[Region]], bool] = lambda zones: True,
) -> Iterator[AnnotatedPage]:
    """Pages shrunk to `longest` px. `per_book` limits those without notes, which are plenty."""
    loaded, skipped = 0, Counter[str]()
    for source in sources:
        with manuscripts_in(source, (".xml", ".json")) as books, ThreadPoolExecutor(core_count()) as pool:
            jobs = [
                page
                for book, entries in books.items()
                for page in _spaced(
                    [page for page in _annotated(book, entries, skipped) if wanted(page.zones)], per_book
                )
            ]
            for start in range(0, len(jobs), _AT_ONCE):
                yield from pool.map(lambda job: _load(job, longest), jobs[start : start + _AT_ONCE])
            loaded += len(jobs)
    summary = f"{loaded} pages" + "".join(f"; {count} skipped: {why}" for why, count in skipped.items())
    if sources and not loaded:
        raise InputError(f"{', '.join(str(source.path) for source in sources)}: no annotated page: {summary}")
    if sources:
        say(summary)


def zones_of(annotation: Annotation) -> list[Region]:
    """In LabelMe and COCO, a label that names nothing else is a note; it is printed if it says so."""
    zones = [region_of(region, angle) for region, angle in regions_in(annotation.page)]
    if annotation.document.get_Metadata().Creator not in (LABELME, COCO):
        return zones + _deleted_zones(annotation.page)
    return [
        zone
        if is_known_kind(zone.type)
        else replace(
            zone, type="marginalia", production="printed" if "print" in zone.type.lower() else "handwritten-cursive"
        )
        for zone in zones
    ]


def _deleted_zones(page: PageType) -> list[Region]:
    """Where a person deleted a note and drew nothing instead. Else it could pass for unlabelled text."""
    taken = shapely.union_all([shape_of(region) for region in boxes_in(page)])
    areas = [area_at(removal.points) for removal in removals_on(page) if removal.sort == NOTE]
    return [
        Region("NoiseRegion", shapely.get_coordinates(area.envelope)[:-1])
        for area in areas
        if area.intersection(taken).area < _FREE * area.area
    ]


def _annotated(book: str, entries: list[Entry], skipped: Counter[str]) -> Iterator[_Unloaded]:
    for entry in entries:
        for page in pages_in(entry):
            try:
                own = annotation_of(page, entry)
            except UnusablePage as error:
                skipped[str(error)] += 1
            else:
                yield _Unloaded(book, own.image, own.is_turned, own.page.imageWidth, zones_of(own))


def _spaced(pages: list[_Unloaded], limit: int | None) -> list[_Unloaded]:
    """All that have notes, and up to `limit` of the others."""
    plain = [page for page in pages if not any(zone.is_note for zone in page.zones)]
    step = -(-len(plain) // limit) if limit and plain else 1
    return [page for page in pages if any(zone.is_note for zone in page.zones)] + plain[::step]


def _load(page: _Unloaded, longest: int | None) -> AnnotatedPage:
    pixels = Scan.read(page.image, page.is_turned, longest).colour
    if longest and longest < max(pixels.shape):
        pixels = rescale(pixels, longest / max(pixels.shape))

    def scaled(points: Points) -> Points:
        return (points * pixels.shape[1] / page.width).astype(np.float32)

    def scaled_line(line: Line) -> Line:
        return replace(
            line, outline=scaled(line.outline), baseline=None if line.baseline is None else scaled(line.baseline)
        )

    zones = [
        replace(zone, outline=scaled(zone.outline), lines=list(map(scaled_line, zone.lines))) for zone in page.zones
    ]
    return AnnotatedPage(page.book, page.image, Scan(pixels), zones)
