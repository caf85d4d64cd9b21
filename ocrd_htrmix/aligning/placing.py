"""Decides where exactly each located line begins and ends in a transcription, and which lines are sure."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from ocrd_htrcore.arrays import Floats
from ocrd_htrcore.text.normalization import clean

from ..decoding.alphabet import code_points
from .distance import costs_by_end, costs_by_start
from .edition import GAP
from .letters import HYPHENS, Letters
from .locating import Span, locate_lines


@dataclass(frozen=True)
class PlacingSettings:
    """Lengths are in letters, and costs are edit distances."""

    reach: int = 12  # how far a line's end may move from where it was located
    within_word: float = 2.2  # the cost of parting a word, where the reading shows no hyphen
    within_line: float = 1  # the cost of ending where the transcription does not, if it has the book's line breaks
    apart: float = 2.5  # the cost of text between two lines that follow each other
    least_margin: float = 0.6  # between the best place for a line's end and the next best
    before_stop: float = 1.2  # the cost of beginning a line with a punctuation mark that opens nothing
    open_edges: tuple[int, ...] = 4, 10, 25  # where no line goes on, the outermost so many letters
    open_errors: float = 1.7  # may have this many times the book's usual errors, and one more
    surplus: int = 5  # letters in a row that only the reading or only the transcription has make a line unsure,
    enclosed_surplus: int = 10  # or so many where lines go on at both its ends
    least_evidence: float = 18  # of a run of lines: its letters, less twice its cost
    # Two works may share some formulas. The transcription is the book's only if
    long_run: float = 200  # one run has so much evidence,
    least_share: float = 0.4  # or this share of the shorter of the two is placed


_PLACING = PlacingSettings()


@dataclass(frozen=True)
class _Cut:
    place: int  # in the letters of the transcription
    is_sure: bool
    is_shared: bool  # with the next or the last line


class _Edition:
    def __init__(self, text: str) -> None:
        self.text, self.letters = text, Letters.of(text)
        origins, points = self.letters.origins, code_points(text)
        spaces, breaks = (np.cumsum(np.isin(points, own), dtype=np.int32)[origins] for own in ([32, 10], [10]))
        # For each place before a letter, and for the end.
        self.is_space, self.is_break = (np.concatenate([[True], np.diff(own) > 0, [True]]) for own in (spaces, breaks))
        self.is_within_sign = np.concatenate([[False], np.diff(origins) == 0, [False]])
        stops = np.flatnonzero(code_points(self.letters.text) == ord("."))
        self.is_before_stop = np.zeros(len(origins) + 1, bool)
        self.is_before_stop[stops] = [
            unicodedata.category(text[k]) in ("Po", "Pd", "Pe")
            and not text[k + 1 : k + 2].isalnum()
            and text[k] not in "¶§"
            for k in origins[stops]
        ]
        self.has_line_breaks = False

    def cut_costs(self, first: int, last: int, is_hyphenated: bool) -> Floats:
        own = slice(first, last + 1)
        costs = np.where(self.is_space[own], 0, 0.5 if is_hyphenated else _PLACING.within_word)
        costs = costs + np.where(self.is_break[own] | (not self.has_line_breaks), 0, _PLACING.within_line)
        return np.where(self.is_within_sign[own], np.inf, costs + _PLACING.before_stop * self.is_before_stop[own])

    def between(self, start: int, end: int) -> str:
        """A word that the transcription parts at its own line's end is joined again."""
        origins = self.letters.origins
        text = self.text[origins[start] : origins[end] if end < len(origins) else len(self.text)].strip()
        return clean(re.sub(rf"(?<=\w)[{HYPHENS}]\n", "", text))


def place_lines(readings: Sequence[str], transcription: str) -> list[str | None]:
    """For each line of a book, in reading order, its text in the transcription; None unless that is sure."""
    edition, lines = _Edition(transcription), [Letters.of(reading) for reading in readings]
    if not len(edition.letters):
        return [None] * len(lines)
    found = {k: own for k, own in enumerate(locate_lines(lines, edition.letters.text)) if own}
    near_breaks = [edition.is_break[max(0, own.end - 1) : own.end + 2].any() for own in found.values()]
    edition.has_line_breaks = bool(sum(near_breaks) > len(found) / 2)
    starts, ends = _cuts(found, lines, readings, edition)
    texts: list[str | None] = [None] * len(lines)
    runs = [(run, sum(len(lines[k]) - 2 * found[k].cost for k in run)) for run in _runs(found, starts, ends)]
    usual_errors = float(np.median([own.cost / len(lines[k]) for k, own in found.items()] or [0]))
    is_used = np.zeros(len(edition.letters), bool)  # a formula that the book repeats goes to the best run
    for k in (
        k for run, evidence in sorted(runs, key=lambda own: -own[1]) if evidence >= _PLACING.least_evidence for k in run
    ):
        used = is_used[starts[k].place : ends[k].place]
        if 2 * used.sum() < len(used) and _is_sure(lines[k], starts[k], ends[k], edition, usual_errors):
            used[:] = True
            is_parted = not edition.is_space[ends[k].place] and readings[k][-1] in HYPHENS
            texts[k] = edition.between(starts[k].place, ends[k].place) + (readings[k][-1] if is_parted else "")
    placed = sum(len(line) for line, text in zip(lines, texts, strict=True) if text)
    is_same_work = placed >= _PLACING.least_share * min(len(edition.letters), sum(map(len, lines)))
    return texts if is_same_work or any(evidence >= _PLACING.long_run for _, evidence in runs) else [None] * len(lines)


