"""What scanning does to a page, at random."""

import cv2
import numpy as np

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.imaging.pixels import rescale


def wear(grey: Pixels, random: np.random.Generator) -> Pixels:
    """Vary sharpness, brightness, noise and compression; binarise one page in eight."""
    if random.random() < 0.2:
        grey = cv2.resize(rescale(grey, random.uniform(0.5, 0.9)), grey.shape[::-1], interpolation=cv2.INTER_CUBIC)
    if random.random() < 0.12:
        return _binarize(grey, random)
    levels = np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.3))
    grey = cv2.LUT(grey, np.clip(levels * random.uniform(170, 280) + random.uniform(0, 30), 0, 255).astype(np.uint8))
    if random.random() < 0.25:
        grey = cv2.subtract(grey, random.integers(0, random.integers(4, 24), grey.shape, np.uint8))
    if random.random() < 0.25:
        packed = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(25, 80))])[1]
        return np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))
    return grey


def _binarize(grey: Pixels, random: np.random.Generator) -> Pixels:
    scan = rescale(grey, random.uniform(1, 2))
    window = int(random.integers(12, 30)) * 2 + 1
    scan = cv2.adaptiveThreshold(
        scan, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, window, random.uniform(8, 22)
    )
    return cv2.resize(scan, grey.shape[::-1], interpolation=cv2.INTER_AREA)
