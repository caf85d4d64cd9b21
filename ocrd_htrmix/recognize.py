"""The processor `ocrd-htrmix-recognize`."""

from collections import Counter

from ocrd_models.ocrd_page import PageType, TextLineType, TextRegionType

from .arrays import Pixels
from .engines.catalog import HOME, Options, Transformer
from .engines.interface import Passage, Recognizer
from .foreign.checkpoints import Checkpoints
from .images import exact_grey
from .lineimage import LineImage
from .page.command import command_for
from .page.documents import ToGrey
from .page.elements import Identifiers, outline_of, set_custom, text_regions_in
from .page.lines import LineCutter
from .page.processor import PageProcessor
from .page.textlevels import line_text, rebuild_region, region_text, text_in, write_line
from .store import locate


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
        )
        self._options.check()

    @property
    def grey(self) -> ToGrey:
        return exact_grey if self._options.follows_calamari else super().grey

    @property
    def workers(self) -> int:
        """Large models use all cores by themselves, and a copy for each would fill the memory."""
        is_large = self._options.masked_model or isinstance(self._options.found, Checkpoints | Transformer)
        return 1 if is_large else super().workers

    def load(self) -> Recognizer:
        from .engines.loading import load_recognizer

        self.claim_device()
        return load_recognizer(self._options)

    def annotate(self, page: PageType, scan: Pixels) -> str:
        cutter, ids = LineCutter(page, scan, self.model.format, self.logger), Identifiers(page)
        work = []
        for region, angle in text_regions_in(page):
            if lines := [(line, image) for line in self._unread(region) if (image := cutter.cut(line, angle))]:
                work.append((region, lines))
        results = self.model.read([self._passage(region, lines) for region, lines in work])
        counts: Counter[str] = Counter()
        for (region, lines), (model, readings) in zip(work, results, strict=True):
            before = region_text(region)
            for (line, image), reading in zip(lines, readings, strict=True):
                write_line(line, image, reading, self.parameter["textequiv_level"], page, ids)
            rebuild_region(region, before, self.parameter["overwrite_text"])
            set_custom(region, "htrmix", {"model": model})
            counts[model] += len(lines)
        return (
            ", ".join(f"{count} lines read with {model}" for model, count in counts.items()) or "no line without text"
        )

    def _passage(self, region: TextRegionType, lines: list[tuple[TextLineType, LineImage]]) -> Passage:
        split = lines if self.model.reads_words else []
        words = [[image.columns_of(outline_of(word)) for word in line.Word] for line, image in split]
        return Passage([image.ink for _, image in lines], region.production or "", words)

    def _unread(self, region: TextRegionType) -> list[TextLineType]:
        if self.parameter["overwrite_text"]:
            return list(region.TextLine)
        unread = [line for line in region.TextLine if not line_text(line)]
        transcribed_as_a_whole = text_in(region) and len(unread) == len(region.TextLine)
        return [] if transcribed_as_a_whole else unread


cli = command_for(Recognize)
