"""The one importer of transcribed lines, for training, fine-tuning and evaluation."""

import functools
import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..arrays import Pixels
from ..geometry.boxes import box_outline
from ..geometry.outlines import baseline_pitch, outline_or_band
from ..imaging.files import open_image
from ..imaging.lineformat import LineFormat, LinePlace
from ..imaging.lineimage import UnusableLine
from ..page.formats import read_layout
from ..page.layout import Layout, Line
from ..runtime.errors import InputError
from ..runtime.files import atomic_file, read_text
from ..runtime.hardware import core_count
from ..text.normalization import Normalization, clean
from .samples import SAMPLE_HEIGHT, Sample
from .shards import read_shard, shards_in
from .sources import TEXT_SUFFIX, Source, UnusablePage, image_beside, load_scan, manuscripts_in

TRAINING_FORMAT = LineFormat(SAMPLE_HEIGHT)
_NOT_RUNNING_TEXT = ("dropcapital", "drop-capital", "music", "signature")
_MACHINE_READ = "uncorrected machine output (--trust-machine-text takes it)"


@dataclass
class GroundTruth:
    samples: list[Sample] = field(default_factory=list)
    rejected: Counter[str] = field(default_factory=Counter)  # lines by reason
    example: dict[str, str] = field(default_factory=dict)  # one place for each reason

    def reject(self, reason: str, place: str, count: int = 1) -> None:
        if count:
            self.rejected[reason] += count
            self.example.setdefault(reason, place)

    def extend(self, other: "GroundTruth") -> None:
        self.samples += other.samples
        for reason, count in other.rejected.items():
            self.reject(reason, other.example[reason], count)

    def summary(self) -> str:
        manuscripts = len({sample.manuscript for sample in self.samples})
        head = f"{len(self.samples)} lines of {manuscripts} manuscript(s); {self.rejected.total()} rejected"
        reasons = [f"{count} {why} (first: {self.example[why]})" for why, count in self.rejected.most_common()]
        return head + (": " + "; ".join(reasons) if reasons else "")


def import_lines(
    sources: Iterable[Source],
    normalization: Normalization,
    trust_machine_text: bool = False,
    cache: Path | None = None,
    form: LineFormat = TRAINING_FORMAT,
) -> GroundTruth:
    """Cut out every transcribed line. `cache` keeps the cut lines for the next run over the same files."""
    sources = list(sources)
    truth = GroundTruth()
    for source in sources:
        if shards := shards_in(source):
            truth.samples += [sample for shard in shards for sample in read_shard(shard, form)]
            continue
        with manuscripts_in(source) as manuscripts:
            for name, files in manuscripts.items():
                truth.extend(_cached_manuscript(name, files, form, cache))
    candidates, truth.samples = truth.samples, []
    for sample in candidates:
        text = normalization(sample.text)
        if sample.machine_read and not trust_machine_text:
            truth.reject(_MACHINE_READ, sample.page)
        elif not text or normalization.rejects(text):
            truth.reject("with editorial markup or foreign characters", sample.page)
        elif not _text_fits(text, sample.ink, form):
            truth.reject("with a text that does not fit the line's width", sample.page)
        else:
            truth.samples.append(replace(sample, text=text))
    if not truth.samples:
        raise InputError(f"{', '.join(str(source.path) for source in sources)}: no ground truth: {truth.summary()}")
    return truth


def _text_fits(text: str, ink: Pixels, form: LineFormat) -> bool:
    width_in_heights = ink.shape[1] / ink.shape[0]
    densest = 9 if form.height and not form.centring else 18  # Calamari leaves the script about half as large
    return len(text) / densest <= width_in_heights <= 4 + 1.5 * len(text)


