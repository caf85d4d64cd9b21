"""Cuts a line out of its page and normalises it, the same way for training and for reading."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Pixels, Points
from .pixels import darkness, rescale

MAX_ASPECT = 200  # widest line, in line heights
WORKING_THICKNESS = 56  # px; thicker lines are shrunk first, so that sampling does not alias
WINDOW = 8.2  # height of the line image, in mean distances of the ink from its centre line
STROKE_SPACING = 0.225  # in heights of the line image
_NARROWEST_SPACE = 0.75  # likewise
_NARROWING = 0.55, 1.6  # the least and the greatest factor by which a line is narrowed
_VALLEY, _RISE = 0.3, 0.09  # in heights of the peak of the row profile
_GROWTH = 0.15  # in thicknesses; outlines often clip ascenders and accents
FAINTEST_INK = 20  # less contrast than this is not stretched to black


class UnusableLine(ValueError):
    """The line has no area, lies outside the page or is too wide."""


@dataclass(frozen=True)
class LineImage:
    """A straight line of fixed height, and the way back to the page."""

    ink: Pixels  # 0 is paper
    centre: Points  # where on the page the middle of each column lies
    down: Points  # the step on the page for one row down

    @property
    def strokes(self) -> Pixels:
        """The ink by which words and glyphs are parted."""
        return self.ink

    def columns_of(self, outline: Points) -> tuple[int, int]:
        """The columns, at least one, in which an outline on the page lies."""
        along = np.array([self.down[1], -self.down[0]])
        reach = outline @ along
        start, end = np.searchsorted(self.centre @ along, (reach.min(), reach.max())).tolist()
        start = min(start, len(self.centre) - 1)
        return start, max(end, start + 1)

    def slice_outline(self, start: float, end: float) -> Points:
        """A strip of the page across the line between two columns; clip it to the line's outline."""
        last = len(self.centre) - 1
        # At the ends of the line the strip runs on, so that it takes in the whole of the outline.
        overshoot = np.array([self.down[1], -self.down[0]]) * len(self.ink) / 4
        left = self.centre[min(max(int(start), 0), last)] - overshoot * (start <= 0)
        right = self.centre[min(max(int(end), 0), last)] + overshoot * (end >= last)
        reach = self.down * len(self.ink) * 1.5
        return np.array([left - reach, right - reach, right + reach, left + reach])


def cut_line(page: Pixels, outline: Points, baseline: Points | None, height: int, angle: float = 0) -> LineImage:
    """Straighten the line inside `outline`, even out its contrast and scale it by the spread of its own ink."""
    line = TracedLine(page, outline, baseline, angle)
    return line.draw(height, line.window, stroke_spacing(line.stroke_gaps(height, line.window)))


