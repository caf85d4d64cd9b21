"""`htrmix suggest`: reads the untranscribed lines and writes out those that are best corrected next."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ocrd_models.ocrd_page import BaselineType, PageType, TextEquivType, TextLineType, TextRegionType
from PIL import Image

from ocrd_htrcore.geometry.boxes import bounds, box_outline
from ocrd_htrcore.geometry.outlines import fit_baseline, fit_outlines
from ocrd_htrcore.groundtruth.annotations import Annotation, annotation_of, pages_in
from ocrd_htrcore.groundtruth.finding import Entry, manuscripts_in
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.imaging.lineformat import LineFormat
from ocrd_htrcore.page.documents import new_document, write_page
from ocrd_htrcore.page.elements import baseline_of, coords, outline_of, scan_area, text_regions_in
from ocrd_htrcore.page.lines import cut_lines
from ocrd_htrcore.page.xml import points_text
from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.text.normalization import fingerprint

from ..decoding.reading import Reading
from ..engines.interface import Engine
from .openlines import is_open
from .pages import read_pages
from .ranking import estimate_cer, rank

_IMAGES = LineFormat(64)


@dataclass(frozen=True)
class Candidate:
    """A line that nobody has transcribed, with the model's reading of it."""

    entry: Entry
    line: str  # its id
    reading: Reading


@dataclass(frozen=True)
class Suggestions:
    """The lines to correct, and how well all open lines are read."""

    chosen: list[Candidate]  # most useful first
    open_lines: int
    estimated_cer: float


def suggest(source: Source, engine: Engine, count: int, whole_pages: bool, as_pairs: bool, output: Path) -> Suggestions:
    with manuscripts_in(source, (".xml",), whole_book=True) as manuscripts:
        entries = [entry for own in manuscripts.values() for entry in own]
        read = read_pages(entries, engine, lambda _, line: is_open(line), lambda line, reading: (line.id, reading))
        pages = [[Candidate(entry, *line) for line in lines] for entry, lines in read]
        candidates = [candidate for page in pages for candidate in page]
        if not candidates:
            raise InputError(f"{source.path}: has no line that still needs transcribing")
        items = pages if whole_pages else [[candidate] for candidate in candidates]
        chosen = [
            candidate for k in rank([[c.reading for c in item] for item in items], count) for candidate in items[k]
        ]
        by_page: dict[Entry, dict[str, str]] = {}
        for candidate in chosen:
            by_page.setdefault(candidate.entry, {})[candidate.line] = candidate.reading.text
        output.mkdir(parents=True, exist_ok=True)
        write = _write_pairs if as_pairs else _write_page
        for number, (entry, texts) in enumerate(by_page.items(), 1):
            write(annotation_of(pages_in(entry)[0], entry), texts, output / f"{number:03}-{_safe(entry.file.stem)}")
    return Suggestions(chosen, len(candidates), estimate_cer([candidate.reading for candidate in candidates]))


def _safe(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name)


def _write_pairs(annotation: Annotation, texts: dict[str, str], stem: Path) -> None:
    regions = cut_lines(
        annotation.page, annotation.scan(), lambda _, line: line.id in texts, _IMAGES, lambda _, cause: say(str(cause))
    )
    for k, (line, image) in enumerate((cut for _, lines in regions for cut in lines), 1):
        name = f"{stem.name}-{k:02}-{_safe(line.id)}"
        Image.fromarray(255 - image.ink).save(stem.with_name(f"{name}.png"))
        stem.with_name(f"{name}.pred.txt").write_text(texts[line.id] + "\n", encoding="utf-8")


def _write_page(annotation: Annotation, texts: dict[str, str], stem: Path) -> None:
    """A copy of the scan, and a PAGE with the chosen lines alone."""
    image = Path(shutil.copyfile(annotation.image, stem.with_suffix(annotation.image.suffix)))
    page = PageType(
        imageFilename=image.name, imageWidth=annotation.page.imageWidth, imageHeight=annotation.page.imageHeight
    )
    for number, (region, angle) in enumerate(text_regions_in(annotation.page), 1):
        if lines := [_bare_line(line, texts[line.id], page) for line in region.TextLine if line.id in texts]:
            frame = box_outline(*bounds(np.vstack(list(map(outline_of, lines))))).astype(int)
            page.add_TextRegion(
                TextRegionType(id=f"suggested{number}", Coords=coords(frame), orientation=angle or None, TextLine=lines)
            )
    write_page(new_document(page), stem.with_suffix(".xml"))


def _bare_line(line: TextLineType, text: str, page: PageType) -> TextLineType:
    """With outline and baseline as strictly valid PAGE wants them."""
    outline, baseline = fit_outlines([outline_of(line)], scan_area(page))[0], baseline_of(line)
    assert outline is not None  # it was cut from the scan
    reading = TextEquivType(index=1, comments=fingerprint(text), Unicode=text)
    bare = TextLineType(id=line.id, Coords=coords(outline), TextEquiv=[reading])
    if baseline is not None and (fitted := fit_baseline(baseline, outline)) is not None:
        bare.Baseline = BaselineType(points=points_text(fitted))
    return bare
