"""A small joined-up script drawn from strokes, so that sample pages need no font or scan."""

import cv2
import numpy as np

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.page.xml import parse_points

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
LETTERS = "".join(_LETTERS)
_SLANT = 0.45
_FINE = 4  # drawn this many times larger, for smooth edges
# Figures and signs as librarians write them, 18 units high. Alternatives are parted by a semicolon.
_FIGURES = {
    "0": "5,18 0,14 0,3 4,0 9,4 9,15 4,18",
    "1": "0,11 5,18 5,18 4,0; 2,18 1,0; 0,12 4,18 4,18 4,0 | 0,0 8,0",
    "2": "0,14 4,19 9,15 6,8 0,0 0,0 4,1 10,0; 1,15 5,18 8,14 3,2 0,0 0,3 4,2 10,-1; 0,12 8,12 8,12 0,0 0,0 9,0",
    "3": "1,16 6,19 9,14 3,10 3,10 9,8 8,1 2,-1 0,2; 0,16 8,16 8,16 3,9 3,9 9,6 6,-3 0,-4",
    "4": "6,18 0,6 0,6 11,6 | 8,13 7,-2; 2,18 0,8 3,7 9,8 | 9,18 7,-1; 7,-1 8,18 8,18 0,5 0,5 11,6",
    "5": "9,18 2,18 2,18 1,10 1,10 6,12 9,7 6,0 0,1; 11,18 4,16 3,11 7,6 5,-2 0,-3",
    "6": "8,19 3,15 0,6 2,0 8,1 9,7 4,10 0,5",
    "7": "0,17 10,18 10,18 3,-2; 0,15 1,18 1,18 10,17 10,17 3,-3 | 2,8 10,9",
    "8": "8,16 4,19 1,15 8,5 5,-1 0,2 3,9 10,17",
    "9": "8,15 4,18 0,14 1,9 6,10 9,17 9,17 7,3 1,-3; 8,16 3,18 0,12 4,9 8,16 8,16 6,-3",
    "A": "0,0 7,19 7,19 11,0 | 2,7 12,8",
    "B": "2,18 1,0 | 0,17 8,19 10,14 3,10 3,10 11,8 10,1 0,0",
    "C": "10,15 6,19 0,13 0,3 5,-1 11,3",
    "D": "2,18 1,0 | 0,18 9,17 12,9 8,1 0,0",
    "F": "1,0 2,18 2,18 11,18 | 1,10 8,10",
    "H": "1,18 0,0 | 10,18 9,0 | 0,9 11,10",
    "L": "2,18 1,0 1,0 10,0",
    "M": "0,0 2,18 2,18 7,5 7,5 13,18 13,18 14,0",
    "N": "0,0 2,18 2,18 9,0 9,0 12,19",
    "P": "2,18 1,-1 | 0,17 8,19 11,13 2,8",
    "R": "2,18 1,0 | 0,17 8,19 10,13 2,9 2,9 6,7 11,0",
    "S": "9,16 5,19 1,15 8,6 6,-1 0,2",
    "V": "0,18 4,0 4,0 11,19",
    "X": "0,18 10,0 | 10,18 0,0",
    "Y": "0,18 5,9 | 10,18 2,-2",
    "Z": "0,18 10,18 10,18 0,0 0,0 11,0",
    ".": "0,0 1,1",
    "-": "0,8 7,9",
    "/": "0,-3 7,20",
    "°": "2,18 0,15 2,13 4,16 2,18",
}
CAPITALS = "".join(filter(str.isupper, _FIGURES))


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
        x, y = rounded(stroke).T
        course = np.column_stack([x + _SLANT * y, 25 - y]) * unit
        cv2.polylines(canvas, [course.astype(np.int32)], False, (255,), round(1.1 * unit))
    pressure = cv2.resize(random.uniform(0.6, 1, (3, 25)), canvas.shape[::-1])
    canvas = (canvas * pressure).astype(np.uint8)
    return cv2.resize(canvas, None, fx=1 / _FINE, fy=1 / _FINE, interpolation=cv2.INTER_AREA)


def write_figures(text: str, random: np.random.Generator) -> Pixels:
    """The ink of a number or shelfmark, for a line 48 px high. `text` has figures, `CAPITALS`, spaces and `.-/°`."""
    strokes, left = [], 0.0
    slant, width, gap = random.uniform(-0.1, 0.5), random.uniform(0.75, 1.25), random.uniform(1, 5)
    for sign in text:
        if sign == " ":
            left += 6
            continue
        size, lift = random.normal((width, 1), 0.1), random.normal(0, 1)
        parts = strokes_of(str(random.choice(_FIGURES[sign].split(";"))), 0.55, random)
        strokes += [part * size + (left, lift) for part in parts]
        left += max(part[:, 0].max() for part in parts) * size[0] + gap
    upright = [np.column_stack([x + slant * y, -y]) * 1.7 for x, y in (stroke.T for stroke in strokes)]
    return draw(upright, random.uniform(1.3, 3.8), random)[0]


def strokes_of(course: str, tremor: float, random: np.random.Generator) -> list[Points]:
    """The strokes of a course as `_LETTERS` has them, each point a little off. Corners stay corners."""
    strokes = []
    for part in course.split("|"):
        points = np.asarray(parse_points(part))
        is_new = np.concatenate([[True], np.diff(points, axis=0).any(1)])
        strokes.append(points + random.normal(0, tremor, points.shape)[np.cumsum(is_new) - 1])
    return strokes


def draw(strokes: list[Points], width: float, random: np.random.Generator) -> tuple[Pixels, Points]:
    """The ink that a nib `width` px wide leaves along `strokes`, and where its top left corner lies."""
    origin = np.floor(np.vstack(strokes).min(0) - width - 2)
    size = np.ceil(np.vstack(strokes).max(0) + width + 2 - origin).astype(int)
    canvas = np.zeros(2 * size[::-1], np.uint8)
    courses = [(rounded(stroke) - origin) * 2 for stroke in strokes]
    # A broad nib is a round one that is dragged sideways.
    edge = random.uniform(0, 0.8) * width * np.array([0.8, -0.6])
    thickness = max(1, round(2 * (width - float(np.abs(edge).max()))))
    for shift in np.linspace(-1, 1, 5):
        shifted = [((course + shift * edge) * 8).astype(np.int32) for course in courses]
        cv2.polylines(canvas, shifted, False, (255,), thickness, cv2.LINE_AA, 3)
    ink = cv2.resize(canvas, size, interpolation=cv2.INTER_AREA)
    pressure = random.uniform(random.uniform(0.35, 0.9), 1, size[::-1] // 14 + 2).astype(np.float32)
    return cv2.GaussianBlur((ink * cv2.resize(pressure, size)).astype(np.uint8), (0, 0), 0.6), origin


def rounded(points: Points) -> Points:
    """Chaikin's corner cutting."""
    for _ in range(3):
        cut = np.stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]], 1)
        points = np.vstack([points[:1], cut.reshape(-1, 2), points[-1:]])
    return points
