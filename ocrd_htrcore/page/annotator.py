"""What the detector, the segmenter and the recogniser have in common."""

import logging
from dataclasses import KW_ONLY, dataclass, field, fields
from pathlib import Path
from typing import Any, ClassVar

from ocrd_models.ocrd_page import PageType, TextLineType

from ..imaging.lineimage import UnusableLine
from ..imaging.scan import Scan
from ..runtime.devices import pick_device
from ..runtime.hardware import core_count
from ..runtime.workers import worker_count


@dataclass
class Annotator:
    """Adds its results to a page, from the page's scan. It knows no workspace, and loads its networks on first use.

    Its fields are the parameters of the processor `tool`. Making one checks them, and raises `InputError`.
    """

    tool: ClassVar[str]
    _: KW_ONLY
    device: str = "auto"
    log: logging.Logger = field(default=logging.getLogger(__name__), repr=False)

    def annotate(self, page: PageType, scan: Scan) -> str:
        """Change `page`, and say in a few words what was added."""
        raise NotImplementedError

    @property
    def model_files(self) -> list[Path]:
        """All files on which the results depend, beside the page and its scan."""
        raise NotImplementedError

    @property
    def parameters(self) -> dict[str, Any]:
        values = {own.name: getattr(self, own.name) for own in fields(self) if own.name != "log"}
        return {name: value for name, value in values.items() if value is not None}

    @property
    def workers(self) -> int:
        """How many processes with such an annotator this machine can keep busy."""
        return worker_count(self.device)

    def _pick_device(self) -> str:
        device = pick_device(self.device)
        self.log.info("using device %s, with %d threads where torch computes", device, core_count())
        return device

    def _skip_line(self, page: PageType, line: TextLineType, cause: UnusableLine) -> None:
        self.log.warning("%s: skipping line %s: %s", page.imageFilename, line.id, cause)
