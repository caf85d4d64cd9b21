"""The processor `ocrd-htrmix-recognize`."""

from ocrd_htrcore.workspace.command import command_for
from ocrd_htrcore.workspace.processor import PageProcessor

from .recognizer import Recognizer


class Recognize(PageProcessor):
    """Runs the `Recognizer` on the pages of a workspace."""

    annotator_class = Recognizer

    @property
    def takes_corrections(self) -> bool:
        return self.parameter["overwrite_text"]


cli = command_for(Recognize)
