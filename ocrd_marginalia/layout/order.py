"""The order in which boxes on a page are read."""

from collections.abc import Sequence

import cv2
import numpy as np

from ocrd_htrcore.arrays import Points
from ocrd_htrcore.geometry.boxes import bounds, box_outline
from ocrd_htrcore.geometry.outlines import transform


def reading_sequence(boxes: Sequence[Points], angle: float = 0) -> list[int]:
    """Column by column where a gutter runs through, else from top to bottom, on the page turned by `angle`."""
    turn = cv2.getRotationMatrix2D((0, 0), -angle, 1)
    upright = np.reshape([bounds(transform(box_outline(*box), turn)) for box in boxes], (-1, 4))
    slack = np.minimum(0.08 * (upright[:, 2:] - upright[:, :2]), 40)  # neighbouring boxes often overlap a little
    cores = upright + np.hstack([slack, -slack])
    sequence, pending = [], [np.arange(len(boxes))]
    while pending:
        group = pending.pop()
        parts = _cut(cores, group, 0) or _cut(cores, group, 1)
        if parts:
            pending += parts[::-1]
        else:
            sequence += group[np.argsort(cores[group, 1], kind="stable")].tolist()
    return sequence


def _cut(boxes: Points, group: Points, axis: int) -> list[Points]:
    """The boxes before and after the widest gap along an axis; nothing if there is no gap."""
    ordered = group[np.argsort(boxes[group, axis], kind="stable")]
    gaps = boxes[ordered[1:], axis] - np.maximum.accumulate(boxes[ordered[:-1], axis + 2])
    if not (gaps > 0).any():
        return []
    # Cutting rows one at a time from the top leaves columns below a heading whole.
    return np.split(ordered, [1 + (gaps.argmax() if axis == 0 else (gaps > 0).argmax())])
