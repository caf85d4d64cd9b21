"""`htrmix suggest`: reads the untranscribed lines and writes out those that are best corrected next."""

import re
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image

from ocrd_htrcore.geometry.outlines import baseline_pitch
from ocrd_htrcore.groundtruth.lines import cut_lines
from ocrd_htrcore.groundtruth.sources import Source, image_of, manuscripts_in
from ocrd_htrcore.imaging.lineformat import LineFormat
from ocrd_htrcore.page.formats import read_layout
from ocrd_htrcore.page.layout import Layout, Line
from ocrd_htrcore.runtime.console import progress_bar, say
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.workers import spread, worker_count
from ocrd_htrcore.text.normalization import clean

from ..decoding.reading import Reading
from ..engines.interface import Passage, Recognizer
from .pagefile import page_xml
from .ranking import estimate_cer, rank

_IMAGES = LineFormat(64)


@dataclass(frozen=True)
class Candidate:
    layout: Layout
    line: Line
    reading: Reading


@dataclass(frozen=True)
class Suggestions:
    chosen: list[Candidate]  # most useful first
    open_lines: int
    estimated_cer: float


def suggest(
    source: Source, recognizer: Recognizer, count: int, whole_pages: bool, as_pairs: bool, output: Path
) -> Suggestions:
    with manuscripts_in(source, (".xml",)) as manuscripts:
        pages = _read_open_lines([file for files in manuscripts.values() for file in files], recognizer)
        candidates = [candidate for page in pages for candidate in page]
        if not candidates:
            raise InputError(f"{source.path}: has no line that still needs transcribing")
        items = pages if whole_pages else [[candidate] for candidate in candidates]
        chosen = [
            candidate for k in rank([[c.reading for c in item] for item in items], count) for candidate in items[k]
        ]
        by_page: dict[Path, list[Candidate]] = {}
        for candidate in chosen:
            by_page.setdefault(candidate.layout.file, []).append(candidate)
        output.mkdir(parents=True, exist_ok=True)
        for number, lines in enumerate(by_page.values(), 1):
            (_write_pairs if as_pairs else _write_page)(
                lines, output / f"{number:03}-{_safe(lines[0].layout.file.stem)}"
            )
    return Suggestions(chosen, len(candidates), estimate_cer([candidate.reading for candidate in candidates]))


def _is_open(line: Line) -> bool:
    return line.machine_read or not clean(line.text)


def _read_open_lines(files: Sequence[Path], recognizer: Recognizer) -> list[list[Candidate]]:
    pages, skipped = [], Counter[str]()
    with (
        spread(lambda file: _read_page(file, recognizer), files, worker_count("cpu")) as results,
        progress_bar("reading", len(files)) as advance,
    ):
        for result in results:
            candidates, reasons = result()
            pages += [candidates] if candidates else []
            skipped.update(reasons)
            advance()
    for reason, count in skipped.items():
        say(f"{count} lines skipped: {reason}")
    return pages


def _read_page(file: Path, recognizer: Recognizer) -> tuple[list[Candidate], list[str]]:
    """The open lines, and for each that was skipped the reason."""
    layout, reasons = read_layout(file), list[str]()
    if not layout or not (cuts := list(cut_lines(layout, _is_open, recognizer.format, reasons.append))):
        return [], reasons
    ((_, readings),) = recognizer.read([Passage([ink for _, ink in cuts])])
    return [Candidate(layout, line, reading) for (line, _), reading in zip(cuts, readings, strict=True)], reasons


def _safe(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name)


def _write_pairs(lines: list[Candidate], stem: Path) -> None:
    texts = {id(candidate.line): candidate.reading.text for candidate in lines}
    for k, (line, ink) in enumerate(cut_lines(lines[0].layout, lambda line: id(line) in texts, _IMAGES, say), 1):
        name = f"{stem.name}-{k:02}-{_safe(line.id)}"
        Image.fromarray(255 - ink).save(stem.with_name(f"{name}.png"))
        stem.with_name(f"{name}.pred.txt").write_text(texts[id(line)] + "\n", encoding="utf-8")


def _write_page(lines: list[Candidate], stem: Path) -> None:
    layout = lines[0].layout
    image = image_of(layout)
    assert image is not None  # its lines were read
    copy = Path(shutil.copyfile(image, stem.with_suffix(image.suffix)))
    texts = {id(candidate.line): candidate.reading.text for candidate in lines}
    zones = [
        replace(zone, lines=[replace(line, text=texts[id(line)]) for line in zone.lines if id(line) in texts])
        for zone in layout.zones
    ]
    pitch = baseline_pitch([line.baseline for line in layout.lines])
    stem.with_suffix(".xml").write_text(page_xml(replace(layout, zones=zones), copy, pitch), encoding="utf-8")
