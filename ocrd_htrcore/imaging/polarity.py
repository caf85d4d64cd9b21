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
    min_ratio: float = 1.4  # of light strokes to dark ones; on 700 training pages it was at most 1.04
    max_ground: int = 170  # grey level; a lighter ground is paper, whatever glints on it


POLARITY = PolaritySettings()


def stroke_counts(grey: Pixels) -> tuple[float, float]:
    """The shares of the pixels that are light strokes on a dark ground, and dark strokes."""
    step = max(1, round(np.sqrt(grey.size) / POLARITY.sample_side))
    sample = np.ascontiguousarray(grey[::step, ::step])
    coarse = np.ascontiguousarray(sample[:: POLARITY.ground_step, :: POLARITY.ground_step])
    ground, window = cv2.medianBlur(coarse, POLARITY.ground_window), np.ones((POLARITY.ground_window,) * 2, np.uint8)
    spread = cv2.morphologyEx(ground, cv2.MORPH_GRADIENT, window)
    ground, spread = (cv2.resize(plane, sample.shape[::-1]) for plane in (ground, spread))
    is_even = spread < POLARITY.max_ground_range
    light = (cv2.subtract(sample, ground) > POLARITY.min_contrast) & (ground < POLARITY.max_ground)
    dark = cv2.subtract(ground, sample) > POLARITY.min_contrast
    return np.count_nonzero(light & is_even) / sample.size, np.count_nonzero(dark & is_even) / sample.size


def is_light_on_dark(grey: Pixels) -> bool:
    light, dark = stroke_counts(grey)
    return light > max(POLARITY.min_strokes, POLARITY.min_ratio * dark)
