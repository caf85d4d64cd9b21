"""Random distortion, degradation and binarisation of a normalised line."""

import cv2
import numpy as np

from ..arrays import Pixels
from ..images import rescale

_CLEAN_SHARE = 0.15


def augmented(ink: Pixels, other: Pixels, height: int, width: int, random: np.random.Generator) -> Pixels:
    if random.random() < _CLEAN_SHARE:
        return cv2.resize(ink, (width, height), interpolation=cv2.INTER_CUBIC)
    return degrade(distort(ink, height, width, random), other, random)


def distort(ink: Pixels, height: int, width: int, random: np.random.Generator) -> Pixels:
    """Resample to `height` x `width` with another slant and letter size, and a wobble in both directions."""
    knots = 3, max(2, width // (height // 2))
    rows = np.linspace(-0.5, 0.5, knots[0])[:, None] * (knots[0] - 1) / knots[0] * ink.shape[0]
    wobble = random.uniform(0, 0.04) * ink.shape[0]
    shift_x = rows * random.normal(0, 0.25) + random.normal(0, wobble, knots) + random.normal(0, wobble, knots[1])
    shift_y = rows * random.normal(0, 0.17) + random.normal(0, 0.7 * wobble, knots) + random.normal(0, 1.3)
    x, y = (cv2.resize(shift.astype(np.float32), (width, height)) for shift in (shift_x, shift_y))
    x += np.linspace(-2, ink.shape[1] + 1, width, dtype=np.float32)
    y += ((np.arange(height, dtype=np.float32) + 0.5) * (ink.shape[0] / height) - 0.5)[:, None]
    return cv2.remap(ink, x, y, cv2.INTER_CUBIC)


def degrade(ink: Pixels, other: Pixels, random: np.random.Generator) -> Pixels:
    """Wear the line as pens, paper and scanners do. `other` plays its neighbours and the back of the leaf."""
    height, width = ink.shape
    if random.random() < 0.3:  # a broader or finer pen
        change = cv2.dilate if random.random() < 0.5 else cv2.erode
        share = random.uniform(0.3, 1)
        ink = cv2.addWeighted(change(ink, np.ones(random.integers(1, 3, 2), np.uint8)), share, ink, 1 - share, 0)
    if random.random() < 0.3:
        ink = cv2.max(ink, _intruder(cv2.resize(other, (width, height)), random))
    if random.random() < 0.05:  # ruling or underline
        left, right = np.sort(random.integers(0, width, 2))
        y = random.integers(0.65 * height, 0.85 * height, 2)
        ink = cv2.line(ink.copy(), (left, y[0]), (right, y[1]), (int(random.integers(80, 256)),), 1, cv2.LINE_AA)
    if random.random() < 0.2:  # low resolution
        ink = cv2.resize(rescale(ink, random.uniform(0.4, 0.9)), (width, height), interpolation=cv2.INTER_CUBIC)
    if random.random() < 0.3:  # uneven ink
        ink = cv2.multiply(
            ink, _cloud(ink, 8, random.integers(130, 256, ink.size // 64 + width, np.uint8)), scale=1 / 220
        )
    if random.random() < 0.25:  # grain
        grain = random.integers(0, random.integers(10, 70), ink.size, np.uint8)
        ink = cv2.add(ink, _cloud(ink, int(random.integers(1, 4)), grain))
    if random.random() < 0.15:
        return _binarize(ink, random)
    return cv2.LUT(ink, (255 * np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.25))).astype(np.uint8))


def _intruder(other: Pixels, random: np.random.Generator) -> Pixels:
    height, width = other.shape
    if random.random() < 0.3:
        return (cv2.blur(other[:, ::-1], (3, 3)) * random.uniform(0.1, 0.4)).astype(np.uint8)
    shift = random.choice([-1, 1]) * random.uniform(0.58, 0.8) * height
    return cv2.warpAffine(other, np.array([[1, 0, 0], [0, 1, shift]]), (width, height))


def _cloud(like: Pixels, cell: int, values: Pixels) -> Pixels:
    rows, columns = max(1, like.shape[0] // cell), max(1, like.shape[1] // cell)
    return cv2.resize(values[: rows * columns].reshape(rows, columns), like.shape[::-1])


def _binarize(ink: Pixels, random: np.random.Generator) -> Pixels:
    """Threshold globally, by Otsu or locally, at a resolution of the scanner's choosing."""
    scan = rescale(ink, random.uniform(0.9, 2))
    method = random.integers(3)
    if method == 2:
        scan = cv2.adaptiveThreshold(
            scan, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 25, -random.uniform(15, 45)
        )
    else:
        scan = cv2.threshold(scan, random.uniform(60, 160), 255, cv2.THRESH_OTSU if method else cv2.THRESH_BINARY)[1]
    return cv2.resize(scan, ink.shape[::-1], interpolation=cv2.INTER_AREA)
