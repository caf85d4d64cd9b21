"""The order in which boxes on a page are read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ocrd_htrcore.arrays import Points

_X, _Y = 0, 1


@dataclass(frozen=True)
class OrderSettings:
    """Neighbouring boxes often overlap a little, so each is shrunk before gaps are looked for."""

    shrink: float = 0.08  # of its width and height, on each side
    max_shrink: float = 40  # px on each side


ORDER = OrderSettings()


def reading_sequence(boxes: Sequence[Points]) -> list[int]:
    """A recursive XY-cut of an upright page: by columns where a gutter runs through, else from the top."""
    upright = np.reshape(boxes, (-1, 4))
    slack = np.minimum(ORDER.shrink * (upright[:, 2:] - upright[:, :2]), ORDER.max_shrink)
    cores = upright + np.hstack([slack, -slack])
    sequence, pending = [], [np.arange(len(boxes))]
    while pending:
        group = pending.pop()
        parts = _cut(cores, group, _X) or _cut(cores, group, _Y)
        if parts:
            pending += parts[::-1]
        else:
            sequence += group[np.argsort(cores[group, _Y], kind="stable")].tolist()
    return sequence


def _cut(boxes: Points, group: Points, axis: int) -> list[Points]:
    """The boxes before and after the widest gap in x, or the first in y; nothing if there is no gap."""
    ordered = group[np.argsort(boxes[group, axis], kind="stable")]
    gaps = boxes[ordered[1:], axis] - np.maximum.accumulate(boxes[ordered[:-1], axis + 2])
    if not (gaps > 0).any():
        return []
    # Cutting rows one at a time from the top leaves columns below a heading whole.
    chosen = gaps.argmax() if axis == _X else np.flatnonzero(gaps > 0)[0]
    return np.split(ordered, [chosen + 1])
