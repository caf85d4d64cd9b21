"""A page that has been read, as plain data: for the Python API, the report and the exports."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import cv2
import numpy as np
from ocrd_models.ocrd_page import GraphicRegionType, PageType, TextLineType, TextRegionType

from ocrd_htrcore.arrays import Points
from ocrd_htrcore.geometry.boxes import bounds, gaps
from ocrd_htrcore.geometry.outlines import transform
from ocrd_htrcore.page.elements import baseline_of, outline_of, text_regions_in
from ocrd_htrcore.page.textlevels import doubtful_characters, line_text, preferred, text_in

from ..detection.placement import marks_in
from .marking import is_beside, is_underlined


@dataclass(frozen=True, eq=False)
class Word:
    text: str
    confidence: float | None
    outline: Points


@dataclass(frozen=True, eq=False)
class Line:
    id: str
    text: str
    confidence: float | None
    doubtful: list[int]  # positions in `text`
    outline: Points
    baseline: Points | None
    words: list[Word]


@dataclass(frozen=True, eq=False)
class Region:
    id: str
    kind: str  # "handwritten", "printed" or "note" for a note; else the PAGE region type
    is_note: bool
    text: str
    confidence: float | None  # of the text
    detection_confidence: float | None
    outline: Points
    angle: float  # the clockwise turn that sets it upright
    lines: list[Line]
    anchor: "Region | None" = None  # the region that a note stands beside
    beside: tuple[Line, ...] = ()  # the anchor's lines at the height of the note

    @property
    def passage(self) -> str:
        return "\n".join(line.text for line in self.beside) if self.beside or not self.anchor else self.anchor.text


@dataclass(frozen=True, eq=False)
class Mark:
    """A trace of the pen that is no writing: underlining, a cross, a brace, a manicule, a folio number."""

    id: str
    detection_confidence: float | None
    outline: Points
    anchor: Region | None = None  # the region that it marks
    lines: tuple[Line, ...] = ()  # those that it underlines or stands beside
    words: tuple[Word, ...] = ()  # those that it underlines; beside the text, all of its lines'
    passage: str = ""  # their text


@dataclass(frozen=True, eq=False)
class Page:
    id: str
    image: str
    width: int
    height: int
    angle: float
    regions: list[Region]  # in reading order
    marks: list[Mark] = field(default_factory=list)

    @property
    def notes(self) -> list[Region]:
        return [region for region in self.regions if region.is_note]

    @property
    def text(self) -> str:
        return "\n".join(f"{region.text}\n" for region in self.regions if region.text)


def page_of(page: PageType, name: str) -> Page:
    found = text_regions_in(page)
    ordered = page.get_AllRegions(classes=["Text"], order="reading-order") if found else []
    places = {region.id: place for place, region in enumerate(ordered)}
    regions = [_region(*pair) for pair in sorted(found, key=lambda pair: places.get(pair[0].id, len(places)))]
    body = {region.id: region for region in regions if not region.is_note}
    links = {
        relation.SourceRegionRef.regionRef: body.get(relation.TargetRegionRef.regionRef)
        for relation in (page.Relations.Relation if page.Relations else [])
        if relation.SourceRegionRef and relation.TargetRegionRef
    }
    for k, note in enumerate(regions):
        if note.is_note and body:
            anchor = links.get(note.id) or min(body.values(), key=lambda region: _distance(note, region))
            regions[k] = replace(note, anchor=anchor, beside=_beside(note, anchor))
    marks = [_mark(mark, regions) for mark in marks_in(page) if len(outline_of(mark))]
    return Page(name, page.imageFilename, page.imageWidth, page.imageHeight, page.orientation or 0, regions, marks)


def upright_box(outline: Points, angle: float) -> Points:
    return bounds(transform(outline, cv2.getRotationMatrix2D((0, 0), -angle, 1)))


def _region(region: TextRegionType, angle: float) -> Region:
    lines = [_line(line) for line in region.TextLine[:: -1 if region.textLineOrder == "bottom-to-top" else 1]]
    is_note = region.type_ == "marginalia"
    production = re.match("handwritten|printed", region.production or "")
    kind = (production[0] if production else "note") if is_note else region.type_ or "paragraph"
    text = "\n".join(line.text for line in lines if line.text) or text_in(region)
    known = [line.confidence for line in lines if line.confidence is not None]
    confidence = round(float(np.mean(known)), 4) if known else None
    return Region(region.id, kind, is_note, text, confidence, _conf(region.Coords), _outline(region), angle, lines)


def _line(line: TextLineType) -> Line:
    words = [Word(text_in(word), _conf(preferred(word)), _outline(word)) for word in line.Word]
    confidence, doubtful = _conf(preferred(line)), doubtful_characters(line)
    return Line(line.id, line_text(line), confidence, doubtful, _outline(line), baseline_of(line), words)


def _mark(element: GraphicRegionType, regions: list[Region]) -> Mark:
    mark = Mark(element.id, _conf(element.Coords), _outline(element))
    nearest_first = sorted(
        (region for region in regions if len(region.outline)), key=lambda region: _distance(mark, region)
    )
    for region in nearest_first:
        if marked := _underlined(mark, region):
            return _marking(mark, region, marked)
    for region in (region for region in nearest_first if not region.is_note):
        if lines := [
            line for line in region.lines if len(line.outline) and is_beside(mark.outline, line.outline, region.angle)
        ]:
            return _marking(mark, region, [(line, _words_of(line)) for line in lines])
    return mark


def _words_of(line: Line) -> list[Word]:
    """A corrected line has no words any more, and so counts as one."""
    return line.words if any(word.text for word in line.words) else [Word(line.text, line.confidence, line.outline)]


def _underlined(mark: Mark, region: Region) -> list[tuple[Line, list[Word]]]:
    words = (
        (
            line,
            [
                word
                for word in _words_of(line)
                if is_underlined(word.outline, line.baseline, mark.outline, region.angle)
            ],
        )
        for line in region.lines
    )
    return [pair for pair in words if pair[1]]


def _marking(mark: Mark, region: Region, marked: list[tuple[Line, list[Word]]]) -> Mark:
    texts = (line.text if len(own) == len(line.words) else " ".join(word.text for word in own) for line, own in marked)
    lines, words = tuple(line for line, _ in marked), tuple(word for _, own in marked for word in own)
    return replace(mark, anchor=region, lines=lines, words=words, passage="\n".join(filter(None, texts)))


def _outline(element: Any) -> Points:
    return outline_of(element).astype(int)


def _conf(element: Any) -> float | None:
    return None if element is None or element.conf is None else float(element.conf)


def _distance(one: Region | Mark, other: Region) -> float:
    return float(np.maximum(gaps(bounds(one.outline), bounds(other.outline)), 0).sum())


def _beside(note: Region, anchor: Region) -> tuple[Line, ...]:
    """The lines whose middle lies within the note's height, or else the nearest one."""
    _, top, _, bottom = upright_box(note.outline, anchor.angle)
    middles = [upright_box(line.outline, anchor.angle)[1::2].mean() for line in anchor.lines]
    offsets = [max(top - middle, middle - bottom, 0) for middle in middles]
    return tuple(line for line, offset in zip(anchor.lines, offsets, strict=True) if offset == min(offsets))
