"""The text of glyphs, words, lines and regions, and keeping these levels in agreement."""

from typing import Any

import numpy as np
from ocrd_models.ocrd_page import TextEquivType, TextLineType, TextRegionType

from ..text.normalization import fingerprint, joined_words
from .elements import get_custom

DOUBTFUL = 0.7  # the confidence below which a character is marked


def preferred(element: Any) -> TextEquivType | None:
    """Of the readings that have text, the one with the lowest index. LAREX keeps corrections at 0."""
    return min(element.TextEquiv, key=lambda own: (not (own.Unicode or "").strip(), own.index or 0), default=None)


def text_in(element: Any) -> str:
    reading = preferred(element)
    return (reading.Unicode or "").strip() if reading else ""


def line_text(line: TextLineType) -> str:
    """The line's own text or, failing that, that of its words or glyphs."""
    words = (text_in(word) or "".join(map(text_in, word.Glyph)) for word in line.Word)
    return text_in(line) or joined_words(words)


def region_text(region: TextRegionType) -> str:
    return "\n".join(map(text_in, lines_in_order(region))).strip()


def lines_in_order(region: TextRegionType) -> list[TextLineType]:
    return region.TextLine[::-1] if region.textLineOrder == "bottom-to-top" else region.TextLine


def doubtful_characters(line: TextLineType) -> list[int]:
    """Positions in the line's text: those that our recogniser noted, or else those of unsure glyphs or words."""
    text, reading = line_text(line), preferred(line)
    if reading and reading.comments == fingerprint(text):
        return [int(place) for place in get_custom(line, "htrmix").get("doubtful", "").split() if place.isdigit()]
    places, start = [], 0
    for part in (part for word in line.Word for part in word.Glyph or [word]):
        if (own := preferred(part)) and (found := text.find(text_in(part), start)) >= 0:
            start = found + len(text_in(part))
            places += list(range(found, start)) if own.conf is not None and float(own.conf) < DOUBTFUL else []
    return places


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
