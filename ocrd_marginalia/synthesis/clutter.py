"""Things on a scan that are neither notes nor pen marks: the detector's hard negatives."""

import cv2
import numpy as np

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.geometry.boxes import bounds, gaps
from ocrd_htrcore.imaging.pixels import darkness

from ..detection.classes import PEN, Detection, Kind
from .canvas import Canvas
from .ink import LINE_HEIGHT, InkBank, turned
from .pen import draw
from .pens import some_ink

_BROWN = np.array([0.6, 0.8, 1])  # of stains, and of ink that has soaked through the leaf


def show_through(canvas: Canvas, back: Pixels, random: np.random.Generator) -> None:
    ink = darkness(cv2.resize(back[:, ::-1, 1], (canvas.width // 2 + 1, canvas.height // 2 + 1)), 11)
    ink = cv2.resize(cv2.GaussianBlur(ink, (0, 0), random.uniform(0.4, 1.3)), (canvas.width, canvas.height))
    canvas.paste(ink, 0, 0, random.uniform(0.12, 0.45) * _BROWN ** random.random())


def fade(canvas: Canvas, share: float, blur: float = 0) -> None:
    """Pale all ink to `share` of its contrast."""
    small = np.ascontiguousarray(canvas.pixels[::4, ::4])
    paper = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8)), (5, 5))
    pixels = cv2.GaussianBlur(canvas.pixels, (0, 0), blur) if blur else canvas.pixels
    canvas.pixels = cv2.addWeighted(pixels, share, cv2.resize(paper, (canvas.width, canvas.height)), 1 - share, 0)


def turn_over(canvas: Canvas, random: np.random.Generator) -> None:
    """Make the page into the blank back of its leaf, where the text only shows through."""
    fade(canvas, random.uniform(0.08, 0.45), random.uniform(0.5, 2.2))
    canvas.pixels = np.ascontiguousarray(canvas.pixels[:, ::-1])
    canvas.ghosts = [line[::-1] * (-1, 1) + (canvas.width, 0) for line in canvas.baselines]
    mirrored = [found.moved(np.array([-1, 1]), (canvas.width, 0)) for found in canvas.objects if found.kind in PEN]
    canvas.objects, canvas.baselines = [Detection(Kind.BACKGROUND, found.box) for found in mirrored], []


