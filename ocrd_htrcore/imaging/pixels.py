"""Operations on decoded images."""

import cv2
import numpy as np

from ..arrays import Pixels

_FAINTEST_INK = 60  # on a blank page, the grain of the paper must not turn black


def as_grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def rescale(pixels: Pixels, scale: float) -> Pixels:
    """Resize by one factor, without aliasing and never to nothing."""
    size = max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale))
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1] and pixels.size > 10**5:
        # OpenCV halves many times faster than it shrinks by other factors.
        half = pixels.shape[1] // 2, pixels.shape[0] // 2
        pixels = cv2.resize(pixels[: 2 * half[1], : 2 * half[0]], half, interpolation=cv2.INTER_AREA)
    if size[0] < pixels.shape[1] < 2 * size[0] and pixels.size > 10**5:
        pixels = cv2.resize(pixels, (2 * size[0], 2 * size[1]))  # so that the last step is a halving too
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def widen(pixels: Pixels, factor: float) -> Pixels:
    return cv2.resize(pixels, None, fx=factor, fy=1, interpolation=cv2.INTER_CUBIC)


def darkness(grey: Pixels, reach: int) -> Pixels:
    """How much darker each pixel is than the paper around it, 0-255. Blots wider than `reach` count as paper."""
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((reach | 1, reach | 1), np.uint8))
    paper = cv2.max(cv2.blur(paper, (reach, reach)), grey)
    return cv2.divide(cv2.subtract(paper, grey), paper, scale=255)


def binarised(grey: Pixels) -> Pixels:
    """Black where the ink is more than half as dark as the page's darkest, whatever the paper's shade there."""
    ink = darkness(grey, max(15, min(grey.shape) // 50))
    darkest = max(float(np.percentile(ink[::2, ::2], 99.5)), _FAINTEST_INK)
    return cv2.threshold(ink, darkest / 2, 255, cv2.THRESH_BINARY_INV)[1]
