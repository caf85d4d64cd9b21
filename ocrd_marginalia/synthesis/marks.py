"""Pen marks: underlining, strokes and braces beside a passage, crosses, ticks, manicules and folio numbers."""

import numpy as np

from ocrd_htrcore.arrays import Points
from ocrd_htrcore.geometry.boxes import bounds
from ocrd_htrcore.geometry.outlines import band_around

from ..detection.classes import Detection, Kind
from .canvas import Canvas
from .ink import LINE_HEIGHT, InkBank, turned
from .pen import draw, strokes_of, write_figures
from .pens import Pen

# In the notation of `pen`, about 20 units wide.
_SIGNS = (
    "0,0 16,18 | 16,18 0,0",
    "0,0 16,18 | 16,18 0,0",
    "9,0 9,20 | 0,10 18,11",
    "9,-4 9,20 | 2,12 16,12",
    "0,8 5,0 5,0 10,10 20,22",
    "0,9 10,10 24,10",
    "0,0 8,20 | 7,0 15,20",
    "0,0 16,18 | 16,18 0,0 | 8,-2 8,20 | -3,9 19,9",
    "5,0 7,20 | 12,0 14,20 | 0,7 19,8 | 0,13 19,14",
    "10,20 0,16 0,4 10,0 20,4 20,16 7,20 | 0,-2 20,22",
    "0,10 26,10 | 18,16 26,10 26,10 18,4",
    "4,20 5,21 | 0,15 1,16 | 9,15 10,16 | 5,13 2,7 7,2 3,-8",
    "0,10 4,16 8,4 12,16 16,4 22,12",
)
_MANICULES = (
    "0,14 8,15 14,19 20,15 44,15 46,13 43,11 26,11 | 26,11 31,10 31,7 24,7 | 24,7 29,6 28,3 22,3 | "
    "22,3 26,2 24,-1 14,-1 8,2 0,2 | 0,18 -2,8 0,-2 | -5,19 -7,8 -5,-3",
    "-6,16 6,13 16,17 26,16 50,20 50,17 27,11 | 27,11 30,6 23,7 | 23,7 25,2 18,4 | 18,4 19,-1 10,1 5,4 -6,-1 | "
    "5,13 3,8 5,4 | 12,13 20,11 24,13",
)
_BRACES = "wavy", "bracket", "curly", "bowed", "doubled", "straight"
_NIB = 0.0007, 0.0026  # of the page's height


def add_marks(canvas: Canvas, pitch: float, pen: Pen, random: np.random.Generator) -> None:
    """One reader's marks on a page whose lines are `pitch` px apart."""
    nib = random.uniform(*_NIB) * canvas.side
    if canvas.baselines and pitch:
        for _ in range(random.choice([0, 1, 1, 2, 4])):
            _underline(canvas, pitch, pen, nib, random)
    if canvas.text_boxes():
        for _ in range(random.choice([0, 0, 1, 2])):
            _brace(canvas, pen, nib, random)
        for _ in range(random.choice([0, 0, 1, 3])):
            _sign(canvas, pen, nib, random)


def add_folio_number(canvas: Canvas, hands: InkBank, pen: Pen, random: np.random.Generator) -> None:
    real = hands.number(random) if random.random() < 0.5 else None
    ink = write_figures(str(random.integers(1, 10 ** random.integers(1, 4))), random) if real is None else real
    ink = pen.trace(turned(ink, random.normal(0, 5), random.uniform(0.014, 0.032) * canvas.side / LINE_HEIGHT), random)
    for _ in range(4):
        across = random.choice([0.06, 0.5, 0.87], p=(0.2, 0.1, 0.7)) + random.normal(0, 0.04)
        down = random.uniform(0.01, 0.09) if random.random() < 0.85 else random.uniform(0.88, 0.96)
        if canvas.place(ink, Kind.MARK, across * canvas.width, down * canvas.height, pen.tint, 0.03):
            return