def note_on_the_back(canvas: Canvas, hands: InkBank, random: np.random.Generator) -> None:
    ink = hands.block(int(random.integers(1, 7)), random.uniform(3, 8), False, random)
    ink = np.pad(turned(ink, 0, random.uniform(0.018, 0.045) * canvas.side / LINE_HEIGHT), 6)
    blurred = cv2.GaussianBlur(ink[:, ::-1], (0, 0), random.uniform(1, 2.6))
    soaked = cv2.resize(random.uniform(0.3, 1, np.array(ink.shape) // 12 + 2).astype(np.float32), ink.shape[::-1])
    tint = random.uniform(0.15, 0.5) * _BROWN ** random.random()
    _anywhere(canvas, cv2.convertScaleAbs(blurred * soaked, alpha=1.3), tint, 0.1, random)


def stain(canvas: Canvas, random: np.random.Generator) -> None:
    size = int(canvas.side * np.exp(random.uniform(np.log(0.005), np.log(0.25)))) + 4
    cloud = np.pad(random.random((4, 4), np.float32), 1)
    cloud = cv2.resize(cloud, (size, int(size * random.uniform(0.5, 1.5))), interpolation=cv2.INTER_CUBIC)
    blot = (np.clip((cloud - 0.4) * random.uniform(2, 15), 0, 1) * 255).astype(np.uint8)
    tint = random.uniform(0.08, 0.3 if size > 40 else 0.85) * _BROWN ** random.uniform(0, 1.5)
    canvas.paste(blot, int(random.integers(canvas.width)), int(random.integers(canvas.height)), tint)


def fibre(canvas: Canvas, random: np.random.Generator) -> None:
    """A hair in the pulp or on the glass, or a crease."""
    is_crease = random.random() < 0.4
    steps = random.normal(random.normal(0, 25 if is_crease else 3, 2), 3, (random.integers(3, 9), 2))
    ink = draw([np.cumsum(steps, axis=0)], random.uniform(0.5, 1), random)[0]
    tint = random.uniform(0.08, 0.2 if is_crease else 0.45) * _BROWN ** random.random()
    canvas.paste(ink, int(random.integers(canvas.width)), int(random.integers(canvas.height)), tint)


def stamp(canvas: Canvas, prints: InkBank, random: np.random.Generator) -> None:
    words = turned(prints.block(int(random.integers(1, 5)), random.uniform(2.5, 5), True, random), 0, 1)
    ink = np.pad(words, 50)
    height, width = ink.shape
    borders = random.integers(0, 3)
    for inset in (4, 14)[:borders]:
        if random.random() < 0.75:
            cv2.ellipse(ink, (width // 2, height // 2), (width // 2 - inset, height // 2 - inset), 0, 0, 360, (255,), 4)
        else:
            cv2.rectangle(ink, (inset, inset), (width - inset, height - inset), (255,), 4)
    ink = (ink * cv2.resize(random.uniform(0.3, 1, (5, 5)), (width, height))).astype(np.uint8)
    ink = turned(ink, random.normal(0, 20), random.uniform(0.06, 0.18) * canvas.side / max(ink.shape))
    _anywhere(canvas, ink, some_ink(random) * random.uniform(0.3, 0.9), 0.5, random)


def ornament(canvas: Canvas, clipping: Pixels, random: np.random.Generator) -> None:
    """A stamp, initial or picture from another book."""
    ink = turned(clipping, random.normal(0, 2), random.uniform(0.7, 1.3))
    tint = canvas.text_tint if random.random() < 0.5 else some_ink(random) * random.uniform(0.4, 0.9)
    _anywhere(canvas, ink, tint, 0.2, random)


def stray_print(canvas: Canvas, prints: InkBank, random: np.random.Generator) -> None:
    """Type where a note might be, and in any ink: a watermark, a caption, a line number, a formula."""
    number = prints.number(random) if random.random() < 0.3 else None
    lines = int(random.choice([1, 1, 1, 2, 3]))
    ink = prints.block(lines, random.uniform(1.5, 10), True, random) if number is None else number
    angle = random.normal(0, 0.5) + random.choice([0, 90, 270], p=(0.9, 0.05, 0.05))
    ink = turned(ink, angle, np.exp(random.uniform(np.log(0.011), np.log(0.05))) * canvas.side / LINE_HEIGHT)
    tint = canvas.text_tint if random.random() < 0.5 else some_ink(random) * random.uniform(0.25, 1)
    _anywhere(canvas, ink, tint, 0.06, random)


def rules(canvas: Canvas, random: np.random.Generator) -> None:
    """The printer's straight lines: around a block, between its lines, or as a table or diagram on bare paper."""
    blocks, thickness = canvas.text_boxes(), int(random.integers(1, 4))
    if canvas.baselines and random.random() < 0.35:
        line = canvas.baselines[random.integers(len(canvas.baselines))]
        block = min(blocks or [bounds(line)], key=lambda box: gaps(box, bounds(line)).max())
        ink = np.full((thickness, int(block[2] - block[0]) + 1), 255, np.uint8)
        corner = block[0], line[:, 1].max() + random.uniform(0.006, 0.012) * canvas.side
    elif blocks and random.random() < 0.5:
        box = blocks[random.integers(len(blocks))] + np.array([-1, -1, 1, 1]) * random.uniform(2, 14)
        ink, corner = np.zeros((box[2:] - box[:2]).astype(int)[::-1], np.uint8), (box[0], box[1])
        for edge in np.s_[:thickness], np.s_[-thickness:], np.s_[:, :thickness], np.s_[:, -thickness:]:
            ink[edge] = 255 if random.random() < 0.6 else 0
    else:
        ink = np.zeros((random.uniform(0.04, 0.25, 2) * canvas.side).astype(int) + 8, np.uint8)
        for start, end in (random.random((random.integers(3, 9), 2, 2)) * ink.shape[::-1]).astype(int).tolist():
            ends = [((0, start[1]), (ink.shape[1], start[1])), ((start[0], 0), (start[0], len(ink))), (start, end)]
            cv2.line(ink, *ends[random.integers(3)], (255,), thickness, cv2.LINE_AA)
        _anywhere(canvas, ink, canvas.text_tint, 0.05, random)
        return
    ink = cv2.GaussianBlur(np.pad(ink, 2), (3, 3), 0.6)
    canvas.paste(ink, int(corner[0]), int(corner[1]), canvas.text_tint * random.uniform(0.6, 1))


def rubricate(canvas: Canvas, pitch: float, random: np.random.Generator) -> None:
    """Turn a line of the text red, as on a title page."""
    box = bounds(canvas.baselines[random.integers(len(canvas.baselines))]) + np.array([-0.2, -0.8, 0.2, 0.25]) * pitch
    left, top, right, bottom = np.maximum(box, 0).astype(int)
    if (part := canvas.pixels[top:bottom, left:right]).size:
        paper = part.max((0, 1))
        part[:] = paper - (paper - part) * np.array([random.uniform(0.15, 0.5), 0.85, 0.9])


def surround(canvas: Canvas, facing: Pixels, facing_text: int, random: np.random.Generator) -> None:
    """Lay the page on a scanner's bed, perhaps beside a ruler or the edge of `facing`."""
    page, height, width = canvas.pixels, canvas.height, canvas.width
    if random.random() < 0.35:
        reach = int(facing_text + random.uniform(0.01, 0.07) * width) + 1
        strip = cv2.resize(facing[:, :reach][:, -int(0.16 * width) - 1 :], None, fx=1, fy=height / len(facing))
        strip = cv2.resize(strip, (strip.shape[1], height))
        gain = np.median(page[::16, ::16], (0, 1)) / np.maximum(np.median(strip[::16], (0, 1)), 1)
        gutter = np.minimum(1, 0.4 + np.arange(strip.shape[1]) / 16)[:, None]
        strip = np.clip(strip * (gain * gutter).astype(np.float32), 0, 255).astype(np.uint8)
        if random.random() < 0.5:
            canvas.frame(np.hstack([page, strip]), 0, 0)
        else:
            canvas.frame(np.hstack([strip[:, ::-1], page]), strip.shape[1], 0)
        return
    left, top, right, bottom = (random.uniform(0, 0.08, 4) * (random.random(4) < 0.7) * width).astype(int).tolist()
    bed = (random.choice([15, 50, 130, 240]) + random.normal(0, 5, 3)).tolist()
    framed = cv2.copyMakeBorder(page, top, bottom, left, right, cv2.BORDER_CONSTANT, value=bed)
    if random.random() < 0.5:
        canvas.frame(framed, left, top)
        return
    is_below = random.random() < 0.4
    length = framed.shape[1] if is_below else framed.shape[0]
    ruler = _ruler(length, int(random.uniform(0.03, 0.07) * width) + 4, random)
    canvas.frame(np.vstack([framed, ruler]) if is_below else np.hstack([framed, np.rot90(ruler)]), left, top)
    corner = (0, len(framed)) if is_below else (framed.shape[1], 0)
    canvas.objects.append(Detection(Kind.BACKGROUND, np.array([*corner, canvas.width, canvas.height], float)))


def _ruler(length: int, breadth: int, random: np.random.Generator) -> Pixels:
    ground, lines = [(235, 30), (25, 230), (170, 20)][random.integers(3)]
    ruler, step = np.full((breadth, length, 3), ground, np.uint8), int(random.integers(4, 11))
    font = int(random.choice([cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_COMPLEX]))
    has_patches = random.random() < 0.3
    for tick, x in enumerate(range(0, length, step)):
        ruler[: breadth // (2 if tick % 5 == 0 else 4), x] = lines
        if tick % 10 == 0 and has_patches:
            ruler[breadth // 2 :, x : x + 10 * step] = random.integers(0, 256, 3)
        elif tick % 10 == 0:
            cv2.putText(ruler, str(tick // 10), (x - 6, breadth - 3), font, breadth / 80, (lines,) * 3, 1, cv2.LINE_AA)
    return ruler


def _anywhere(canvas: Canvas, ink: Pixels, tint: np.ndarray, tolerance: float, random: np.random.Generator) -> None:
    for _ in range(12):
        corner = random.random(2) * np.subtract((canvas.width, canvas.height), ink.shape[::-1])
        box = np.concatenate([corner, corner + ink.shape[::-1]])
        is_clear = all(gaps(found.box, box).max() > 0 for found in canvas.objects if found.kind in PEN)
        if is_clear and canvas.place(ink, Kind.BACKGROUND, corner[0], corner[1], tint, tolerance):
            return
