"""Writes a reading into a PAGE line, with its words and glyphs."""

from collections.abc import Sequence

import shapely
from ocrd_models.ocrd_page import GlyphType, PageType, TextEquivType, TextLineType, WordType

from ocrd_htrcore.arrays import Points
from ocrd_htrcore.geometry.outlines import fit_outlines
from ocrd_htrcore.imaging.lineimage import LineImage
from ocrd_htrcore.page.elements import Identifiers, area_of, coords, set_custom
from ocrd_htrcore.page.textlevels import DOUBTFUL
from ocrd_htrcore.text.normalization import fingerprint

from .decoding.alignment import glyph_spans
from .decoding.reading import Glyph, Reading, right_to_left_runs, text_of


def write_line(
    line: TextLineType, image: LineImage, reading: Reading, level: str, page: PageType, ids: Identifiers
) -> None:
    versions = [reading, reading.original] if reading.original else [reading]
    line.TextEquiv = _equivalents([version.glyphs for version in versions])
    line.TextEquiv[0].conf = round(reading.confidence, 4)
    line.TextEquiv[0].comments = fingerprint(reading.text)
    confidences = (glyph.confidence for glyph in reading.glyphs for _ in glyph.text)
    doubtful = " ".join(str(place) for place, confidence in enumerate(confidences) if confidence < DOUBTFUL)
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