def _underline(canvas: Canvas, pitch: float, pen: Pen, nib: float, random: np.random.Generator) -> None:
    """Of a word, a phrase or several lines; now and then through the words instead."""
    first, pitch = int(random.integers(len(canvas.baselines))), min(pitch, 0.035 * canvas.side)
    drop = random.uniform(0.08, 0.3) if random.random() < 0.92 else -0.2
    unsteady = random.uniform(0.012, 0.06) * pitch
    for line in canvas.baselines[first : first + random.choice([1, 1, 1, 2, 3, 6])]:
        left, right = line[0, 0], line[-1, 0]
        if right - left < 2 * pitch:
            continue
        length = min(np.exp(random.uniform(np.log(1.5 * pitch), np.log(2.5 * (right - left)))), right - left)
        x = random.uniform(left, right - length + 1) + np.linspace(0, length, int(length / pitch / 1.3) + 3)
        y = np.interp(x, *line.T) + drop * pitch + random.normal(0, unsteady, len(x))
        y += np.linspace(-1, 1, len(x)) * random.normal(0, 0.04) * pitch
        course = np.column_stack([x, y])
        ink, corner = draw([course], nib, random)
        canvas.paste(pen.trace(ink, random), int(corner[0]), int(corner[1]), pen.tint)
        band = band_around(course, nib, nib)
        canvas.objects.append(Detection(Kind.MARK, bounds(band), outline=band))


def _brace(canvas: Canvas, pen: Pen, nib: float, random: np.random.Generator) -> None:
    """A stroke down the side of a passage, in one of the styles of `_BRACES`."""
    length = np.exp(random.uniform(np.log(0.03), np.log(0.3))) * canvas.side
    depth = random.uniform(0.003, 0.011) * canvas.side
    down = np.linspace(0, length, int(length / canvas.side / random.uniform(0.008, 0.03)) // 2 * 2 + 5)
    out, middle = random.normal(0, 0.12 * depth, len(down)), len(down) // 2
    style = _BRACES[random.integers(len(_BRACES))]
    if style == "wavy":
        out += depth * 0.6 * (-1) ** np.arange(len(down))
    elif style in ("bracket", "curly"):
        out[[0, -1]] -= depth
        if style == "curly":
            out[middle] += 2 * depth
    elif style == "bowed":
        out += depth * np.sin(np.pi * down / length)
    strokes = [np.column_stack([out + down * random.normal(0, 0.02), down])]
    if style == "doubled":
        strokes.append(strokes[0] + (0.7 * depth, random.normal(0, depth)))
    _beside_the_text(canvas, strokes, 0.005, pen, nib, random)


def _sign(canvas: Canvas, pen: Pen, nib: float, random: np.random.Generator) -> None:
    course = random.choice(_MANICULES if random.random() < 0.2 else _SIGNS)
    size, turn = random.uniform(0.01, 0.028) * canvas.side / 20, random.normal(0, 0.2)
    matrix = np.array([[np.cos(turn), np.sin(turn)], [np.sin(turn), -np.cos(turn)]]) * random.normal(size, size / 8, 2)
    strokes = [stroke @ matrix * (-1, 1) for stroke in strokes_of(str(course), 1, random)]
    _beside_the_text(canvas, strokes, 0.02, pen, nib, random)


def _beside_the_text(
    canvas: Canvas, strokes: list[Points], gap: float, pen: Pen, nib: float, random: np.random.Generator
) -> None:
    """`strokes` are drawn for the right margin. `gap` is their mean distance from the text, in page heights."""
    blocks = canvas.text_boxes()
    block, on_left = blocks[random.integers(len(blocks))], random.random() < 0.5
    ink = pen.trace(draw([stroke * (-1 if on_left else 1, 1) for stroke in strokes], nib, random)[0], random)
    for _ in range(6):
        distance = (random.exponential(gap) - 0.004) * canvas.side
        left = block[0] - distance - ink.shape[1] if on_left else block[2] + distance
        top = random.uniform(block[1], max(block[1], block[3] - len(ink)))
        if canvas.place(ink, Kind.MARK, left, top, pen.tint, 0.15):
            return
