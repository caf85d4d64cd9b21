"""Error rates and confusions of readings against their truths."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from rapidfuzz.distance import Levenshtein


def graphemes(text: str) -> list[str]:
    """Each character with the marks on it."""
    clusters: list[str] = []
    for character in text:
        if clusters and unicodedata.category(character).startswith("M"):
            clusters[-1] += character
        else:
            clusters.append(character)
    return clusters


_UNITS = {"cer": list, "grapheme_cer": graphemes, "wer": str.split}


@dataclass
class Score:
    """Edit distances summed over lines, in characters, graphemes and words."""

    lines: int = 0
    errors: Counter[str] = field(default_factory=Counter)
    lengths: Counter[str] = field(default_factory=Counter)
    confusions: Counter[tuple[str, str]] = field(default_factory=Counter)

    @classmethod
    def of(cls, truths: Sequence[str], readings: Sequence[str]) -> "Score":
        score = cls()
        for truth, reading in zip(truths, readings, strict=True):
            score.add(truth, reading)
        return score

    def add(self, truth: str, reading: str) -> None:
        self.lines += 1
        for name, split in _UNITS.items():
            self.errors[name] += Levenshtein.distance(split(truth), split(reading))  # type: ignore[operator]
            self.lengths[name] += len(split(truth))  # type: ignore[operator]
        wanted, got = graphemes(truth), graphemes(reading)
        # Neighbouring edits are one confusion: "m" read as "in".
        for equal, run in groupby(Levenshtein.opcodes(wanted, got), lambda edit: edit.tag == "equal"):
            if not equal:
                edits = list(run)
                first, last = edits[0], edits[-1]
                self.confusions[
                    "".join(wanted[first.src_start : last.src_end]), "".join(got[first.dest_start : last.dest_end])
                ] += 1

    def rate(self, unit: str = "cer") -> float:
        return self.errors[unit] / max(self.lengths[unit], 1)

    def figures(self) -> dict[str, Any]:
        return {"lines": self.lines, "characters": self.lengths["cer"]} | {
            unit: round(self.rate(unit), 4) for unit in _UNITS
        }

    def commonest(self, count: int) -> list[dict[str, Any]]:
        return [
            {"truth": truth, "reading": reading, "count": times, "share": round(times / self.confusions.total(), 4)}
            for (truth, reading), times in self.confusions.most_common(count)
        ]


def error_rate(truths: Sequence[str], readings: Sequence[str]) -> float:
    """The CER."""
    return Score.of(truths, readings).rate()
