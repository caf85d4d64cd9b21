"""Cuts a line out of its page and normalises it, the same way for training and for reading."""

from dataclasses import dataclass

import cv2
import numpy as np

from .arrays import Floats, Pixels, Points
from .images import darkness, rescale

MAX_ASPECT = 200  # widest line, in line heights
WORKING_THICKNESS = 56  # px; thicker lines are shrunk first, so that sampling does not alias
WINDOW = 8.2  # height of the line image, in mean distances of the ink from its centre line
STROKE_SPACING = 0.225  # in heights of the line image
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
    """Straighten the line inside `outline`, even out its contrast and scale it by the spread of its ink.

    The baseline gives the direction of writing. Without one, `angle` does: the clockwise turn in degrees
    that sets the text upright.
    """
    outline = np.clip(outline, 0, np.array(page.shape[::-1]) - 1).astype(np.float32)
    baseline = _guide(outline, baseline, angle)
    along = (baseline[-1] - baseline[0]) / np.linalg.norm(baseline[-1] - baseline[0])
    axes = np.array([along, (-along[1], along[0])])
    (u, v), (base_u, base_v) = (outline @ axes.T).T, (baseline @ axes.T).T
    order = np.argsort(base_u)
    base_u, base_v = base_u[order], base_v[order]
    length = float(np.ptp(u))
    thickness = cv2.contourArea(outline) / max(length, 1)
    if thickness < 2 or length < 2:
        raise UnusableLine("no area on the page")
    if length > MAX_ASPECT * thickness:
        raise UnusableLine(f"more than {MAX_ASPECT} times as wide as high")

    step = max(1.0, thickness / WORKING_THICKNESS)
    ink, wider_ink, origin, zoom = _masked_ink(page, outline, 1 / step, thickness)

    def sample(source: Pixels, columns: Floats, middle: Floats, rows: Floats) -> tuple[Pixels, Points]:
        centre = np.column_stack([columns, middle]) @ axes
        start, stride = (centre - origin + 0.5) * zoom - 0.5, np.outer(rows, axes[1] * zoom)
        x, y = (np.add.outer(stride[:, k].astype(np.float32), start[:, k].astype(np.float32)) for k in (0, 1))
        return cv2.remap(source, x, y, cv2.INTER_LINEAR), centre

    offsets = v - np.interp(u, base_u, base_v)
    columns = np.arange(u.min(), u.max() + 1, 2 * step)
    rows = np.arange(offsets.min(), offsets.max() + 1, step)
    guide = _smooth(np.interp(columns, base_u, base_v), thickness / step / 4)
    strip = sample(ink, columns, guide, rows)[0]
    own = _own_rows(strip)
    thickness = min(thickness, float(np.ptp(rows[own])) + step)
    drift, spread = _ink_band(strip[own], rows[own], thickness / step)

    pitch = max(float(np.clip(spread * WINDOW, 0.6 * thickness, 1.6 * thickness)), length / MAX_ASPECT) / height
    columns_at_pitch = np.arange(u.min(), u.max() + pitch, pitch)
    core = np.linspace(-0.08, 0.08, 5) * height * pitch
    strokes = sample(ink, columns_at_pitch, np.interp(columns_at_pitch, columns, guide + drift), core)[0]
    stride = pitch * _sprawl(strokes, height)
    final_columns = np.arange(u.min(), u.max() + stride, stride)
    middle = np.interp(final_columns, columns, guide + drift)
    pixels, centre = sample(wider_ink, final_columns, middle, (np.arange(height) - 0.52 * height) * pitch)
    return LineImage(pixels, centre, axes[1] * pitch)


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


def _sprawl(core: Pixels, height: int) -> float:
    """How much to narrow the line. Sprawling and cramped hands then spend alike on a letter."""
    profile = core.astype(np.float32)
    inked = profile > np.maximum(cv2.blur(profile, (height // 3, 1)), 40)
    gaps = np.diff(np.flatnonzero(inked[:, 1:] & ~inked[:, :-1])) / height
    gaps = gaps[gaps < 0.75]  # wider ones are spaces
    spacing = (gaps.sum() + 10 * STROKE_SPACING) / (len(gaps) + 10)  # a few strokes say little
    return float(np.clip(spacing / STROKE_SPACING, 0.55, 1.6))


def _smooth(values: Floats, sigma: float) -> Floats:
    """A Gaussian blur. OpenCV's takes longer to make its kernel than this takes in all."""
    reach = int(2.5 * sigma)
    kernel = np.exp(-0.5 * np.square(np.arange(-reach, reach + 1) / sigma), dtype=np.float32)
    padded = values.astype(np.float32).take(np.arange(-reach, len(values) + reach), mode="clip")
    return np.convolve(padded, kernel / kernel.sum(), "valid")
