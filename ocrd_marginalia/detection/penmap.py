"""The pen map says for each spot of a colour page whether a pen has been there, and why."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

CELL = 4  # px of the scaled page in a cell of the map
MULTIPLE = 64  # px; the stride of the coarsest level, to a multiple of which pages are padded


@dataclass(frozen=True)
class MapScaleSettings:
    """The size at which the pen map sees a page."""

    area: int = 860_000  # px; a gloss between the lines is then still some 5 px high
    max_length: int = 2400  # px of the longer edge, which limits a narrow strip


MAP_SCALE = MapScaleSettings()


class Spot(IntEnum):
    """The map's classes."""

    OTHER = 0  # paper, print and all that is on a page by accident
    RUNNING_HAND = 1  # the text of a manuscript
    NOTE = 2
    MARK = 3


def map_scale(shape: tuple[int, ...]) -> float:
    """By area, so that a double page or a tall strip keeps its script as large as a single page does."""
    return min(float(np.sqrt(MAP_SCALE.area / shape[0] / shape[1])), MAP_SCALE.max_length / max(shape[:2]))
