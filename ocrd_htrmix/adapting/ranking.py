"""Which readings are worth correcting, and how many errors they probably hold."""

import heapq
from collections import Counter
from collections.abc import Sequence

from ..decoding.reading import Reading

_ERRORS_PER_DOUBT = 0.55  # fitted on the train pages of the benchmark manuscripts
_HOPELESS = 0.4  # below this confidence a line is more likely a stain or a bad outline than a lesson
_EFFORT_PER_LINE = 8  # finding a line costs as much as typing this many characters


def estimate_cer(readings: Sequence[Reading]) -> float:
    doubt = sum((1 - reading.confidence) * len(reading.text) for reading in readings)
    return min(1.0, _ERRORS_PER_DOUBT * doubt / max(1, sum(len(reading.text) for reading in readings)))


def _doubts(reading: Reading) -> Counter[tuple[str, ...]]:
    """How much doubt the line has of each kind: a glyph against its rival, or against no glyph at all."""
    doubts: Counter[tuple[str, ...]] = Counter()
    for glyph in reading.glyphs if reading.confidence > _HOPELESS else ():
        if glyph.confidence < 0.97:
            rival = max(glyph.alternatives, key=lambda alternative: alternative[1], default=("", 0))[0]
            doubts[tuple(sorted((glyph.text, rival)))] += 1 - glyph.confidence  # type: ignore[assignment]
    return doubts


def rank(items: Sequence[Sequence[Reading]], count: int) -> list[int]:
    """The `count` items (lines or pages) that settle the most doubt for each character to check.

    A kind of doubt weighs more if the manuscript has much of it, and less each time a chosen item has it.
    """
    doubts: list[Counter[tuple[str, ...]]] = [Counter() for _ in items]
    everywhere: Counter[tuple[str, ...]] = Counter()
    for own, readings in zip(doubts, items, strict=True):
        for reading in readings:
            own.update(_doubts(reading))
        everywhere.update(own)
    efforts = [sum(len(reading.text) + _EFFORT_PER_LINE for reading in readings) for readings in items]
    settled: Counter[tuple[str, ...]] = Counter()

    def worth(k: int) -> float:
        gains = (
            everywhere[kind] ** 0.5 * ((settled[kind] + amount + 1) ** 0.5 - (settled[kind] + 1) ** 0.5)
            for kind, amount in doubts[k].items()
        )
        return sum(gains) / efforts[k]

    queue = [(-worth(k), k) for k in range(len(items))]
    heapq.heapify(queue)
    chosen: list[int] = []
    while queue and len(chosen) < count:
        _, k = heapq.heappop(queue)
        if queue and (now := -worth(k)) > queue[0][0]:  # worth only falls, so the others need no new look
            heapq.heappush(queue, (now, k))
        else:
            chosen.append(k)
            settled.update(doubts[k])
    return chosen
