"""The recogniser: reads the lines of a page."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from ocrd_models.ocrd_page import PageType, TextLineType, TextRegionType

from ocrd_htrcore.imaging.lineformat import LinePlace
from ocrd_htrcore.imaging.lineimage import LineImage
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.networks.store import locate
from ocrd_htrcore.page.annotator import Annotator
from ocrd_htrcore.page.checked import Author, author_of, is_checked
from ocrd_htrcore.page.elements import Identifiers, is_note, lines_in, outline_of, set_custom, text_regions_in
from ocrd_htrcore.page.lines import CutLine, cut_lines, initial_of
from ocrd_htrcore.page.orientation import orient_by_baselines
from ocrd_htrcore.page.polarity import dark_on_light
from ocrd_htrcore.page.textlevels import line_text, rebuild_region, region_text, text_in
from ocrd_htrcore.runtime.workers import once_per_process

from .catalog.finding import AUTO, HOME, Transformer
from .catalog.loading import load_engine
from .catalog.options import Options
from .decoding.reading import Reading
from .engines.calamari.checkpoints import Checkpoints
from .engines.interface import Engine, Passage
from .transcription import write_line

_Work = list[tuple[TextRegionType, list[CutLine]]]


@dataclass(frozen=True)
class TurningSettings:
    """When lines without baselines are tried in other turns."""

    min_lines: int = 3  # a word or two do not tell
    sure_confidence: float = 0.8  # the mean from which lines are taken to stand upright
    samples: int = 4  # of the longest lines are read in each turn
    min_gain: float = 1.5  # of the best turn's score over that of each other


TURNING = TurningSettings()


@dataclass
class Recognizer(Annotator):
    """Gives text to the lines that have none. It never replaces the text of a checked line."""

    tool = "ocrd-htrmix-recognize"
    model: str = AUTO
    language: str = AUTO
    engine: str = AUTO
    textequiv_level: str = "word"
    overwrite_text: bool = False
    beam_search: bool = True
    language_text: str = ""
    masked_model: str = ""

    def __post_init__(self) -> None:
        text = locate(self.language_text, HOME, self.tool) if self.language_text else None
        self._options = Options(
            self.model, self.beam_search, text, self.masked_model, self.device, self.engine, self.language
        )
        self._options.check()
        self._engine = once_per_process(self._load)

    def _load(self) -> Engine:
        self._pick_device()
        return load_engine(self._options)

    @property
    def model_files(self) -> list[Path]:
        return self._options.model_files

    @property
    def workers(self) -> int:
        """Large models use all cores by themselves, and a copy for each would fill the memory."""
        is_large = self.masked_model or isinstance(self._options.found, Checkpoints | Transformer)
        return 1 if is_large else super().workers

    def annotate(self, page: PageType, scan: Scan) -> str:
        work = self._cut(page, scan, self._is_wanted)
        if work:
            orient_by_baselines(page)
        counts = self._read_page(work, page)
        if turn := self._better_turn(work, page, scan):
            lines = {line.id for _, own in work for line, _ in own}
            page.orientation = turn
            counts = self._read_page(self._cut(page, scan, lambda _, line: line.id in lines), page)
        said = [f"{count} lines read with {model}" for model, count in counts.items()] or ["no line to read"]
        checked = sum(map(is_checked, lines_in(page)))
        return ", ".join(said) + (f"; {checked} checked lines kept" if checked else "")

    def _cut(self, page: PageType, scan: Scan, wanted: Callable[[TextRegionType, TextLineType], bool]) -> _Work:
        return cut_lines(page, scan, wanted, self._engine().format, partial(self._skip_line, page))

    def _read_page(self, work: _Work, page: PageType) -> Counter[str]:
        ids = Identifiers(page)
        # The main text comes first, because notes often quote it.
        counts = self._read([job for job in work if not is_note(job[0])], [], page, ids)
        main_text = [
            line_text(line) for region, _ in text_regions_in(page) if not is_note(region) for line in region.TextLine
        ]
        return counts + self._read([job for job in work if is_note(job[0])], list(filter(None, main_text)), page, ids)

    def _better_turn(self, work: _Work, page: PageType, scan: Scan) -> int:
        """Where nothing says which way up the lines are and they read badly, a turn in which they read well; or 0."""
        lines = [line for region, own in work if region.orientation is None for line, _ in own]
        if page.orientation is not None or len(lines) < TURNING.min_lines or any(line.Baseline for line in lines):
            return 0
        confidence = float(np.mean([float(line.TextEquiv[0].conf) * bool(line_text(line)) for line in lines]))
        outlines = sorted(map(outline_of, lines), key=lambda outline: -np.ptp(outline, axis=0).max())[: TURNING.samples]
        width, height = np.sum([np.ptp(outline, axis=0) for outline in outlines], axis=0)
        if confidence >= TURNING.sure_confidence and width >= height:
            return 0
        form, turns = self._engine().format, (0, 180) if width >= height else (0, 90, -90)
        pixels, scores = form.pixels_of(dark_on_light(page, scan)), {}
        for turn in turns:
            images = form.cut_all(pixels, [LinePlace(outline, None, turn) for outline in outlines])
            inks = [image.ink for image in images if isinstance(image, LineImage)]
            # Nonsense is short as well as unsure.
            scores[turn] = (
                sum(own.confidence**2 * len(own.text) for own in self._engine().read_lines(inks)) if inks else 0
            )
        best = max(scores, key=lambda turn: scores[turn])
        return best if all(scores[best] > TURNING.min_gain * scores[turn] for turn in turns if turn != best) else 0

    def _is_wanted(self, region: TextRegionType, line: TextLineType) -> bool:
        if self.overwrite_text:
            return not is_checked(line)
        is_transcribed_as_a_whole = text_in(region) and not any(map(line_text, region.TextLine))
        return author_of(line) == Author.NOBODY and not is_transcribed_as_a_whole

    def _read(self, work: _Work, beside: list[str], page: PageType, ids: Identifiers) -> Counter[str]:
        results = self._engine().read([self._passage(region, lines, beside) for region, lines in work]) if work else []
        counts: Counter[str] = Counter()
        for (region, lines), (model, readings) in zip(work, results, strict=True):
            before = region_text(region)
            for (line, image), reading in zip(lines, readings, strict=True):
                reading = reading if initial_of(line) is None else _joined_to_initial(reading)
                write_line(line, image, reading, self.textequiv_level, page, ids)
            rebuild_region(region, before, self.overwrite_text)
            language = {"language": readings[0].language} if readings[0].language else {}
            set_custom(region, "htrmix", {"model": model} | language)
            counts[model] += len(lines)
        return counts

    def _passage(self, region: TextRegionType, lines: list[CutLine], beside: list[str]) -> Passage:
        split = lines if self._engine().reads_words else []
        words = [[image.columns_of(outline_of(word)) for word in line.Word] for line, image in split]
        return Passage([image.ink for _, image in lines], region.production or "", words, beside)


def _joined_to_initial(reading: Reading) -> Reading:
    """The gap beside a large initial is no space. It is a word by itself far less often than it looks so."""
    glyphs = reading.glyphs
    is_apart = len(glyphs) > 2 and glyphs[1].text == " " and not reading.follows_words and not reading.original
    return replace(reading, glyphs=(glyphs[0], *glyphs[2:])) if is_apart else reading
