"""Writes readings into PAGE so that glyphs, words, lines and regions agree."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from ocrd_models.ocrd_page import GlyphType, PageType, TextEquivType, TextLineType, TextRegionType, WordType

from ocrd_htrmix.decoding.alignment import glyph_spans
from ocrd_htrmix.decoding.reading import Glyph, Reading, right_to_left_runs, text_of

from ..arrays import Points
from ..geometry.outlines import fit_outlines
from ..imaging.lineimage import LineImage
from ..text.normalization import fingerprint
from .elements import Identifiers, area_of, coords, set_custom

_DOUBTFUL = 0.7


def preferred(element: Any) -> TextEquivType | None:
    return min(element.TextEquiv, key=lambda reading: reading.index or 0, default=None)


def text_in(element: Any) -> str:
    reading = preferred(element)
    return (reading.Unicode or "").strip() if reading else ""


def line_text(line: TextLineType) -> str:
    """The line's own text or, failing that, that of its words or glyphs."""
    words = (text_in(word) or "".join(map(text_in, word.Glyph)) for word in line.Word)
    return text_in(line) or " ".join(filter(None, words))


def region_text(region: TextRegionType) -> str:
    lines = region.TextLine[:: -1 if region.textLineOrder == "bottom-to-top" else 1]
    return "\n".join(map(text_in, lines)).strip()


def doubtful_characters(line: TextLineType) -> list[int]:
    """Positions in the line's text: those that our recogniser noted, or else those of unsure glyphs or words."""
    text, reading = line_text(line), preferred(line)
    if reading and reading.comments == fingerprint(text):
        noted = re.search(r"htrmix \{doubtful:([\d ]+);", line.custom or "")
        return list(map(int, noted[1].split())) if noted else []
    places, start = [], 0
    for part in (part for word in line.Word for part in word.Glyph or [word]):
        if (own := preferred(part)) and (found := text.find(text_in(part), start)) >= 0:
            start = found + len(text_in(part))
            places += list(range(found, start)) if own.conf is not None and float(own.conf) < _DOUBTFUL else []
    return places


def write_line(
    line: TextLineType, image: LineImage, reading: Reading, level: str, page: PageType, ids: Identifiers
) -> None:
    versions = [reading, reading.original] if reading.original else [reading]
    line.TextEquiv = _equivalents([version.glyphs for version in versions])
    line.TextEquiv[0].conf = round(reading.confidence, 4)
    line.TextEquiv[0].comments = fingerprint(reading.text)
    confidences = (glyph.confidence for glyph in reading.glyphs for _ in glyph.text)
    doubtful = " ".join(str(place) for place, confidence in enumerate(confidences) if confidence < _DOUBTFUL)
    set_custom(line, "htrmix", {"doubtful": doubtful} if doubtful else {})
    if level == "line":
        # Word outlines without text contradict nothing, so they stay.
        line.Word = [] if any(word.TextEquiv or word.Glyph for word in line.Word) else line.Word
        return
    words, area = reading.word_ranges(), area_of(line, page)
    spans = glyph_spans(image.strokes, reading.glyphs)
    if not reading.follows_words:
        # Spans run from left to right, so they fit no line with a right-to-left passage.
        is_placed = words and not area.is_empty and not right_to_left_runs(reading.glyphs)
        outlines = (
            _slices(image, [(spans[word[0]][0], spans[word[-1]][1]) for word in words], area) if is_placed else None
        )
        line.Word = [WordType(id=ids.new(f"{line.id}_w"), Coords=coords(outline)) for outline in outlines or []]
    for element, word, *spellings in zip(line.Word, words, *(version.words() for version in versions), strict=False):
        element.TextEquiv, element.Glyph = _equivalents(spellings), []
        shapes = _slices(image, [spans[k] for k in word], area_of(element, page)) if level == "glyph" else None
        for k, shape in enumerate(shapes or []):
            text = _equivalents([spelling[k : k + 1] for spelling in spellings if len(spelling) == len(word)])
            element.add_Glyph(GlyphType(id=ids.new(f"{element.id}_g"), Coords=coords(shape), TextEquiv=text))


def _slices(image: LineImage, spans: Sequence[tuple[int, int]], parent: shapely.Geometry) -> list[Points] | None:
    """An outline for every span. One too thin for the pixel grid gets its parent's, since its text must stay."""
    fitted = fit_outlines([image.slice_outline(start, max(end, start + 2)) for start, end in spans], parent)
    if all(outline is not None for outline in fitted):
        return fitted  # type: ignore[return-value]
    whole = fit_outlines([shapely.get_coordinates(parent.envelope)], parent)[0]
    return None if whole is None else [whole if outline is None else outline for outline in fitted]


def _equivalents(versions: Sequence[Sequence[Glyph]]) -> list[TextEquivType]:
    equivalents: list[TextEquivType] = []
    for glyphs in versions:
        if not equivalents or text_of(glyphs) != equivalents[0].Unicode:
            confidence = round(min((glyph.confidence for glyph in glyphs), default=0), 4)
            equivalents.append(TextEquivType(index=len(equivalents) + 1, conf=confidence, Unicode=text_of(glyphs)))
    return equivalents


def rebuild_region(region: TextRegionType, derived_before: str, overwrite: bool) -> None:
    """Join the lines. A former text that said more than its lines stays, as a further alternative."""
    kept = (
        []
        if overwrite
        else [old for old in region.TextEquiv if (old.Unicode or "").split() not in ([], derived_before.split())]
    )
    confidences = [float(best.conf) for best in map(preferred, region.TextLine) if best and best.conf is not None]
    confidence = round(float(np.mean(confidences)), 4) if confidences else None
    region.TextEquiv = [TextEquivType(conf=confidence, Unicode=region_text(region)), *kept]
    for index, reading in enumerate(region.TextEquiv, 1):
        reading.index = index
