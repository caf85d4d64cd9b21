"""Finds roughly where in a transcription each line of a book stands. It may lack lines, or reorder them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ocrd_htrcore.arrays import Floats

from ..decoding.alphabet import code_points
from .distance import costs_by_end, costs_by_start
from .letters import Letters


@dataclass(frozen=True)
class SearchSettings:
    """Lengths are in letters, and costs are edit distances."""

    gram: int = 5  # letters in a key of the index
    occurrences: int = 12  # of a key that are tried: those nearest to the last line's place
    band: int = 16  # hits that put a line's start so close together vote for one place
    tried: int = 2  # places, beside the one after the last line
    slack: int = 14  # how far a line may reach beyond the expected place
    longest_expansion: float = 1.6  # of a line, by spelling out its abbreviations
    anchor_share: float = 0.42  # a line that is found on its own may cost this share of its length,
    anchor_toll: float = 3  # less this, so that no short line is found by chance
    neighbour_share: float = 0.55  # one that goes on from a neighbour may cost more
    jump: float = 0.35  # the cost of each letter between such a line and its neighbour


_SEARCH = SearchSettings()


@dataclass(frozen=True)
class Span:
    """Some letters of the transcription, and the cost of a line against them."""

    start: int
    end: int
    cost: float


class _Index:
    """Where each run of a few letters occurs."""

    def __init__(self, text: str) -> None:
        keys = _keys(text)
        self._places = np.argsort(keys, kind="stable")
        self._keys = keys[self._places]

    def likely_starts(self, line: str, near: int) -> list[int]:
        keys, votes = _keys(line), Counter[int]()
        for offset, (first, end) in enumerate(
            zip(*(self._keys.searchsorted(keys, side) for side in ("left", "right")), strict=True)
        ):  # type: ignore[call-overload]
            places = self._places[first:end]
            middle = max(0, int(places.searchsorted(near)) - _SEARCH.occurrences // 2)
            votes.update(((places[middle : middle + _SEARCH.occurrences] - offset) // _SEARCH.band).tolist())
        ranked = sorted(votes, key=lambda band: (-votes[band] - votes[band + 1], abs(band * _SEARCH.band - near)))
        return [(band + 1) * _SEARCH.band for band in ranked[: _SEARCH.tried]]


def _keys(text: str) -> Floats:
    points = code_points(text).astype(np.uint32)
    keys = np.zeros(max(0, len(points) - _SEARCH.gram + 1), np.uint32)
    for offset in range(_SEARCH.gram):
        keys = keys * np.uint32(67) + points[offset : offset + len(keys)]
    return keys


def locate_lines(lines: Sequence[Letters], text: str) -> list[Span | None]:
    """First the lines that are plain enough to be found on their own; from those, their neighbours."""
    index, found, last = _Index(text), list[Span | None](), 0
    for line in lines:
        most = _SEARCH.anchor_share * len(line) - _SEARCH.anchor_toll
        best = _best_near(line, text, last) if most > 0 else None
        if best and best.cost > most / 2:
            best = min(
                [best, *(_best_near(line, text, start) for start in index.likely_starts(line.text, last))],
                key=lambda own: own.cost,
            )
        found.append(best if best and best.cost <= most else None)
        last = best.end if best and found[-1] else last
    _continue(lines, text, found)
    mirrored = [_mirrored(span, len(text)) for span in reversed(found)]
    _continue([line[::-1] for line in reversed(lines)], text[::-1], mirrored)
    return [_mirrored(span, len(text)) for span in reversed(mirrored)]


def _mirrored(span: Span | None, length: int) -> Span | None:
    return span and Span(length - span.end, length - span.start, span.cost)


def _continue(lines: Sequence[Letters], text: str, found: list[Span | None]) -> None:
    """Try each line that was not found right after the last one that was, unless another line is there."""
    taken, last = np.zeros(len(text) + 1, bool), None
    for span in filter(None, found):
        taken[span.start : span.end] = True
    for k, line in enumerate(lines):
        if last and not found[k] and len(line):
            best = _best_near(line, text, last.end, _SEARCH.jump)
            if (
                best.end > best.start
                and best.cost <= _SEARCH.neighbour_share * len(line)
                and taken[best.start : best.end].mean() < 0.5
            ):
                found[k] = best
        last = found[k] or last


def _best_near(line: Letters, text: str, start: int, jump: float = 0) -> Span:
    first = min(max(0, start - _SEARCH.slack - _SEARCH.band), len(text))
    part = text[first : max(0, start) + int(_SEARCH.longest_expansion * len(line)) + _SEARCH.slack]
    places = np.arange(len(part) + 1)
    start_costs = jump * np.abs(first + places - start)
    end = int((costs := costs_by_end(line, part, start_costs)).argmin())
    begin = int((costs_by_start(line, part, np.where(places == end, 0, np.inf)) + start_costs).argmin())
    return Span(first + begin, first + end, float(costs[end]))
