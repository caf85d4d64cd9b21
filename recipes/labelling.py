"""Labels untranscribed lines from a network's reading and the hint that each carries in place of a text."""

from dataclasses import replace

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrmix.decoding.reading import Glyph, mean_confidence, text_of

# How far the reading may differ from the hint. The hints of `cursive` are another model's readings.
TOLERANCES = {"plates": 0.5, "kurrent": 0.35, "cursive": 0.22, "bastarda": 0.4}
EXPANDED = "bastarda"  # its hints spell out abbreviations, so they only vouch for the reading
SURE = 0.88  # the least confidence of a reading that becomes a label


def labelled(group: str, line: Sample, glyphs: tuple[Glyph, ...]) -> Sample | None:
    reading = text_of(glyphs)
    if len(reading) < 8:
        return None
    passage = _passage(reading, line.text)
    if Levenshtein.normalized_distance(reading, passage) > TOLERANCES[group]:
        return None
    if group != EXPANDED:
        return replace(line, text=passage)
    return replace(line, text=reading) if mean_confidence(glyphs) >= SURE else None


def _passage(reading: str, hint: str) -> str:
    """The line or the words of the hint that are most like the reading."""
    if "\n" in hint or len(hint) < 4 * len(reading):
        return process.extractOne(reading, hint.splitlines(), scorer=fuzz.ratio)[0]
    found = fuzz.partial_ratio_alignment(reading, hint)
    hint = f" {hint} "
    starts, ends = (
        [k for k in range(max(0, place - 10), min(place + 12, len(hint))) if hint[k] == " "] or [place]
        for place in (found.dest_start, found.dest_end)
    )
    passages = [hint[start + 1 : end] for start in starts for end in ends]
    return min(passages, key=lambda passage: Levenshtein.distance(reading, passage))
