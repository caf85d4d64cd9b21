"""From PAGE to plain data."""

from dataclasses import replace
from typing import Any

import numpy as np
from ocrd_models.ocrd_page import PageType, TextLineType, TextRegionType

from ocrd_htrcore.arrays import Points
from ocrd_htrcore.page.checked import is_checked
from ocrd_htrcore.page.elements import baseline_of, is_note, outline_of, text_regions_in, type_of
from ocrd_htrcore.page.order import regions_in_order
from ocrd_htrcore.page.textlevels import doubtful_characters, line_text, lines_in_order, preferred, text_in

from .anchors import anchors_of, lines_beside
from .content import Line, Mark, Page, Region, Word
from .marking import marks_in, with_marked_words


def page_of(page: PageType, page_id: str, name: str) -> Page:
    found = text_regions_in(page)
    places = {region.id: place for place, region in enumerate(regions_in_order(page))}
    regions = {
        own.id: region_of(own, angle)
        for own, angle in sorted(found, key=lambda pair: places.get(pair[0].id, len(places)))
    }
    for note, anchor in anchors_of([region for region, _ in found if is_note(region)], page).items():
        regions[note] = replace(
            regions[note], anchor=regions[anchor], beside=lines_beside(regions[note], regions[anchor])
        )
    marks = [Mark(mark.id, _conf(mark.Coords), _outline(mark)) for mark in marks_in(page) if len(outline_of(mark))]
    marks = [with_marked_words(mark, list(regions.values())) for mark in marks]
    size = page.imageWidth, page.imageHeight
    return Page(page_id, name, page.imageFilename, *size, page.orientation or 0, list(regions.values()), marks)


def region_of(region: Any, angle: float) -> Region:
    """Of any kind. One that is not for text and has no type is named after its element, as in `ImageRegion`."""
    if not isinstance(region, TextRegionType):
        return Region(type_of(region) or type(region).__name__.removesuffix("Type"), _outline(region), id=region.id)
    lines = list(map(_line, lines_in_order(region)))
    is_read = any(line.text or line.is_checked for line in lines)
    text = "\n".join(line.text for line in lines if line.text) if is_read else text_in(region)
    known = [line.confidence for line in lines if line.confidence is not None]
    confidences = round(float(np.mean(known)), 4) if known else None, _conf(region.Coords)
    return Region(
        type_of(region), _outline(region), lines, region.production or "", angle, region.id, text, *confidences
    )


def _line(line: TextLineType) -> Line:
    words = [Word(text_in(word), _conf(preferred(word)), _outline(word)) for word in line.Word]
    reading = _conf(preferred(line)), doubtful_characters(line), words, is_checked(line)
    return Line(line.id, _outline(line), baseline_of(line), line_text(line), type_of(line), *reading)


def _outline(element: Any) -> Points:
    return outline_of(element).astype(int)


def _conf(element: Any) -> float | None:
    return None if element is None or element.conf is None else float(element.conf)