class TracedLine:
    """The ink of a line and its course on the page, before a scale is chosen.

    The baseline gives the direction of writing. Without one, `angle` does: the clockwise turn in degrees
    that sets the text upright.
    """

    def __init__(self, page: Pixels, outline: Points, baseline: Points | None, angle: float = 0) -> None:
        outline = np.clip(outline, 0, np.array(page.shape[::-1]) - 1).astype(np.float32)
        baseline = _guide(outline, baseline, angle)
        along = (baseline[-1] - baseline[0]) / np.linalg.norm(baseline[-1] - baseline[0])
        self._axes = np.array([along, (-along[1], along[0])])
        (u, v), (base_u, base_v) = (outline @ self._axes.T).T, (baseline @ self._axes.T).T
        order = np.argsort(base_u)
        base_u, base_v = base_u[order], base_v[order]
        self._start, self._end, self.length = u.min(), u.max(), float(np.ptp(u))
        self.thickness = cv2.contourArea(outline) / max(self.length, 1)
        if self.thickness < 2 or self.length < 2:
            raise UnusableLine("no area on the page")
        if self.length > MAX_ASPECT * self.thickness:
            raise UnusableLine(f"more than {MAX_ASPECT} times as wide as high")

        step = max(1.0, self.thickness / WORKING_THICKNESS)
        self._ink, self._wider_ink, self._origin, self._zoom = _masked_ink(page, outline, 1 / step, self.thickness)
        offsets = v - np.interp(u, base_u, base_v)
        self._columns = np.arange(self._start, self._end + 1, 2 * step)
        rows = np.arange(offsets.min(), offsets.max() + 1, step)
        self._middle = _smooth(np.interp(self._columns, base_u, base_v), self.thickness / step / 4)
        strip = self._sample(self._ink, self._columns, rows)[0]
        own = _own_rows(strip)
        thickness = min(self.thickness, float(np.ptp(rows[own])) + step)
        drift, spread = _ink_band(strip[own], rows[own], thickness / step)
        self._middle = self._middle + drift
        self.window = float(np.clip(spread * WINDOW, 0.6 * thickness, 1.6 * thickness))
        """How many pixels of the page the height of the line image should span, going by this line alone."""

    def stroke_gaps(self, height: int, window: float) -> Floats:
        """The distances between the strokes within words, in windows."""
        pitch = self._pitch(height, window)
        core = np.linspace(-0.08, 0.08, 5) * height * pitch
        profile = self._sample(self._ink, np.arange(self._start, self._end + pitch, pitch), core)[0].astype(np.float32)
        inked = profile > np.maximum(cv2.blur(profile, (height // 3, 1)), 40)
        gaps = np.diff(np.flatnonzero(inked[:, 1:] & ~inked[:, :-1])) / height
        return gaps[gaps < _NARROWEST_SPACE]

    def draw(self, height: int, window: float, spacing: float) -> LineImage:
        """Strokes that lie `spacing` windows apart get the usual distance, so that hands spend alike on a letter."""
        pitch = self._pitch(height, window)
        stride = pitch * float(np.clip(spacing / STROKE_SPACING, *_NARROWING))
        columns = np.arange(self._start, self._end + stride, stride)
        pixels, centre = self._sample(self._wider_ink, columns, (np.arange(height) - 0.52 * height) * pitch)
        return LineImage(pixels, centre, self._axes[1] * pitch)

    def _pitch(self, height: int, window: float) -> float:
        return max(window, self.length / MAX_ASPECT) / height

    def _sample(self, source: Pixels, columns: Floats, rows: Floats) -> tuple[Pixels, Points]:
        centre = np.column_stack([columns, np.interp(columns, self._columns, self._middle)]) @ self._axes
        start, stride = (centre - self._origin + 0.5) * self._zoom - 0.5, np.outer(rows, self._axes[1] * self._zoom)
        x, y = (np.add.outer(stride[:, k].astype(np.float32), start[:, k].astype(np.float32)) for k in (0, 1))
        return cv2.remap(source, x, y, cv2.INTER_LINEAR), centre


def stroke_spacing(gaps: Floats, usual: float = STROKE_SPACING, usual_weight: float = 10) -> float:
    """The mean gap, with `usual` counted as `usual_weight` more gaps: a few strokes say little."""
    return float((gaps.sum() + usual_weight * usual) / (len(gaps) + usual_weight))


def _guide(outline: Points, baseline: Points | None, angle: float) -> Points:
    """The baseline, or else a straight stand-in along the outline."""
    if baseline is not None and len(baseline) > 1 and np.linalg.norm(baseline[-1] - baseline[0]) >= 2:
        return np.asarray(baseline, float)
    along = np.array([np.cos(np.radians(angle)), -np.sin(np.radians(angle))])
    moments = cv2.moments(outline)
    tilt = np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2
    axis = np.array([np.cos(tilt), np.sin(tilt)])
    elongated = np.ptp(outline @ axis) > 3 * np.ptp(outline @ (-axis[1], axis[0]))
    if elongated and abs(axis @ along) > 0.7:
        along = axis * np.sign(axis @ along)
    return outline.mean(0) + np.array([-along, along])


def _masked_ink(page: Pixels, outline: Points, scale: float, thickness: float) -> tuple[Pixels, Pixels, Points, Points]:
    """Full-contrast ink inside the outline and a little beyond it, and the origin and zoom from the page to there."""
    growth = _GROWTH * thickness
    corners = np.clip(np.vstack([outline - growth, outline + growth]), 0, np.array(page.shape[::-1]) - 1)
    x, y, width, height = cv2.boundingRect(corners.astype(np.float32))
    grey = rescale(page[y : y + height, x : x + width], scale)
    origin, zoom = np.array([x, y]), np.array([grey.shape[1] / width, grey.shape[0] / height])
    mask = np.zeros_like(grey)
    cv2.fillPoly(mask, [((outline - origin) * zoom).round().astype(np.int32)], (255,))
    ink = darkness(grey, max(5, round(thickness * scale / 2)))
    share = np.cumsum(cv2.calcHist([ink], [0], mask, [256], [0, 256]))
    paper, black = np.searchsorted(share, share[-1] * np.array([0.4, 0.985]))
    table = np.clip((np.arange(256) - paper) * 255 / max(black - paper, FAINTEST_INK), 0, 255).astype(np.uint8)
    ink, reach = cv2.LUT(ink, table), 2 * round(growth * scale) + 1
    return ink & mask, ink & cv2.dilate(mask, np.ones((reach, reach), np.uint8)), origin, zoom


def _own_rows(strip: Pixels) -> slice:
    """A loose outline takes in parts of the next lines: beyond a deep valley, the ink rises again."""
    edges = np.diff(strip.astype(np.float32), axis=1)  # blind to underlines and the bars of t
    profile = _smooth(np.square(edges).sum(1), len(strip) / 40)
    core = int(np.argmax(profile * np.hanning(len(profile) + 2)[1:-1]))
    reaches = []
    for side in profile[core::-1], profile[core:]:
        floor = np.minimum.accumulate(side)
        rises = np.flatnonzero((floor < _VALLEY * side[0]) & (side - floor > _RISE * side[0]))
        reaches.append(int(side[: rises[0]].argmin()) if len(rises) else len(side) - 1)
    # A few accents can look like that too, but leave too few rows for a line.
    return slice(core - reaches[0], core + reaches[1] + 1) if sum(reaches) > len(strip) / 4 else slice(None)


def _ink_band(strip: Pixels, rows: Floats, smoothing: float) -> tuple[Floats, float]:
    """The row where the ink is centred in each column, and its mean distance from there."""
    weight = np.square(strip, dtype=np.float32) + 1
    centre = np.full(strip.shape[1], np.average(rows, weights=weight.sum(1)))
    spread = float(np.ptp(rows))
    for _ in range(3):  # each round discounts more of the ink that belongs to the neighbouring lines
        distance = np.abs(np.subtract.outer(rows.astype(np.float32), centre.astype(np.float32)))
        near = weight * (distance < 3 * spread + 1)
        spread = float((near * distance).sum() / near.sum())
        mass = _smooth(near.sum(0), smoothing)
        floor = mass.mean() / 20
        centre = (_smooth(rows @ near, smoothing) + floor * centre) / (mass + floor)
    return centre, spread


def _smooth(values: Floats, sigma: float) -> Floats:
    """A Gaussian blur. OpenCV's takes longer to make its kernel than this takes in all."""
    reach = int(2.5 * sigma)
    kernel = np.exp(-0.5 * np.square(np.arange(-reach, reach + 1) / sigma), dtype=np.float32)
    padded = values.astype(np.float32).take(np.arange(-reach, len(values) + reach), mode="clip")
    return np.convolve(padded, kernel / kernel.sum(), "valid")
