"""Loads annotated pages for the detector and the line finder."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.groundtruth.sources import Source, UnusablePage, image_of, load_scan, manuscripts_in
from ocrd_htrcore.page.formats import read_layout
from ocrd_htrcore.page.layout import Layout, Zone
from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.hardware import core_count

from .boxfiles import read_box_file

_AT_ONCE = 16


@dataclass(frozen=True)
class AnnotatedPage:
    book: str
    image: Path
    grey: Pixels
    zones: list[Zone]  # in the pixels of `grey`
    size: tuple[int, int]  # of the image, as the annotation gives it


def iterate_pages(
    sources: Sequence[Source],
    longest: int | None,
    per_book: int | None = None,
    wanted: Callable[[Layout], bool] = lambda layout: True,
) -> Iterator[AnnotatedPage]:
    """Pages shrunk to `longest` px. `per_book` limits those without notes, which are plenty."""
    loaded, skipped = 0, Counter[str]()
    for source in sources:
        with manuscripts_in(source, (".xml", ".json")) as books, ThreadPoolExecutor(core_count()) as pool:
            jobs = [
                (book, layout)
                for book, files in books.items()
                for layout in _thinned([layout for layout in _layouts(files) if wanted(layout)], per_book)
            ]
            for start in range(0, len(jobs), _AT_ONCE):
                for page in pool.map(lambda job: _load(job[0], job[1], longest), jobs[start : start + _AT_ONCE]):
                    if isinstance(page, str):
                        skipped[page] += 1
                    else:
                        loaded += 1
                        yield page
    summary = f"{loaded} pages" + "".join(f"; {count} skipped: {why}" for why, count in skipped.items())
    if sources and not loaded:
        raise InputError(f"{', '.join(str(source.path) for source in sources)}: no annotated page: {summary}")
    if sources:
        say(summary)


def is_note(zone: Zone) -> bool:
    return zone.kind.lower().startswith(("margin", "commentary"))


def _layouts(files: list[Path]) -> Iterator[Layout]:
    for file in files:
        yield from read_box_file(file) if file.suffix.lower() == ".json" else filter(None, [read_layout(file)])


def _thinned(layouts: list[Layout], limit: int | None) -> list[Layout]:
    plain = [layout for layout in layouts if not any(map(is_note, layout.zones))]
    step = -(-len(plain) // limit) if limit and plain else 1
    return [layout for layout in layouts if any(map(is_note, layout.zones))] + plain[::step]


def _load(book: str, layout: Layout, longest: int | None) -> AnnotatedPage | str:
    try:
        grey, scale = load_scan(layout, longest)
    except UnusablePage as error:
        return str(error)

    def scaled(points: Points | None, fewest: int) -> Points | None:
        return (points * scale).astype(np.float32) if points is not None and len(points) >= fewest else None

    zones = [
        replace(
            zone,
            outline=scaled(zone.outline, 3),
            lines=[
                replace(line, outline=scaled(line.outline, 3), baseline=scaled(line.baseline, 2)) for line in zone.lines
            ],
        )
        for zone in layout.zones
    ]
    return AnnotatedPage(
        book, image_of(layout) or layout.file, grey, zones, (round(layout.size[0]), round(layout.size[1]))
    )
