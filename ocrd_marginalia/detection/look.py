"""The second look says what the ink of one find is, from close up and in colour."""

from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.imaging.pixels import rescale

from ..contrast import INK_SPAN, PAPER

WINDOW = 128, 192  # rows and columns


@dataclass(frozen=True)
class WindowSettings:
    """The scale of the second look's crops. A page's side is the square root of its area."""

    min_page_side: int = 750  # px; the page is shrunk no further, so a large find shows only in part
    max_page_side: int = 1750  # px; the page is enlarged no further, so a small find shows with its surroundings
    context: float = 0.012  # around the find, as a share of the page's side
    box_padding: tuple[int, ...] = (-2, -2, 3, 3)  # px added to left, top, right and bottom in the plane of the box


CROPPING = WindowSettings()


class Ink(IntEnum):
    """The classes of the second look."""

    NOTHING = 0  # ornaments, stamps, stains, show-through
    HANDWRITING = 1
    PRINT = 2
    MARK = 3


def window_on(pixels: Pixels, table: Pixels, box: Points, zoom: float = 1) -> Pixels:
    """Balanced RGB around `box`, with a fourth plane that says where the box is."""
    side, size = np.sqrt(pixels.shape[0] * pixels.shape[1]), np.array(WINDOW[::-1])
    fitting = (size / (box[2:] - box[:2] + 2 * CROPPING.context * side)).min()
    scale = zoom * float(np.clip(fitting, CROPPING.min_page_side / side, CROPPING.max_page_side / side))
    corner = (box[:2] + box[2:] - size / scale) / 2
    start = np.clip(corner, 0, np.subtract(pixels.shape[1::-1], 1)).astype(int)
    end = np.maximum(corner + size / scale + 1, start + 1).astype(int)
    part = cv2.LUT(rescale(pixels[start[1] : end[1], start[0] : end[0]], scale), table)
    left, top = np.clip((start - corner) * scale, 0, size - 1).round().astype(int)
    window = np.full((*WINDOW, 4), PAPER, np.uint8)
    slot = window[top : top + part.shape[0], left : left + part.shape[1], :3]
    slot[:] = part[: slot.shape[0], : slot.shape[1]]
    left, top, right, bottom = np.maximum((box - np.tile(corner, 2)) * scale + CROPPING.box_padding, 0).astype(int)
    window[top:bottom, left:right, 3] = PAPER + INK_SPAN
    return window
