"""A small joined-up script drawn from strokes, so that sample pages need no font or scan."""

import cv2
import numpy as np

from ocrd_htrmix.arrays import Pixels, Points
from ocrd_htrmix.layout import parse_points

# The course of the pen through each letter: x to the right, y up from the baseline, in tenths of the x-height.
# A doubled point makes a corner. After a bar the pen is lifted.
_BOWL = "6,9 3,10 0,6 0,1 3,0 6,5"
_LETTERS = {
    "a": f"{_BOWL} 7,10 7,10 7,1 9,0",
    "b": "0,5 4,15 4,21 1,19 0,8 1,0 5,1 7,7 6,10 6,10 9,8",
    "c": "5,9 3,10 0,6 0,1 3,0 6,1",
    "d": f"{_BOWL} 7,21 7,21 7,1 9,0",
    "e": "0,3 5,7 4,10 1,8 0,2 3,0 6,1",
    "i": "1,10 1,10 1,1 3,0 | 1,15 1,16",
    "l": "0,5 4,15 4,21 1,19 0,8 1,1 4,0",
    "m": "0,10 0,10 0,0 0,0 1,7 4,10 5,7 5,0 5,0 6,7 9,10 10,7 10,1 12,0",
    "n": "0,10 0,10 0,0 0,0 1,7 5,10 6,7 6,1 8,0",
    "o": "3,10 0,6 0,1 3,0 6,3 6,8 3,10 3,10 8,9",
    "r": "0,10 0,10 1,0 1,0 2,7 4,10 7,9",
    "t": "2,17 2,17 1,1 4,0 | -1,11 6,11",
    "u": "0,10 0,10 0,2 2,0 5,4 6,10 6,10 6,1 8,0",
    "v": "0,10 0,10 3,0 3,0 6,6 6,10 6,10 9,9",
}
_SLANT = 0.45
_FINE = 4  # drawn this many times larger, for smooth edges


def write(text: str, x_height: int, random: np.random.Generator) -> Pixels:
    """The ink of one line. `text` has spaces and the letters a b c d e i l m n o r t u v."""
    strokes: list[Points] = []
    left, phase = random.uniform(3, 25), random.uniform(0, 6)
    for word in text.split():
        joined = []
        for letter in word:
            main, *marks = (np.asarray(parse_points(part)) for part in _LETTERS[letter].split("|"))
            size, offset = random.normal(1, 0.07, 2), (left, 1.5 * np.sin(left / 14 + phase) + random.normal(0, 0.3))
            joined.append(main * size + offset)
            strokes += [mark * size + offset for mark in marks]
            left += main[:, 0].max() * size[0] + 2.8
        strokes.append(np.vstack(joined))
        left += 9
    unit = x_height * _FINE / 10
    canvas = np.zeros((int(32 * unit), int((left + 4) * unit)), np.uint8)
    for stroke in strokes:
        x, y = _rounded(stroke).T
        course = np.column_stack([x + _SLANT * y, 25 - y]) * unit
        cv2.polylines(canvas, [course.astype(np.int32)], False, (255,), round(1.1 * unit))
    pressure = cv2.resize(random.uniform(0.6, 1, (3, 25)), canvas.shape[::-1])
    canvas = (canvas * pressure).astype(np.uint8)
    return cv2.resize(canvas, None, fx=1 / _FINE, fy=1 / _FINE, interpolation=cv2.INTER_AREA)


def _rounded(points: Points) -> Points:
    """Chaikin's corner cutting."""
    for _ in range(3):
        cut = np.stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]], 1)
        points = np.vstack([points[:1], cut.reshape(-1, 2), points[-1:]])
    return points
