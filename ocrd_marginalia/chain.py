"""Detector, segmenter and recogniser in a row, as `marginalia run` and the Python API use them."""

from ocrd_models.ocrd_page import PageType, PcGtsType
from ocrd_utils import VERSION as OCRD_VERSION

from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.annotator import Annotator
from ocrd_htrcore.page.metadata import add_item
from ocrd_htrcore.workspace.tools import ocrd_tools, own_version
from ocrd_htrmix.recognizer import Recognizer

from .detection.detector import Detector
from .segmentation.segmenter import Segmenter


class Chain:
    """Gives the same page as the three processors one after the other."""

    def __init__(
        self,
        model: str = "auto",
        detector: str = "notes",
        device: str = "auto",
        language: str = "auto",
        threshold: float | None = None,
    ) -> None:
        self.detector = Detector(detector, threshold, device=device)
        self.segmenter = Segmenter(level="line", device=device)  # the recogniser makes the words
        self.recognizer = Recognizer(model, language, device=device)

    @property
    def annotators(self) -> list[Annotator]:
        return [self.detector, self.segmenter, self.recognizer]

    @property
    def workers(self) -> int:
        return min(annotator.workers for annotator in self.annotators)

    def annotate(self, page: PageType, scan: Scan) -> None:
        for annotator in self.annotators:
            annotator.annotate(page, scan)

    def record_steps(self, document: PcGtsType) -> None:
        """As the processors would."""
        for own in self.annotators:
            labels = {"parameters": own.parameters, "version": {own.tool: own_version(), "ocrd/core": OCRD_VERSION}}
            add_item(document, "processingStep", ocrd_tools()[own.tool]["steps"][0], own.tool, labels)
