"""Things on a scan that are no notes: the detector's hard negatives."""

import cv2
import numpy as np

from ocrd_htrmix.arrays import Pixels
from ocrd_htrmix.images import darkness

from .canvas import Canvas
from .ink import InkBank, turned


def show_through(canvas: Canvas, back: Pixels, random: np.random.Generator) -> None:
    ink = cv2.GaussianBlur(
        darkness(cv2.resize(back[:, ::-1], (canvas.width, canvas.height)), 15), (0, 0), random.uniform(0.8, 1.8)
    )
    canvas.paste(ink, 0, 0, random.uniform(0.12, 0.4))


def note_on_the_back(canvas: Canvas, hands: InkBank, random: np.random.Generator) -> None:
    ink = hands.block(int(random.integers(1, 9)), random.uniform(3, 8), False, random)
    ink = np.pad(turned(ink, 0, random.uniform(0.018, 0.04) * canvas.side / 48), 6)
    left, top = random.choice([0.02, 0.98]) * (canvas.width - ink.shape[1]), random.random() * canvas.height
    blurred = cv2.GaussianBlur(ink[:, ::-1], (0, 0), random.uniform(1.1, 2))
    canvas.paste(blurred, int(left), int(top), random.uniform(0.15, 0.4))


def stain(canvas: Canvas, random: np.random.Generator) -> None:
    size = int(canvas.side * np.exp(random.uniform(np.log(0.01), np.log(0.3)))) + 4
    cloud = cv2.resize(
        np.pad(random.random((4, 4)), 1), (size, int(size * random.uniform(0.5, 1.5))), interpolation=cv2.INTER_CUBIC
    )
    blot = np.clip((cloud - 0.4) * random.uniform(2, 15), 0, 1) * 255
    canvas.paste(
        blot,
        int(random.integers(canvas.width)),
        int(random.integers(canvas.height)),
        random.uniform(0.08, 0.3 if size > 30 else 0.8),
    )


def stamp(prints: InkBank, random: np.random.Generator) -> Pixels:
    words = turned(prints.block(int(random.integers(2, 5)), random.uniform(2.5, 4), True, random), 0, 1)
    ink = np.pad(words, 50)
    height, width = ink.shape
    for inset in (4, 14)[: random.integers(1, 3)]:
        if random.random() < 0.75:
            cv2.ellipse(ink, (width // 2, height // 2), (width // 2 - inset, height // 2 - inset), 0, 0, 360, (255,), 4)
        else:
            cv2.rectangle(ink, (inset, inset), (width - inset, height - inset), (255,), 4)
    return (ink * cv2.resize(random.uniform(0.4, 1, (5, 5)), (width, height))).astype(np.uint8)


def underlining(canvas: Canvas, random: np.random.Generator) -> None:
    for left, top, right, bottom in canvas.text_boxes():
        for _ in range(random.integers(1, 7)):
            upright = random.random() < 0.25  # a stroke beside the text
            length = (
                int(random.uniform(0.1, 0.9) * (min(bottom - top, canvas.side / 5) if upright else right - left)) + 4
            )
            course = np.column_stack([np.linspace(0, length, 6), 6 + random.normal(0, 1, 6)]).astype(np.int32)
            ink = cv2.polylines(np.zeros((12, length), np.uint8), [course], False, (255,), 1, cv2.LINE_AA)
            x = random.choice([left - 16, right + 2]) if upright else random.uniform(left, max(left, right - length))
            canvas.paste(ink.T if upright else ink, int(x), int(random.uniform(top, bottom)), random.uniform(0.3, 0.8))


def surroundings(
    grey: Pixels, facing: Pixels, facing_text: int, random: np.random.Generator
) -> tuple[Pixels, int, int]:
    """The page on a scanner's bed, perhaps beside a ruler or the edge of `facing`; and where the page now starts."""
    height, width = grey.shape
    left, top, right, bottom = (random.uniform(0, 0.08, 4) * (random.random(4) < 0.7) * width).astype(int).tolist()
    bed = int(random.choice([15, 50, 130, 240]))
    framed = cv2.copyMakeBorder(grey, top, bottom, left, right, cv2.BORDER_CONSTANT, value=(bed,))
    if random.random() < 0.3:
        ruler = np.full((len(framed), int(0.04 * width) + 2), 235, np.uint8)
        for tick, y in enumerate(range(0, len(ruler), max(3, height // 150))):
            ruler[y, : ruler.shape[1] // (2 if tick % 5 == 0 else 4)] = 30
            if tick % 10 == 0:
                cv2.putText(ruler, str(tick // 10), (ruler.shape[1] // 2, y + 4), cv2.FONT_HERSHEY_SIMPLEX, 0.35, (30,))
        return np.hstack([framed, ruler]), left, top
    if random.random() < 0.6:
        reach = int(facing_text + random.uniform(0.01, 0.07) * width) + 1
        strip = facing[:, : min(reach, facing.shape[1])][:, -int(0.16 * width) - 1 :]
        strip = cv2.resize(strip, (strip.shape[1], height)) * (
            np.median(grey[::8, ::8]) / max(float(np.median(strip)), 1)
        )
        strip = np.clip(strip * np.minimum(1, 0.4 + np.arange(strip.shape[1]) / 12), 0, 255).astype(np.uint8)
        if random.random() < 0.5:
            return np.hstack([grey, strip]), 0, 0
        return np.hstack([strip[:, ::-1], grey]), strip.shape[1], 0
    return framed, left, top
