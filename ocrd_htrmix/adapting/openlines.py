"""Takes a bounded sample of a book's untranscribed lines, from all over it."""

import math
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

from ocrd_models.ocrd_page import TextLineType, TextRegionType

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.groundtruth.annotations import Annotation, UnusablePage, annotation_of, pages_in
from ocrd_htrcore.groundtruth.cutting import running_text
from ocrd_htrcore.groundtruth.finding import manuscripts_in
from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.groundtruth.shards import shards_in
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.imaging.lineformat import LineFormat
from ocrd_htrcore.imaging.pixels import rescale
from ocrd_htrcore.page.checked import Author, author_of
from ocrd_htrcore.page.elements import get_custom, text_regions_in
from ocrd_htrcore.page.lines import cut_lines

from ..catalog.finding import PRINT
from ..engines.ctc.auto import AutoEngine
from ..engines.interface import Passage

_MOST_LINES = 600  # of handwriting, and as many of print
_MOST_COLUMNS = 320_000  # of their images together, likewise; each round of learning reads them all
_MOST_SCANS = 80  # that are decoded
_MOST_PAGES = 800  # that are searched for handwriting
_GOLDEN_RATIO = (5**0.5 - 1) / 2  # its multiples spread evenly, however many are taken


@dataclass
class OpenLines:
    """Line images without text. The `page` of each names its region, whose lines share a hand and a language."""

    handwritten: list[Sample] = field(default_factory=list)
    printed: list[Sample] = field(default_factory=list)


def is_open(line: TextLineType) -> bool:
    """Whether nobody has transcribed it yet."""
    return author_of(line) in (Author.NOBODY, Author.MACHINE) and running_text(line)


def open_lines_of(sources: Sequence[Source], form: LineFormat, spotter: AutoEngine | None) -> OpenLines:
    """Without a `spotter`, all lines count as handwritten."""
    found, scans = OpenLines(), 0
    with ExitStack() as stack:
        books = (
            stack.enter_context(manuscripts_in(source, (".xml",), whole_book=True))
            for source in sources
            if not shards_in(source)
        )
        entries = [
            entry for book in books for own in book.values() for entry in own if entry.file.suffix.lower() == ".xml"
        ]
        for number in sorted(range(len(entries)), key=lambda k: k * _GOLDEN_RATIO % 1)[:_MOST_PAGES]:
            if len(found.handwritten) >= _MOST_LINES or scans >= _MOST_SCANS:
                break
            with suppress(UnusablePage):  # the import of the ground truth has counted it
                for page in pages_in(entries[number]):
                    scans += _add_page(annotation_of(page, entries[number]), number, form, spotter, found)
    return OpenLines(*(thinned(own[:_MOST_LINES], _MOST_COLUMNS) for own in (found.handwritten, found.printed)))


def _add_page(
    annotation: Annotation, number: int, form: LineFormat, spotter: AutoEngine | None, found: OpenLines
) -> bool:
    """False if the page has nothing that is still needed, so that its scan was not decoded."""

    def is_wanted(region: TextRegionType, line: TextLineType) -> bool:
        was_print = region.production == "printed" or get_custom(region, "htrmix").get("model") == PRINT
        return is_open(line) and not (was_print and len(found.printed) >= _MOST_LINES)

    if not any(is_wanted(region, line) for region, _ in text_regions_in(annotation.page) for line in region.TextLine):
        return False
    regions = cut_lines(annotation.page, annotation.scan(), is_wanted, form, lambda line, cause: None)
    lines = [[Sample("", f"{number} {region.id}", "", image.ink) for _, image in cuts] for region, cuts in regions]
    printed = [False] * len(lines)
    if spotter:
        passages = [
            Passage(inks_for(own, spotter.format), region.production or "")
            for own, (region, _) in zip(lines, regions, strict=True)
        ]
        printed = spotter.are_printed(passages)
    for own, is_print in zip(lines, printed, strict=True):
        (found.printed if is_print else found.handwritten).extend(own)
    return True


def thinned(lines: Sequence[Sample], columns: int) -> list[Sample]:
    """An even sample with about so many columns in all."""
    share = min(1, columns / max(1, sum(line.ink.shape[1] for line in lines)))
    return [line for k, line in enumerate(lines) if math.ceil((k + 1) * share) > math.ceil(k * share)]


def inks_for(samples: Sequence[Sample], form: LineFormat) -> list[Pixels]:
    """At the height that an engine takes."""
    return [rescale(sample.ink, form.height / len(sample.ink)) for sample in samples]
