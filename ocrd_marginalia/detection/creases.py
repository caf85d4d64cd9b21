"""Tells creases from underlining by their course: a reader's stroke ends with the words, and a crease runs on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ocrd_htrcore.arrays import Points

from .classes import Detection, Kind


@dataclass(frozen=True)
class CreaseSettings:
    """Lengths are in script sizes."""

    min_length: float = 3  # of a stroke; a shorter one may be a dash beside a line
    min_flatness: float = 3  # its width over its height
    reach: float = 2  # above and below it, the lines that tell where the column ends
    max_overhang: float = 1  # of underlining, beyond those lines


CREASES = CreaseSettings()


def is_crease(found: Detection, lines: Sequence[Points], size: float) -> bool:
    """`lines` are the boxes of the running text, and `size` is that of its script."""
    left, top, right, bottom = found.box
    if found.kind != Kind.MARK or right - left < max(CREASES.min_length * size, CREASES.min_flatness * (bottom - top)):
        return False
    boxes, reach = np.reshape(lines, (-1, 4)), CREASES.reach * size
    near = boxes[(boxes[:, :2] < (right, bottom + reach)).all(1) & (boxes[:, 2:] > (left, top - reach)).all(1)]
    return len(near) > 1 and max(near[:, 0].min() - left, right - near[:, 2].max()) > CREASES.max_overhang * size
