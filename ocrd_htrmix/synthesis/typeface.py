"""The letters of a font as clouds of points, which a scribe can bend and ink anew."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ocrd_htrcore.arrays import Floats, Pixels

_X_HEIGHT = 44  # px at which letters are traced; larger than any line is drawn, so that the points leave no gaps
_SMALL = "acemn"
_NO_CHARACTER = "\U0010fffd"


@dataclass(frozen=True)
class Letter:
    """Upright, in x-heights, with y rising from the baseline."""

    area: Floats  # rows of x, y
    spine: Floats  # rows of x, y, and 1 where the stroke is heavy
    advance: float


@dataclass
class Typeface:
    """A font, whose letters are traced when they are first needed."""

    file: Path
    keys: dict[str, str] = field(default_factory=dict)  # where the font keeps a letter, if not at its code point
    repertoire: str = ""  # if it has other shapes in the places of the remaining characters
    _letters: dict[str, Letter | None] = field(default_factory=dict)

    def letter(self, character: str) -> Letter | None:
        if character not in self._letters:
            self._letters[character] = self._trace(character)
        return self._letters[character]

    @cached_property
    def ascent(self) -> float:
        """Above the x-height."""
        return max(0.3, (self._baseline - _extent(self._font, "bhkl")[0]) / _X_HEIGHT - 1)

    @cached_property
    def descent(self) -> float:
        return max(0.3, (_extent(self._font, "gpq")[1] - self._baseline) / _X_HEIGHT)

    @cached_property
    def _font(self) -> ImageFont.FreeTypeFont:
        trial = ImageFont.truetype(self.file, 200, layout_engine=ImageFont.Layout.BASIC)
        return trial.font_variant(size=200 * _X_HEIGHT / np.median([np.ptp(_extent(trial, c)) for c in _SMALL]))

    @cached_property
    def _baseline(self) -> float:
        """Where the small letters stand, which in some fonts is not on the font's own baseline."""
        return float(np.median([_extent(self._font, letter)[1] for letter in _SMALL]))

    @cached_property
    def _slant(self) -> float:
        ink, (_, top) = self._raster("nhmlt")
        rows, columns = np.nonzero(ink)
        return slant_of(columns, -(rows + top))

    @cached_property
    def _missing_glyph(self) -> Pixels:
        return self._raster(_NO_CHARACTER)[0]

    def _raster(self, text: str) -> tuple[Pixels, tuple[float, float]]:
        left, top, right, bottom = self._font.getbbox(text, anchor="ls")
        image = Image.new("L", (int(right - left) + 4, int(bottom - top) + 4))
        ImageDraw.Draw(image).text((2 - left, 2 - top), text, 255, self._font, "ls")
        return (np.asarray(image) > 70).astype(np.uint8), (left - 2, top - 2)

    def _trace(self, character: str) -> Letter | None:
        if self.repertoire and character not in self.repertoire:
            return None
        key = self.keys.get(character, character)
        ink, (left, top) = self._raster(key)
        if not ink.any() or np.array_equal(ink, self._missing_glyph):
            return None

        def points(mask: Pixels) -> Floats:
            rows, columns = np.nonzero(mask)
            y = self._baseline - (rows + top)
            return np.column_stack([columns + left - self._slant * y, y]).astype(np.float32) / _X_HEIGHT

        spine = _thinned(ink)
        weight = cv2.distanceTransform(ink, cv2.DIST_L2, 3)[spine > 0]
        heavy = (weight > 0.7 * np.percentile(weight, 90)).astype(np.float32)
        return Letter(points(ink), np.column_stack([points(spine), heavy]), self._font.getlength(key) / _X_HEIGHT)


def _extent(font: ImageFont.FreeTypeFont, text: str) -> tuple[int, int]:
    """The first and the last row of ink, counted down from the font's baseline."""
    mask, (_, top) = font.getmask2(text, anchor="ls")
    _, first, _, last = mask.getbbox()
    return top + first, top + last


def slant_of(x: Floats, y: Floats) -> float:
    """The shear that, undone, packs these points of ink into the fewest columns."""

    def sharpness(slant: float) -> float:
        columns = (x - slant * y).round().astype(int)
        return float(np.square(np.bincount(columns - columns.min()), dtype=float).sum())

    return max(np.arange(-0.4, 1.3, 0.05).tolist(), key=sharpness)


def _thinned(ink: Pixels) -> Pixels:
    """The middle line of each stroke (Zhang and Suen 1984)."""
    ring = np.array([[128, 1, 2], [64, 0, 4], [32, 16, 8]], np.float32)  # clockwise from north
    around = np.arange(256)[:, None] >> np.arange(8) & 1
    count, entries = around.sum(1), (around < np.roll(around, -1, 1)).sum(1)
    north, east, south, west = around[:, ::2].T
    on_rim = (count >= 2) & (count <= 6) & (entries == 1)
    passes = on_rim & (east * south * (north | west) == 0), on_rim & (north * west * (east | south) == 0)
    spine, before = ink.copy(), 0
    while before != (before := int(spine.sum())):
        for removable in passes:
            spine[removable[cv2.filter2D(spine, -1, ring, borderType=cv2.BORDER_CONSTANT)]] = 0
    return spine if spine.any() else ink