def _cached_manuscript(name: str, files: list[Path], form: LineFormat, cache: Path | None) -> GroundTruth:
    if cache is None:
        return _read_manuscript(name, files, form)
    stamps = [(str(file.absolute()), file.stat().st_mtime_ns, file.stat().st_size) for file in files]
    entry = cache / f"{hashlib.sha256(repr((name, form, stamps)).encode()).hexdigest()[:24]}.npz"
    if entry.exists():
        with np.load(entry) as stored:
            lines, rejected, example = json.loads(str(stored["index"]))
            inks = np.split(stored["ink"], np.cumsum([width for *_, width in lines]), axis=1)
        samples = [Sample(name, page, text, ink, read) for (page, text, read, _), ink in zip(lines, inks, strict=False)]
        return GroundTruth(samples, Counter(rejected), example)
    truth = _read_manuscript(name, files, form)
    lines = [(sample.page, sample.text, sample.machine_read, sample.ink.shape[1]) for sample in truth.samples]
    ink = np.hstack([np.zeros((form.height, 0), np.uint8), *(sample.ink for sample in truth.samples)])
    with atomic_file(entry) as stream:
        np.savez(stream, ink=ink, index=json.dumps([lines, truth.rejected, truth.example]))
    return truth


def _read_manuscript(name: str, files: list[Path], form: LineFormat) -> GroundTruth:
    truth = GroundTruth()
    with ThreadPoolExecutor(core_count()) as pool:
        for part in pool.map(lambda file: _read_file(name, file, form), files):
            truth.extend(part)
    return truth


def _read_file(manuscript: str, file: Path, form: LineFormat) -> GroundTruth:
    truth, place = GroundTruth(), f"{manuscript}/{file.name}"

    def reject(reason: str, count: int = 1) -> None:
        truth.reject(reason, place, count)

    if file.name.lower().endswith(TEXT_SUFFIX):
        cuts = _cut_pair(file, form, reject)
    elif layout := read_layout(file):
        transcribed = sum(bool(clean(line.text)) for line in layout.lines)
        reject("without text", len(layout.lines) - transcribed)
        cuts = cut_lines(layout, lambda line: bool(clean(line.text)), form, reject)
    else:
        return truth
    truth.samples = [Sample(manuscript, place, line.text, ink, line.machine_read) for line, ink in cuts]
    return truth


def _cut_pair(file: Path, form: LineFormat, reject: Callable[[str], None]) -> Iterator[tuple[Line, Pixels]]:
    text = read_text(file).strip()
    image = image_beside(file.parent, file.name[: -len(TEXT_SUFFIX)])
    if not text:
        reject("without text")
    elif "\n" in text:
        reject("with several lines of text for one image")
    elif image is None:
        reject("image not found")
    else:
        with open_image(image) as stored:
            grey = form.decode(stored)
        try:
            yield Line("", None, None, text), form.cut(grey, box_outline(0, 0, *grey.shape[1::-1]), None).ink
        except UnusableLine as error:
            reject(f"unusable, {error}")


def cut_lines(
    layout: Layout, wanted: Callable[[Line], bool], form: LineFormat, reject: Callable[[str], None]
) -> Iterator[tuple[Line, Pixels]]:
    """The wanted lines with their images. `reject` hears why each of the others among them is missing."""
    lines = [(zone, line) for zone in layout.zones for line in zone.lines if wanted(line)]
    try:
        grey, scale = load_scan(layout, decode=form.decode) if lines else (np.zeros(0), 1)
    except UnusablePage as error:
        for _ in lines:
            reject(str(error))
        return
    pitch = functools.cache(lambda: baseline_pitch([line.baseline for line in layout.lines]))
    usable, places = [], []
    for zone, line in lines:
        outline = outline_or_band(line.outline, line.baseline, pitch)
        if outline is None:
            reject("without an outline")
        elif line.kind.lower().startswith(_NOT_RUNNING_TEXT):
            reject("tagged as initials, music or signatures")
        else:
            baseline = None if line.baseline is None else line.baseline * scale
            usable.append(line)
            places.append(LinePlace(outline * scale, baseline, zone.angle, id(zone), (zone.kind, zone.production)))
    for line, image in zip(usable, form.cut_all(grey, places), strict=True):
        if isinstance(image, UnusableLine):
            reject(f"unusable, {image}")
        else:
            yield line, image.ink
