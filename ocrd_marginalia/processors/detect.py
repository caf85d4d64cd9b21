"""The processor `ocrd-marginalia-detect`."""

from ocrd_htrcore.workspace.command import command_for
from ocrd_htrcore.workspace.processor import PageProcessor

from ..detection.detector import Detector


class Detect(PageProcessor):
    """Runs the `Detector` on the pages of a workspace."""

    annotator_class = Detector


cli = command_for(Detect)
