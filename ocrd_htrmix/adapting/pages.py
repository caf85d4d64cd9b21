"""Reads the lines of annotated pages, on all cores."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

from ocrd_models.ocrd_page import TextLineType, TextRegionType

from ocrd_htrcore.groundtruth.annotations import UnusablePage, annotation_of, pages_in
from ocrd_htrcore.groundtruth.finding import Entry
from ocrd_htrcore.page.lines import CutLine, cut_lines
from ocrd_htrcore.runtime.console import progress_bar, say
from ocrd_htrcore.runtime.workers import spread, worker_count

from ..decoding.reading import Reading
from ..engines.interface import Engine, Passage

Result = TypeVar("Result")


def read_pages(
    entries: Sequence[Entry],
    engine: Engine,
    wanted: Callable[[TextRegionType, TextLineType], bool],
    keep: Callable[[TextLineType, Reading], Result],
) -> list[tuple[Entry, list[Result]]]:
    """For each page with wanted lines, what `keep` takes of each and its reading. Skipped lines get a message."""

    def read(entry: Entry) -> tuple[list[Result], list[str]]:
        reasons, cuts = list[str](), list[CutLine]()
        for page in pages_in(entry):
            try:
                annotation = annotation_of(page, entry)
            except UnusablePage as error:
                return [], [str(error)] * error.lines
            regions = cut_lines(
                annotation.page,
                annotation.scan(),
                wanted,
                engine.format,
                lambda _, cause: reasons.append(f"unusable, {cause}"),
            )
            cuts += [cut for _, lines in regions for cut in lines]
        passage = Passage([image.ink for _, image in cuts], wants_views=False)  # a first reading is guide enough
        readings = engine.read([passage])[0][1] if cuts else []
        return [keep(line, reading) for (line, _), reading in zip(cuts, readings, strict=True)], reasons

    pages, skipped = [], Counter[str]()
    with spread(read, entries, worker_count("cpu")) as results, progress_bar("reading", len(entries)) as advance:
        for entry, result in zip(entries, results, strict=True):
            lines, reasons = result()
            pages += [(entry, lines)] if lines else []
            skipped.update(reasons)
            advance()
    for reason, count in skipped.items():
        say(f"{count} lines skipped: {reason}")
    return pages
