"""Cuts a page's TextLine elements out of its scan."""

import functools
import logging
from collections.abc import Sequence

from ocrd_models.ocrd_page import PageType, TextLineType, TextRegionType

from ..arrays import Pixels
from ..geometry.outlines import baseline_pitch, outline_or_band
from ..imaging.lineformat import LineFormat, LinePlace
from ..imaging.lineimage import LineImage, UnusableLine
from .elements import baseline_of, outline_of, text_regions_in

CutLine = tuple[TextLineType, LineImage]


def cut_regions(
    page: PageType,
    scan: Pixels,
    regions: Sequence[tuple[TextRegionType, float, Sequence[TextLineType]]],
    form: LineFormat,
    log: logging.Logger,
) -> list[list[CutLine]]:
    """For each region with its angle and some of its lines, those lines that can be cut. The others get a warning."""

    @functools.cache
    def pitch() -> float:
        return baseline_pitch([baseline_of(line) for region, _ in text_regions_in(page) for line in region.TextLine])

    def skip(line: TextLineType, cause: ValueError) -> None:
        log.warning("%s: skipping line %s: %s", page.imageFilename, line.id, cause)

    found, places = [], []
    for number, (region, angle, lines) in enumerate(regions):
        for line in lines:
            try:
                baseline = baseline_of(line)
                if (outline := outline_or_band(outline_of(line), baseline, pitch)) is None:
                    raise UnusableLine("no outline")
            except ValueError as error:
                skip(line, error)
                continue
            found.append((number, line))
            places.append(LinePlace(outline, baseline, angle, number, (region.type_, region.production)))
    cuts: list[list[CutLine]] = [[] for _ in regions]
    for (number, line), image in zip(found, form.cut_all(scan, places), strict=True):
        if isinstance(image, UnusableLine):
            skip(line, image)
        else:
            cuts[number].append((line, image))
    return cuts
