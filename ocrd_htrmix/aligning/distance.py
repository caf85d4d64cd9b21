"""Edit distances between a reading and the stretches of a longer text."""

import numpy as np

from ocrd_htrcore.arrays import Floats

from ..decoding.alphabet import code_points
from .letters import Letters

_EXPANSION = 0.3  # the cost of a letter that the editor has added to an abbreviated word
_PUNCTUATION = 0.5  # the cost of a mark that only one of the two has


def costs_by_end(reading: Letters, text: str, start_costs: Floats) -> Floats:
    """For each place in `text`, the least cost of the whole reading against a stretch that ends there.

    `start_costs` are those of beginning at each place.
    """
    points = code_points(text)
    skipping = np.where(points == ord("."), _PUNCTUATION, 1)
    plain, expanding = (np.concatenate([[0], np.cumsum(own)]) for own in (skipping, np.minimum(skipping, _EXPANSION)))
    costs = np.minimum.accumulate(start_costs - plain) + plain
    for letter, is_abbreviated in zip(reading.text, reading.is_abbreviated.tolist(), strict=True):
        before, costs = costs, costs + (_PUNCTUATION if letter == "." else 1)
        np.minimum(costs[1:], before[:-1] + (points != ord(letter)), out=costs[1:])
        skipped = expanding if is_abbreviated else plain
        costs = np.minimum.accumulate(costs - skipped) + skipped
    return costs


def costs_by_start(reading: Letters, text: str, end_costs: Floats) -> Floats:
    return costs_by_end(reading[::-1], text[::-1], end_costs[::-1])[::-1]
