"""What readers write with: inks and pencils."""

from dataclasses import dataclass

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels

# How much of red, green and blue each takes away, and how often it is met.
_INKS = (
    ((0.7, 0.87, 1), 0.36),  # iron gall, turned brown
    ((0.95, 0.98, 1), 0.3),  # black
    ((0.45, 0.72, 1), 0.1),  # faded to rust
    ((0.25, 0.9, 1), 0.12),  # red
    ((1, 0.85, 0.4), 0.08),  # blue
    ((0.75, 1, 0.45), 0.04),  # violet
)
_PENCIL_SHARE = 0.22
_LIKE_THE_TEXT = 0.25  # share of the inks; else colour alone would tell handwriting from print


@dataclass(frozen=True)
class Pen:
    """A writing tool: the colour and texture that it gives to strokes."""

    tint: Floats  # the share of red, green and blue light that it absorbs
    grain: float  # how unevenly it covers the paper, 0 to 1

    def trace(self, ink: Pixels, random: np.random.Generator) -> Pixels:
        """`ink` as this pen would leave it."""
        if not ink.size:
            return ink
        flow = random.uniform(random.uniform(0.55, 1), 1.1, np.array(ink.shape) // 30 + 2).astype(np.float32)
        cover = cv2.resize(flow, ink.shape[::-1])
        if self.grain:
            tooth = random.random(np.array(ink.shape) * 2 // 3 + 1, np.float32)
            cover *= 1.15 - self.grain * cv2.resize(tooth, ink.shape[::-1])
        return cv2.convertScaleAbs(ink * cover)


def some_ink(random: np.random.Generator) -> Floats:
    colours, shares = zip(*_INKS, strict=True)
    return np.clip(colours[random.choice(len(colours), p=shares)] + random.normal(0, 0.04, 3), 0, 1)


def some_pen(text_tint: Floats, random: np.random.Generator) -> Pen:
    if random.random() < _PENCIL_SHARE:
        lead = some_ink(random) if random.random() < 0.2 else np.array([1, 0.97, random.uniform(0.75, 1)])
        return Pen(lead * random.uniform(0.2, 0.6), random.uniform(0.2, 0.7))
    if random.random() < _LIKE_THE_TEXT:
        return Pen(text_tint * random.uniform(0.8, 1.1), 0)
    return Pen(some_ink(random) * random.triangular(0.25, 0.75, 1), 0)
