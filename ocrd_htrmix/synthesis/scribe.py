"""An invented scribe: writes a line in the letters of a font, with habits and a pen of their own."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels
from ocrd_htrcore.geometry.boxes import box_outline
from ocrd_htrcore.imaging.lineimage import cut_line

from .typeface import Letter, Typeface

_LINE_SPAN = 92  # px from ascender to descender
_FILLED_SHARE = 0.3  # of the scribes keep the font's own strokes instead of retracing them with a pen
_UMLAUTS = "äöüÄÖÜ"  # taken whole from the font: in Kurrent, the dots replace the bow of the u
# Marks above a letter, drawn as a shrunken other character: its width and height in x-heights.
_MARKS = {
    "\u0303": ("-", 1.2, 0.15),
    "\u0304": ("-", 1.2, 0.1),
    "\u0307": (".", 0.1, 0.1),
    "\u0308": ('"', 0.5, 0.2),
    "\u0302": ("^", 0.6, 0.35),
    "\u0301": ("/", 0.3, 0.4),
    "\u0300": ("\\", 0.3, 0.4),
    "\u033e": ("'", 0.3, 0.6),
    **{mark: (letter, 0.5, 0.5) for mark, letter in zip("\u0363\u0364\u0365\u0366\u0367\u036e", "aeiouv", strict=True)},
}


@dataclass(frozen=True)
class School:
    """What the scribes of one script have in common."""

    typefaces: Sequence[Typeface]
    spares: Sequence[Typeface]  # for the characters that all of those lack
    slants: tuple[float, float]  # the least and the greatest, as shear to the right
    broad_nibs: float  # the share of the scribes who use that pen, not a pointed one
    reach: float = 1  # of ascenders and descenders, against those of the typefaces


class Scribe:
    """Writes any number of lines in one consistent, invented hand."""

    def __init__(self, school: School, random: np.random.Generator) -> None:
        self._random = random
        self._typefaces, self._spares = (
            [faces[k] for k in random.permutation(len(faces)).tolist()] for faces in (school.typefaces, school.spares)
        )
        self._borrowed, self._unrest = random.uniform(0, 0.35), random.uniform(0.3, 1.3)
        self._ascent, self._descent = (
            reach * school.reach * random.lognormal(0, 0.3)
            for reach in (self._typefaces[0].ascent, self._typefaces[0].descent)
        )
        self._x_height = min(_LINE_SPAN / (1 + self._ascent + self._descent), 27)
        self._slant, self._width = random.uniform(*school.slants), random.lognormal(0, 0.17)
        self._gap, self._space = max(0, random.normal(-0.03, 0.08)), random.uniform(0.5, 2)
        self._is_filled, self._has_broad_nib = random.random() < _FILLED_SHARE, random.random() < school.broad_nibs
        self._habits: dict[str, tuple[Floats, float] | None] = {}

    def write(self, text: str, height: int) -> Pixels | None:
        """The normalised line, or None if no typeface has one of its characters."""
        points = self._set(text)
        if points is None:
            return None
        x, y = self._waver(points[:, 0], points[:, 1])
        ink = self._ink(x, y, points[:, 2] > 0)
        baseline = ink.shape[0] - 8 + float(y.min())
        # Outlines often stop short of the longest strokes.
        top = baseline - self._x_height * max(2.1, 1.3 + self._ascent * self._random.uniform(0.6, 1.2))
        bottom = baseline + self._x_height * (0.3 + self._descent * self._random.uniform(0.5, 1.2))
        outline = box_outline(0, top, ink.shape[1], bottom)
        return cut_line(255 - ink, outline, np.array([(0, baseline), (ink.shape[1], baseline)]), height).ink

    def _set(self, text: str) -> Floats | None:
        parts, left, previous = [], 0.0, 0.0
        for character in "".join(c if c in _UMLAUTS else unicodedata.normalize("NFD", c) for c in text):
            if character == " ":
                left += self._space * self._random.lognormal(0, 0.25)
                continue
            shape, width, height = _MARKS.get(character, (character, 0, 0))
            if (habit := self._habit(shape)) is None:
                return None
            points, advance = habit
            if width:
                points, extent = points.copy(), np.ptp(points[:, :2], axis=0) + 1e-3
                points[:, :2] = (points[:, :2] - points[:, :2].mean(0)) / extent * (width, height)
                parts.append(points + ((previous + left) / 2, self._random.uniform(1.4, 1.9), 0))
                continue
            stretch = self._width * self._random.lognormal(0, 0.13 * self._unrest)
            parts.append(self._bent(points, advance, 0.06 * self._unrest) * (stretch, 1, 1) + (left, 0, 0))
            previous, left = left, left + advance * stretch + self._gap
        return np.vstack(parts).astype(np.float32) if parts else None

    def _habit(self, character: str) -> tuple[Floats, float] | None:
        """This scribe's own form of a letter, and its advance."""
        if character not in self._habits:
            first = int(self._random.integers(1, 3)) if self._random.random() < self._borrowed else 0
            choices = self._typefaces[first:] + self._typefaces[:first] + self._spares
            found = next(((face, letter) for face in choices if (letter := face.letter(character))), None)
            self._habits[character] = found and self._adopt(*found)
        return self._habits[character]

    def _adopt(self, typeface: Typeface, letter: Letter) -> tuple[Floats, float]:
        points = np.pad(letter.area, ((0, 0), (0, 1))) if self._is_filled else letter.spine.copy()
        y, (up, down, wide) = points[:, 1], self._random.lognormal(0, 0.15, 3).tolist()
        above, below = up * self._ascent / typeface.ascent, down * self._descent / typeface.descent
        points[:, 1] = y.clip(0, 1) + (y - 1).clip(min=0) * above + y.clip(max=0) * below
        return self._bent(points, letter.advance, 0.09) * (wide, 1, 1), letter.advance * wide

    def _bent(self, points: Floats, advance: float, amount: float) -> Floats:
        """Shifted by smooth waves, which die away where the letter joins its neighbours."""
        x, y = points[:, 0], points[:, 1]
        outside = (np.abs(y - 0.5) - 0.6).clip(0, 1.5)
        freedom = np.sin(np.pi * (x / max(advance, 0.1)).clip(0, 1)) + 1.2 * outside
        waves = self._random.normal(0, 1.6, (2, 4)).astype(np.float32)
        phases = self._random.uniform(0, 2 * np.pi, 4).astype(np.float32)
        shifts = np.sin(points[:, :2].astype(np.float32) @ waves + phases)
        bent = points.copy()
        bent[:, :2] += amount * freedom[:, None] * (shifts[:, :2] + shifts[:, 2:])
        return bent

    def _waver(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Baseline, x-height and slant drift along the line. The result is in pixels."""

        def drift(deviation: float, period: float) -> Floats:
            knots = np.arange(x.min(), x.max() + 2 * period, period)
            return np.interp(x, knots, self._random.normal(0, deviation * self._unrest, len(knots)))

        y = y + y.clip(0, 1) * drift(0.17, 1.3) + drift(0.07, 1.5) + drift(0.15, 8)
        return (x + y * (self._slant + drift(0.06, 3))) * self._x_height, y * self._x_height

    def _ink(self, x: Floats, y: Floats, heavy: Floats) -> Pixels:
        random = self._random
        columns, rows = (x - x.min() + 8).astype(int), (y.max() - y + 8).astype(int)
        fine, broad = np.zeros((2, rows.max() + 9, columns.max() + 9), np.uint8)
        fine[rows, columns] = 255
        if self._is_filled:
            ink = cv2.dilate(fine, np.ones((2, 2), np.uint8)) if random.random() < 0.3 else fine
        else:
            nib = max(2, self._x_height * random.uniform(0.08, 0.33 if self._has_broad_nib else 0.22))
            if self._has_broad_nib:
                angle = random.uniform(20, 55) if random.random() < 0.75 else random.uniform(-60, 20)
                broad = cv2.dilate(fine, _nib(nib, angle, int(random.integers(1, 3))))
            else:
                broad[rows[heavy], columns[heavy]] = 255
                broad = cv2.dilate(broad, _nib(nib, 0, 1))
            hairline = int(random.integers(1, 4 if self._x_height > 20 else 3))
            ink = cv2.max(broad, cv2.dilate(fine, np.ones((hairline, hairline), np.uint8)))
        pressure = cv2.resize(random.uniform(random.uniform(0.4, 0.9), 1, (5, ink.shape[1] // 16 + 2)), ink.shape[::-1])
        return cv2.GaussianBlur((ink * pressure).astype(np.uint8), (0, 0), random.uniform(0.5, 1.1))


def _nib(width: float, angle: float, thickness: int) -> Pixels:
    reach = (width - 1) / 2 * np.array([np.cos(np.radians(angle)), -np.sin(np.radians(angle))])
    ends = (np.round(6 + side * reach).astype(int).tolist() for side in (-1, 1))
    edge = cv2.line(np.zeros((13, 13), np.uint8), *ends, (1,))
    return cv2.dilate(edge, np.ones((thickness, thickness), np.uint8))
