"""Cuts a page's TextLine elements out of its scan."""

import functools
import logging

from ocrd_models.ocrd_page import PageType, TextLineType

from ..arrays import Pixels
from ..geometry import baseline_pitch, outline_or_band
from ..lineformat import LineFormat
from ..lineimage import LineImage, UnusableLine
from .elements import baseline_of, outline_of, text_regions_in


class LineCutter:
    def __init__(self, page: PageType, scan: Pixels, form: LineFormat, log: logging.Logger) -> None:
        self._page, self._scan, self._format, self._log = page, scan, form, log

        def pitch() -> float:
            return baseline_pitch(
                [baseline_of(line) for region, _ in text_regions_in(page) for line in region.TextLine]
            )

        self._pitch = functools.cache(pitch)

    def cut(self, line: TextLineType, angle: float) -> LineImage | None:
        """None, and a warning, for a line that cannot be cut."""
        try:
            baseline = baseline_of(line)
            outline = outline_or_band(outline_of(line), baseline, self._pitch)
            if outline is None:
                raise UnusableLine("no outline")
            return self._format.cut(self._scan, outline, baseline, angle)
        except ValueError as error:
            self._log.warning("%s: skipping line %s: %s", self._page.imageFilename, line.id, error)
            return None
