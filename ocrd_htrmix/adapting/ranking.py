"""Which readings are worth correcting, and how many errors they probably hold."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ..decoding.reading import Reading

_ERRORS_PER_DOUBT = 0.55  # fitted on the train pages of the benchmark manuscripts
_HOPELESS = 0.4  # below this confidence a line is more likely a stain or a bad outline than a lesson
_EFFORT_PER_LINE = 8  # finding a line costs as much as typing this many characters
_SURE_LESSON, _SURE_WEIGHT = 0.1, 0.02


def estimate_cer(readings: Sequence[Reading]) -> float:
    doubt = sum((1 - reading.confidence) * len(reading.text) for reading in readings)
    return min(1.0, _ERRORS_PER_DOUBT * doubt / max(1, sum(len(reading.text) for reading in readings)))


def _grams(readings: Sequence[Reading]) -> Iterator[tuple[str, float]]:
    """Each run of one to three glyphs, with the doubt in its weakest."""
    for reading in readings:
        glyphs = reading.glyphs if reading.confidence > _HOPELESS else ()
        for start in range(len(glyphs)):
            gram, doubt = "", 0.0
            for glyph in glyphs[start : start + 3]:
                gram, doubt = gram + glyph.text, max(doubt, 1 - glyph.confidence)
                yield gram, doubt


def rank(items: Sequence[Sequence[Reading]], count: int) -> list[int]:
    """The `count` items (lines or pages) that teach the most for each character to check.

    A run of glyphs weighs as much as the whole manuscript doubts it, and less each time a chosen item has it.
    Sure ones count a little too: a model is often sure of what this editor writes otherwise.
    """
    numbers: dict[str, int] = {}
    weights: defaultdict[int, float] = defaultdict(float)
    lessons = []
    for readings in items:
        amounts: defaultdict[int, float] = defaultdict(float)
        for gram, doubt in _grams(readings):
            number = numbers.setdefault(gram, len(numbers))
            amounts[number] += doubt + _SURE_LESSON
            weights[number] += doubt + _SURE_WEIGHT
        lessons.append((np.fromiter(amounts, int), np.fromiter(amounts.values(), float)))
    weight, taught = np.fromiter(weights.values(), float), np.zeros(len(numbers))
    efforts = [sum(len(reading.text) + _EFFORT_PER_LINE for reading in readings) for readings in items]

    def worth(k: int) -> float:
        grams, amount = lessons[k]
        return float(weight[grams] @ (1 / (1 + taught[grams]) - 1 / (1 + taught[grams] + amount))) / efforts[k]

    queue = [(-worth(k), k) for k in range(len(items))]
    heapq.heapify(queue)
    chosen: list[int] = []
    while queue and len(chosen) < count:
        _, k = heapq.heappop(queue)
        if queue and (now := -worth(k)) > queue[0][0]:  # worth only falls, so the others need no new look
            heapq.heappush(queue, (now, k))
        else:
            chosen.append(k)
            taught[lessons[k][0]] += lessons[k][1]
    return chosen
