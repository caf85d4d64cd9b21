"""What scanning does to a whole page in colour, at random."""

import cv2
import numpy as np

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.imaging.pixels import rescale

_GREY_SHARE, _BITONAL_SHARE = 0.15, 0.08  # of the colour scans


def scanned(pixels: Pixels, original: Pixels, random: np.random.Generator) -> Pixels:
    """Vary the sharpness, colour, light, noise and compression of an RGB page, or make it grey or bitonal.

    `original` is the page before any ink was added. If that was grey or bitonal, the added ink must not stand out.
    """
    sample, size = original[::16, ::16].astype(int), pixels.shape[1::-1]
    is_grey = np.ptp(sample, axis=2).mean() < 2
    is_bitonal = is_grey and np.percentile(sample, 40) > 250
    if random.random() < (0.7 if is_bitonal else _BITONAL_SHARE):
        pixels = _binarize(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), random)
    elif is_grey or random.random() < _GREY_SHARE:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    elif random.random() < 0.5:
        saturation = np.exp(random.normal(0, 0.35))
        mixing = np.eye(3) * saturation + (1 - saturation) / 3 + random.normal(0, 0.025, (3, 3))
        pixels = cv2.transform(pixels, mixing / mixing.sum(1, keepdims=True))
    if random.random() < 0.25:
        pixels = cv2.resize(rescale(pixels, random.uniform(0.45, 0.9)), size)
    elif random.random() < 0.25:
        amount = random.uniform(0.3, 1.2)
        pixels = cv2.addWeighted(pixels, 1 + amount, cv2.blur(pixels, (3, 3)), -amount, 0)
    levels = np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.3))
    levels = levels * random.uniform(170, 275) + random.uniform(0, 30)
    pixels = cv2.LUT(pixels, np.clip(levels, 0, 255).astype(np.uint8))
    if random.random() < 0.2:
        light = random.uniform(random.uniform(130, 230), 255, (4, 4)).astype(np.uint8)
        pixels = cv2.multiply(pixels, _like(cv2.resize(light, size), pixels), scale=1 / 255)
    if random.random() < 0.4:
        coarse = (np.array(size[::-1]) / random.uniform(1.2, 3)).astype(int) + 1
        grain = cv2.resize(random.integers(0, random.integers(4, 24), coarse, np.uint8), size)
        pixels = cv2.subtract(pixels, _like(grain, pixels))
    if random.random() < 0.7:
        ordered = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
        jpeg = cv2.imencode(".jpg", ordered, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(30, 92))])[1]
        return cv2.cvtColor(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)
    return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)


def _like(grey: Pixels, pixels: Pixels) -> Pixels:
    return grey if pixels.ndim == 2 else cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)


def _binarize(grey: Pixels, random: np.random.Generator) -> Pixels:
    scan = cv2.resize(grey, None, fx=(zoom := random.uniform(1, 1.5)), fy=zoom)
    window = int(random.integers(15, 40)) * 2 + 1
    scan = cv2.adaptiveThreshold(
        scan, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, window, random.uniform(8, 24)
    )
    return cv2.resize(cv2.blur(scan, (2, 2)), grey.shape[::-1])
