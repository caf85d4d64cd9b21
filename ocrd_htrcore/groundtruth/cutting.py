"""Cuts the transcribed lines of a source out of their scans."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from ocrd_models.ocrd_page import TextLineType, TextRegionType

from ..arrays import Pixels
from ..geometry.boxes import box_outline
from ..imaging.lineformat import LineFormat
from ..imaging.lineimage import UnusableLine
from ..imaging.scan import Scan
from ..page.checked import Author, author_of
from ..page.elements import lines_in, type_of
from ..page.lines import cut_lines
from ..page.textlevels import line_text
from ..runtime.digests import content_of, digest_of
from ..runtime.files import atomic_file, read_text
from ..runtime.hardware import core_count
from ..workspace.scans import image_beside
from .annotations import Annotation, UnusablePage, annotation_of, pages_in, scan_of
from .finding import TEXT_SUFFIX, Entry, manuscripts_in
from .samples import MACHINE_READ, NO_RUNNING_TEXT, UNTRANSCRIBED, GroundTruth, Sample
from .sources import Source

_NOT_RUNNING_TEXT = ("dropcapital", "drop-capital", "music", "signature")


def cut_source(source: Source, form: LineFormat, trust_machine_text: bool, cache: Path | None) -> GroundTruth:
    truth = GroundTruth()
    with manuscripts_in(source) as manuscripts, ThreadPoolExecutor(core_count()) as pool:
        for name, entries in manuscripts.items():
            stored = None
            if cache:
                files = [file for entry in entries for file in _files_of(entry)]
                key = name, [entry.file.name for entry in entries], form, trust_machine_text, content_of(files)
                stored = cache / f"{digest_of(key)}.npz"
            if stored and stored.exists():
                truth.extend(_load(stored, name))
                continue
            own = GroundTruth()
            for part in pool.map(partial(_cut_file, name, form, trust_machine_text), entries):
                own.extend(part)
            if stored:
                _save(own, form, stored)
            truth.extend(own)
    return truth


def running_text(line: TextLineType) -> bool:
    """Whether it is none of the initials, music and signatures that some editors tag."""
    return not type_of(line).lower().startswith(_NOT_RUNNING_TEXT)


def _is_pair(entry: Entry) -> bool:
    return entry.file.name.lower().endswith(TEXT_SUFFIX)


def _line_image(entry: Entry) -> Path | None:
    return image_beside(entry.file.parent, entry.file.name[: -len(TEXT_SUFFIX)])


def _files_of(entry: Entry) -> list[Path]:
    """All on which its lines depend."""
    images = [_line_image(entry)] if _is_pair(entry) else [scan_of(page, entry) for page in pages_in(entry)]
    return [*(entry.versions.files if entry.versions else [entry.file]), *filter(None, images)]


def _load(file: Path, manuscript: str) -> GroundTruth:
    with np.load(file) as stored:
        lines, rejected, example = json.loads(str(stored["index"]))
        inks = np.split(stored["ink"], np.cumsum([width for *_, width in lines]), axis=1)
    samples = [Sample(manuscript, page, text, ink) for (page, text, _), ink in zip(lines, inks, strict=False)]
    return GroundTruth(samples, Counter(rejected), example)


def _save(truth: GroundTruth, form: LineFormat, file: Path) -> None:
    lines = [(sample.page, sample.text, sample.ink.shape[1]) for sample in truth.samples]
    ink = np.hstack([np.zeros((form.height, 0), np.uint8), *(sample.ink for sample in truth.samples)])
    with atomic_file(file) as stream:
        np.savez(stream, ink=ink, index=json.dumps([lines, truth.rejected, truth.example]))


def _cut_file(manuscript: str, form: LineFormat, trust_machine_text: bool, entry: Entry) -> GroundTruth:
    truth, place = GroundTruth(), f"{manuscript}/{entry.file.name}"

    def reject(reason: str, count: int = 1) -> None:
        truth.reject(reason, place, count)

    try:
        if _is_pair(entry):
            cuts = _cut_pair(entry, form, reject)
        else:
            cuts = (
                cut
                for page in pages_in(entry)
                for cut in _cut_page(annotation_of(page, entry), form, trust_machine_text, reject)
            )
        truth.samples = [Sample(manuscript, place, text, ink) for text, ink in cuts]
    except UnusablePage as error:
        reject(str(error), error.lines)
    return truth


def _cut_pair(entry: Entry, form: LineFormat, reject: Callable[[str], None]) -> Iterator[tuple[str, Pixels]]:
    text, image = read_text(entry.file).strip(), _line_image(entry)
    if not text:
        reject(UNTRANSCRIBED)
    elif "\n" in text:
        reject("with several lines of text for one image")
    elif image is None:
        reject("image not found")
    else:
        scan = Scan.read(image, upright=True)
        try:
            yield text, form.cut(form.pixels_of(scan), box_outline(0, 0, *scan.size), None).ink
        except UnusableLine as error:
            reject(f"unusable, {error}")


def _cut_page(
    annotation: Annotation, form: LineFormat, trust_machine_text: bool, reject: Callable[[str], None]
) -> Iterator[tuple[str, Pixels]]:
    def fault_of(line: TextLineType) -> str:
        if not line_text(line):
            return UNTRANSCRIBED
        if not running_text(line):
            return NO_RUNNING_TEXT
        return MACHINE_READ if author_of(line) == Author.MACHINE and not trust_machine_text else ""

    def skip(line: TextLineType, cause: UnusableLine) -> None:
        if not faults[line.id]:
            reject(f"unusable, {cause}")

    def is_wanted(region: TextRegionType, line: TextLineType) -> bool:
        """Unchecked lines are cut too: they tell the scale of the hand, as they do in reading."""
        return faults[line.id] in ("", MACHINE_READ)

    faults = {line.id: fault_of(line) for line in lines_in(annotation.page)}
    for fault in filter(None, faults.values()):
        reject(fault)
    if not all(faults.values()):
        for _, cuts in cut_lines(annotation.page, annotation.scan(), is_wanted, form, skip):
            yield from ((line_text(line), image.ink) for line, image in cuts if not faults[line.id])
