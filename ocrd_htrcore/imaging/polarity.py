"""Tells light writing on a dark ground, as on microfilm, from the usual dark on light."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Pixels


@dataclass(frozen=True)
class PolaritySettings:
    """Strokes are the few pixels that differ much from the median around them. A negative's are lighter than that."""

    sample_side: int = 400  # px; the page is subsampled to about the area of a square with this side
    ground_step: int = 3  # the ground is estimated from every so many pixels of that sample
    ground_window: int = 5  # of those; the widest for which OpenCV's median is quick
    max_ground_range: int = 60  # grey levels in that window; more is the edge of the leaf, or a picture
    min_contrast: int = 25  # grey levels between a stroke and its ground
    min_strokes: float = 0.001  # share of the pixels; with fewer, the page is blank and stays as it is
    sure_ratio: float = (
        2.5  # of light strokes to dark ones; on 1,000 training pages it was at most 1.4, on an engraving
    )
    min_ratio: float = 1.1  # from which a page is a negative if its blank parts are darker than the rest as well
    min_busy: int = 25  # of 255: the density of strokes from which a part is not blank
    max_ground: int = 170  # grey level; a lighter ground is paper, whatever glints on it


POLARITY = PolaritySettings()


def is_light_on_dark(grey: Pixels) -> bool:
    step = max(1, round(np.sqrt(grey.size) / POLARITY.sample_side))
    sample = np.ascontiguousarray(grey[::step, ::step])
    light, dark = _strokes(sample)
    lights, darks = np.count_nonzero(light), np.count_nonzero(dark)
    if lights <= max(POLARITY.min_strokes * sample.size, POLARITY.min_ratio * darks):
        return False
    window = POLARITY.ground_step * POLARITY.ground_window
    is_busy = cv2.blur(np.uint8(255) * (light | dark), (window, window)) >= POLARITY.min_busy
    is_blank_darker = 0 < is_busy.mean() < 1 and np.median(sample[~is_busy]) < sample[is_busy].mean()
    return bool(lights > POLARITY.sure_ratio * darks or is_blank_darker)


def _strokes(sample: Pixels) -> tuple[Pixels, Pixels]:
    """Masks of the light strokes on a dark ground, and of the dark strokes."""
    coarse = np.ascontiguousarray(sample[:: POLARITY.ground_step, :: POLARITY.ground_step])
    ground, window = cv2.medianBlur(coarse, POLARITY.ground_window), np.ones((POLARITY.ground_window,) * 2, np.uint8)
    spread = cv2.morphologyEx(ground, cv2.MORPH_GRADIENT, window)
    ground, spread = (cv2.resize(plane, sample.shape[::-1]) for plane in (ground, spread))
    is_even = spread < POLARITY.max_ground_range
    light = (cv2.subtract(sample, ground) > POLARITY.min_contrast) & (ground < POLARITY.max_ground)
    return light & is_even, (cv2.subtract(ground, sample) > POLARITY.min_contrast) & is_even
