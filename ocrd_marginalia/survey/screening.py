"""The detector behind a screen, which spares it the pages on which no pen has been."""

from dataclasses import dataclass

from ocrd_models.ocrd_page import PageType

from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.polarity import dark_on_light
from ocrd_htrcore.runtime.workers import once_per_process

from ..catalog import find_detector
from ..detection.classes import Kind
from ..detection.detector import Detector
from ..detection.inspector import Inspector, load_inspector
from ..detection.stages import SELECTION, DetectorStages
from ..segmentation.learned import LearnedLines

# Of the threshold. The Faster R-CNN may yet raise a note's confidence, but can only lower a mark's. On 594 training
# pages, this passes all 149 on which the detector finds a note, and 9% of those on which it finds nothing.
_NOTE_DOUBT = 0.1


@dataclass
class ScreenedDetector(Detector):
    """The pen map and the second look go first. They take a quarter of the time that all of the detector does."""

    thorough: bool = False  # every page passes

    def __post_init__(self) -> None:
        super().__post_init__()
        self._screen = once_per_process(self._load_screen)

    def _load_screen(self) -> Inspector | None:
        device = self._pick_device()
        inspector = None if self.thorough else load_inspector(find_detector(self.model), device)
        return inspector.remembering() if inspector else None

    def _load(self) -> tuple[DetectorStages, LearnedLines]:
        """The detector goes on from what the screen has seen."""
        stages, line_finder = super()._load()
        return DetectorStages(stages.candidates, self._screen() or stages.inspector), line_finder

    def prepare(self) -> None:
        """Load the screen now, so that a bad model or device is told from a bad page."""
        self._screen()

    def annotate(self, page: PageType, scan: Scan) -> str:
        return super().annotate(page, scan) if self._shows_pen(dark_on_light(page, scan)) else "no trace of a pen"

    def _shows_pen(self, scan: Scan) -> bool:
        if (inspector := self._screen()) is None:
            return True
        threshold = self.threshold or SELECTION.calibrated_threshold
        least = {Kind.MARK: threshold, Kind.HANDWRITTEN: _NOTE_DOUBT * threshold}
        return any(pen.confidence >= least[pen.kind] for pen in inspector(scan.colour, [], min(least.values())))
