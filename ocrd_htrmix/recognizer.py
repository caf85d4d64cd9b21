"""The recogniser: reads the lines of a page."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ocrd_models.ocrd_page import PageType, TextLineType, TextRegionType

from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.networks.store import locate
from ocrd_htrcore.page.annotator import Annotator
from ocrd_htrcore.page.checked import Author, author_of, is_checked
from ocrd_htrcore.page.elements import Identifiers, is_note, lines_in, outline_of, set_custom, text_regions_in
from ocrd_htrcore.page.lines import CutLine, cut_lines
from ocrd_htrcore.page.textlevels import line_text, rebuild_region, region_text, text_in
from ocrd_htrcore.runtime.workers import once_per_process

from .catalog.finding import AUTO, HOME, Transformer
from .catalog.options import Options
from .engines.calamari.checkpoints import Checkpoints
from .engines.interface import Engine, Passage
from .transcription import write_line

_Work = list[tuple[TextRegionType, list[CutLine]]]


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
        from .catalog.loading import load_engine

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
        work = cut_lines(page, scan, self._is_wanted, self._engine().format, partial(self._skip_line, page))
        ids = Identifiers(page)
        # The main text comes first, because notes often quote it.
        counts = self._read([job for job in work if not is_note(job[0])], [], page, ids)
        main_text = [
            line_text(line) for region, _ in text_regions_in(page) if not is_note(region) for line in region.TextLine
        ]
        counts += self._read([job for job in work if is_note(job[0])], list(filter(None, main_text)), page, ids)
        said = [f"{count} lines read with {model}" for model, count in counts.items()] or ["no line to read"]
        checked = sum(map(is_checked, lines_in(page)))
        return ", ".join(said) + (f"; {checked} checked lines kept" if checked else "")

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
