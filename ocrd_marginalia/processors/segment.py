"""The processor `ocrd-marginalia-segment`."""

from ocrd_htrcore.workspace.command import command_for
from ocrd_htrcore.workspace.processor import PageProcessor

from ..segmentation.segmenter import Segmenter


class Segment(PageProcessor):
    """Runs the `Segmenter` on the pages of a workspace."""

    annotator_class = Segmenter


cli = command_for(Segment)
