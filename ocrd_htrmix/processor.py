"""The processor `ocrd-htrmix-recognize`."""

from collections import Counter
from pathlib import Path

from ocrd_models.ocrd_page import PageType, TextLineType, TextRegionType

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.imaging.files import as_described, exact_grey, open_image
from ocrd_htrcore.networks.store import locate
from ocrd_htrcore.page.documents import ToGrey
from ocrd_htrcore.page.elements import Identifiers, outline_of, set_custom, text_regions_in
from ocrd_htrcore.page.lines import CutLine, cut_regions
from ocrd_htrcore.page.textlevels import line_text, rebuild_region, region_text, text_in, write_line
from ocrd_htrcore.workspace.command import command_for
from ocrd_htrcore.workspace.processor import PageProcessor

from .catalog.finding import HOME, Options, Transformer
from .engines.calamari.checkpoints import Checkpoints
from .engines.interface import Passage, Recognizer
from .engines.kraken.files import KrakenModel
from .engines.kraken.lines import as_kraken_sees


class Recognize(PageProcessor[Recognizer]):
    name = "ocrd-htrmix-recognize"

    def setup(self) -> None:
        text = self.parameter["language_text"]
        self._options = Options(
            self.parameter["model"],
            self.parameter["beam_search"],
            locate(text, HOME, self.name) if text else None,
            self.parameter["masked_model"],
            self.parameter["device"],
            self.parameter["engine"],
            self.parameter["language"],
        )
        self._options.check()

    @property
    def grey(self) -> ToGrey:
        if isinstance(self._options.found, KrakenModel):
            return as_kraken_sees
        return exact_grey if self._options.follows_calamari else super().grey

    @property
    def workers(self) -> int:
        """Large models use all cores by themselves, and a copy for each would fill the memory."""
        is_large = self._options.masked_model or isinstance(self._options.found, Checkpoints | Transformer)
        return 1 if is_large else super().workers

    def load(self) -> Recognizer:
        from .catalog.loading import load_recognizer

        self.claim_device()
        return load_recognizer(self._options)

    def annotate(self, page: PageType, scan: Pixels) -> str:
        if self.grey is as_kraken_sees and scan.ndim == 2 and Path(page.imageFilename).is_file():
            with open_image(Path(page.imageFilename)) as image:  # `marginalia run` hands all its steps the grey scan
                scan = as_kraken_sees(as_described(image, (scan.shape[1], scan.shape[0])))
        regions = [(region, angle, self._unread(region)) for region, angle in text_regions_in(page)]
        cuts = cut_regions(page, scan, regions, self.model.format, self.logger)
        work = [(region, lines) for (region, *_), lines in zip(regions, cuts, strict=True) if lines]
        ids = Identifiers(page)
        # The main text comes first, because notes often quote it.
        counts = self._read([job for job in work if not _is_note(job[0])], [], page, ids)
        main_text = [line_text(line) for region, *_ in regions if not _is_note(region) for line in region.TextLine]
        counts += self._read([job for job in work if _is_note(job[0])], list(filter(None, main_text)), page, ids)
        return (
            ", ".join(f"{count} lines read with {model}" for model, count in counts.items()) or "no line without text"
        )

    def _read(
        self, work: list[tuple[TextRegionType, list[CutLine]]], beside: list[str], page: PageType, ids: Identifiers
    ) -> Counter[str]:
        results = self.model.read([self._passage(region, lines, beside) for region, lines in work]) if work else []
        counts: Counter[str] = Counter()
        for (region, lines), (model, readings) in zip(work, results, strict=True):
            before = region_text(region)
            for (line, image), reading in zip(lines, readings, strict=True):
                write_line(line, image, reading, self.parameter["textequiv_level"], page, ids)
            rebuild_region(region, before, self.parameter["overwrite_text"])
            language = {"language": readings[0].language} if readings[0].language else {}
            set_custom(region, "htrmix", {"model": model} | language)
            counts[model] += len(lines)
        return counts

    def _passage(self, region: TextRegionType, lines: list[CutLine], beside: list[str]) -> Passage:
        split = lines if self.model.reads_words else []
        words = [[image.columns_of(outline_of(word)) for word in line.Word] for line, image in split]
        return Passage([image.ink for _, image in lines], region.production or "", words, beside)

    def _unread(self, region: TextRegionType) -> list[TextLineType]:
        if self.parameter["overwrite_text"]:
            return list(region.TextLine)
        unread = [line for line in region.TextLine if not line_text(line)]
        transcribed_as_a_whole = text_in(region) and len(unread) == len(region.TextLine)
        return [] if transcribed_as_a_whole else unread


def _is_note(region: TextRegionType) -> bool:
    return region.type_ == "marginalia"


cli = command_for(Recognize)
