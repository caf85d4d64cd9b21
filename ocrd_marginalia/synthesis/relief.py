"""The light and shade of a leaf that does not lie flat. A crease looks much like underlining in pencil."""

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Points
from ocrd_htrcore.geometry.boxes import bounds, gaps

from ..detection.classes import PEN, Detection, Kind
from .canvas import Canvas

_COARSE = 2  # px in a cell of the shading
_KNOTS = 12  # of a crease's course
_WARM = np.float32([0.8, 1, 1.2])  # a shadow's share in red, green and blue; its inverse is a grey one on brown paper


def creases(canvas: Canvas, random: np.random.Generator) -> None:
    """A fan of wrinkles from the spine, or folds anywhere. Each has a shadow on one side and a sheen on the other."""
    size = np.array([canvas.width, canvas.height])
    light = np.zeros(size[::-1] // _COARSE + 1, np.float32)
    start, heading = random.random(2) * size, random.uniform(0, 2 * np.pi)
    if random.random() < 0.75:
        side = random.integers(2)
        start[0], heading = abs(side - random.uniform(0, 0.3)) * canvas.width, np.pi * side
    for _ in range(random.integers(1, 5)):
        length = np.exp(random.uniform(np.log(0.1), np.log(0.6))) * canvas.side
        angles = heading + random.normal(0, random.choice([0.02, 0.3])) + np.cumsum(random.normal(0, 0.04, _KNOTS))
        course = start + np.cumsum(np.column_stack([np.cos(angles), np.sin(angles)]), 0) * length / _KNOTS
        light += _wrinkle(course / _COARSE, light.shape, random)
        _label(canvas, bounds(course[random.integers(4) :][:9]) + (-5, -5, 5, 5))
        start = start + random.normal(0, (0.03, 0.08)) * canvas.side
    _shade(canvas, cv2.resize(light, size), random)


def gutter(canvas: Canvas, random: np.random.Generator) -> None:
    """The leaf darkens as it curves into the binding, where the fold or a thread may show as a line."""
    distance = np.arange(canvas.width) / (random.uniform(0.015, 0.09) * canvas.width)
    light = np.tile(np.float32(-random.uniform(0.15, 0.6) * np.exp(-distance)), (canvas.height, 1))
    if random.random() < 0.5:
        rows = np.linspace(*np.sort(random.uniform(-0.2, 1.2, 2)) * canvas.height, _KNOTS)
        columns = random.uniform(0.005, 0.05) * canvas.width + np.cumsum(random.normal(0, 1, _KNOTS))
        light += 1.5 * _wrinkle(np.column_stack([columns, rows]), light.shape, random)
    _shade(canvas, np.ascontiguousarray(light[:, :: random.choice([1, -1])]), random)


def _wrinkle(course: Points, shape: tuple[int, ...], random: np.random.Generator) -> Floats:
    ridge = np.zeros(shape, np.uint8)
    depths = np.sin(np.linspace(random.uniform(0.3, 1.5), 3, len(course))) * random.uniform(0.6, 1, len(course))
    for start, end, depth in zip(course * 8, course[1:] * 8, depths, strict=False):
        cv2.line(ridge, start.astype(int), end.astype(int), (255 * depth,), 1, cv2.LINE_AA, 3)
    blur = np.exp(random.uniform(np.log(0.8), np.log(3)))
    shadow = cv2.GaussianBlur(ridge.astype(np.float32), (0, 0), blur)
    sheen = np.roll(shadow, int(random.choice([-1, 1]) * (2 * blur + 1)), (0, 1))
    return (random.uniform(0, 0.5) * sheen - shadow) * random.uniform(0.15, 0.6) / max(shadow.max(), 1)


def _label(canvas: Canvas, box: Points) -> None:
    box = np.clip(box, 0, (canvas.width, canvas.height) * 2)
    is_clear = all(gaps(found.box, box).max() > 0 for found in canvas.objects if found.kind in PEN)
    if is_clear and (box[2:] - box[:2]).min() > 5:
        canvas.objects.append(Detection(Kind.BACKGROUND, box))


def _shade(canvas: Canvas, light: Floats, random: np.random.Generator) -> None:
    """`light` is the change of brightness at each pixel, as a share."""
    gain = cv2.merge([1 + light * share for share in _WARM ** random.uniform(-1.2, 1)])
    canvas.pixels = cv2.multiply(canvas.pixels, gain, dtype=cv2.CV_8U)