def _followers(found: Mapping[int, Span]) -> dict[int, int]:
    """For each line, the one that begins about where it ends; of several, the nearest in the book."""
    by_start = sorted(found, key=lambda k: found[k].start)
    places, followers, taken = [found[k].start for k in by_start], {}, set()
    for k, own in found.items():
        first = bisect_left(places, max(own.end - _PLACING.reach, own.start + 1))
        near = [
            other
            for other in by_start[first : bisect_left(places, own.end + _PLACING.reach + 1)][:9]
            if other not in taken
        ]
        if near:
            followers[k] = min(near, key=lambda other: (other < k, abs(other - k)))
            taken.add(followers[k])
    return followers


def _cuts(
    found: Mapping[int, Span], lines: Sequence[Letters], readings: Sequence[str], edition: _Edition
) -> tuple[dict[int, _Cut], dict[int, _Cut]]:
    """Where two lines meet, both readings have a say."""
    text, starts, ends = edition.letters.text, {}, {}

    def costs_at(k: int, is_end: bool, first: int, last: int) -> Floats:
        """Of line `k` ending, or beginning, at each place from `first` to `last`."""
        low, high = (
            max(0, min(first, found[k].start - _PLACING.reach)),
            min(len(text), max(last, found[k].end + _PLACING.reach)),
        )
        costs = (costs_by_end if is_end else costs_by_start)(lines[k], text[low:high], np.zeros(high - low + 1))
        return costs[first - low : last - low + 1]

    def around(*places: int) -> tuple[int, int]:
        return max(0, min(places) - _PLACING.reach), min(len(text), max(places) + _PLACING.reach)

    for k, following in _followers(found).items():
        first, last = around(found[k].end, found[following].start)
        prior = edition.cut_costs(first, last, readings[k][-1] in HYPHENS)
        ending, beginning = costs_at(k, True, first, last), costs_at(following, False, first, last)
        together = ending + beginning + prior
        if together.min() <= (ending + prior).min() + (beginning + prior).min() + _PLACING.apart:
            ends[k] = starts[following] = _best_cut(together, first, is_shared=True)
    for k, own in found.items():
        for cuts, is_end, place in (starts, False, own.start), (ends, True, own.end):
            if k not in cuts:
                first, last = around(place)
                costs = costs_at(k, is_end, first, last) + edition.cut_costs(
                    first, last, is_end and readings[k][-1] in HYPHENS
                )
                cuts[k] = _best_cut(costs, first, is_shared=False)
    return starts, ends


def _best_cut(costs: Floats, first: int, is_shared: bool) -> _Cut:
    best, second = np.partition(costs, 1)[:2]
    return _Cut(first + int(costs.argmin()), bool(second - best >= _PLACING.least_margin), is_shared)


def _runs(found: Mapping[int, Span], starts: Mapping[int, _Cut], ends: Mapping[int, _Cut]) -> Iterator[list[int]]:
    """The lines that go on from each other."""
    beginning_at = {id(cut): k for k, cut in starts.items()}
    for k in (k for k in found if not starts[k].is_shared):
        run = [k]
        while ends[run[-1]].is_shared:
            run.append(beginning_at[id(ends[run[-1]])])
        yield run


def _is_sure(line: Letters, start: _Cut, end: _Cut, edition: _Edition, usual_errors: float) -> bool:
    if not (start.is_sure and end.is_sure and start.place < end.place) or GAP in edition.between(
        start.place, end.place
    ):
        return False
    text = edition.letters.text[start.place : end.place]
    # The transcription may break off within the line.
    for cut, own, given in (start, line, text), (end, line[::-1], text[::-1]):
        if not cut.is_shared and not _begins_alike(own, given, usual_errors):
            return False
    surplus = _PLACING.enclosed_surplus if start.is_shared and end.is_shared else _PLACING.surplus
    return not any(
        abs((last - first) - (given_last - given_first)) >= surplus
        and not line.is_abbreviated[max(0, first - 1) : last + 1].any()
        for _, first, last, given_first, given_last in SequenceMatcher(
            None, line.text, text, autojunk=False
        ).get_opcodes()
    )


def _begins_alike(line: Letters, text: str, usual_errors: float) -> bool:
    from_start = np.concatenate([[0], np.full(len(text), np.inf)])
    heads = (line[:count] for count in _PLACING.open_edges)
    return all(
        costs_by_end(head, text, from_start).min() <= 1 + _PLACING.open_errors * usual_errors * len(head)
        for head in heads
    )
