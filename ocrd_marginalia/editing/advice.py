"""What to correct next, and how well the rest is read. It goes by the stored readings, so it need not read the book."""

from collections.abc import Mapping
from typing import Any

from ocrd_htrcore.page.textlevels import DOUBTFUL
from ocrd_htrmix.adapting.ranking import estimate_cer, rank
from ocrd_htrmix.decoding.reading import Glyph, Reading

from ..web.content import Data, key_of

SUGGESTED = 60
_MOST_RANKED = 3000  # lines; of a larger book, so many are taken at even steps
_UNSURE, _SURE = 0.75 * DOUBTFUL, 0.97  # PAGE keeps which characters are doubtful, but not how much


def advice_on(summaries: Mapping[str, Data]) -> Data:
    lines = _open_lines(summaries)
    ranked = lines[:: -(-len(lines) // _MOST_RANKED) or 1]
    chosen = (ranked[k] for k in rank([[_reading(*line[3:])] for line in ranked], SUGGESTED))
    return {
        "checked": sum(summary["counts"]["checked"] for summary in summaries.values()),
        "open": len(lines),
        "estimate": estimated_cer(summaries),
        "lines": [{"key": key_of(page), "region": region, "row": row} for page, region, row, *_ in chosen],
    }


def estimated_cer(summaries: Mapping[str, Data]) -> float | None:
    """Of the unchecked lines; None if there is none. The estimate takes only a line's length and its confidence."""
    readings = [Reading((Glyph(text, sure, 0),), sure) for *_, text, sure, _ in _open_lines(summaries)]
    return estimate_cer(readings) if readings else None


def _open_lines(summaries: Mapping[str, Data]) -> list[tuple[Any, ...]]:
    return [
        (page, summary["texts"][k]["id"], row, summary["texts"][k]["lines"][row], confidence, doubtful)
        for page, summary in summaries.items()
        for k, row, confidence, doubtful in summary["doubts"]
    ]


def _reading(text: str, confidence: float, doubtful: list[int]) -> Reading:
    return Reading(tuple(Glyph(own, _UNSURE if k in doubtful else _SURE, k) for k, own in enumerate(text)), confidence)
