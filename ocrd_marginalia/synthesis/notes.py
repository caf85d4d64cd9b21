"""Puts one reader's notes on a page, where readers put them."""

from dataclasses import dataclass

import numpy as np

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.geometry.boxes import gaps

from ..detection.classes import PEN, Kind
from .canvas import Canvas
from .ink import LINE_HEIGHT, InkBank, turned
from .pen import CAPITALS, write_figures
from .pens import Pen

# 9 stands for any figure and A for any capital.
_SHELFMARKS = "9999", "99999", "A 999", "A. 9999", "99. A. 99", "N° 99", "N. 999.", "AA 99-9", "999/99", "AAA 99999"


@dataclass(frozen=True)
class Annotator:
    """One simulated reader, with one pen and size of hand. Each public method tries to add one note to the canvas."""

    canvas: Canvas
    hands: InkBank
    pen: Pen
    size: float  # the line height as a share of the page's
    random: np.random.Generator

    def note(self) -> None:
        """Beside a block, or anywhere on bare paper."""
        canvas, random, blocks = self.canvas, self.random, self.canvas.text_boxes()
        line_height = self.size * random.uniform(0.85, 1.2) * canvas.side
        for _ in range(4):
            beside = bool(blocks) and random.random() < 0.65
            block, on_left = blocks[random.integers(len(blocks))] if beside else np.zeros(4), random.random() < 0.5
            if beside:
                room = (block[0] if on_left else canvas.width - block[2]) * random.uniform(0.4, 1.05)
                width = min(room, 0.25 * canvas.width) / line_height
                lines = random.choice([1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 7, 10, 16])
            else:
                width = np.exp(random.uniform(0.3, np.log(0.8 * canvas.width / line_height + 2)))
                lines = random.choice([1, 1, 1, 2, 2, 3, 5])
            angle = random.normal(0, 2.5) if random.random() < 0.92 else random.normal(0, 15)
            if random.random() < 0.05:
                angle = angle / 2 + random.choice([90, 180, 270])
                width, lines = random.uniform(4, 16), random.integers(1, 3)
            if width < 1:
                continue
            ink = self._written(int(lines), width, angle, line_height)
            for _ in range(20):
                if beside:
                    gap = (random.exponential(0.012) - 0.003) * canvas.side
                    left = block[0] - gap - ink.shape[1] if on_left else block[2] + gap
                    top = random.uniform(block[1] - line_height, max(block[1], block[3] - len(ink) / 2))
                else:
                    left, top = random.random(2) * np.subtract((canvas.width, canvas.height), ink.shape[::-1])
                if self._place(ink, left, top, 0.1 if beside else 0.05):
                    return

    def note_in_block(self) -> None:
        """After short lines or in an indent, for which the text makes room; or right above or below the block."""
        canvas, random, blocks = self.canvas, self.random, self.canvas.text_boxes()
        block, line_height = blocks[random.integers(len(blocks))], min(self.size, 0.032) * canvas.side
        lines = int(random.choice([1, 1, 1, 2, 2, 3]))
        ink = self._written(lines, random.uniform(2, 7), random.normal(0, 2.5), line_height)
        (height, width), gap = ink.shape, random.uniform(2, 12)
        if random.random() < 0.3:
            left = random.uniform(block[0], max(block[0], block[2] - width))
            top = block[1] - gap - height if random.random() < 0.5 else block[3] + gap
        else:
            inside = width * random.uniform(0.3, 1.1)
            left = block[2] - inside if random.random() < 0.75 else block[0] + inside - width
            top = random.uniform(block[1], max(block[1], block[3] - height))
            room = [min(left - 3 * gap, block[2]), top - 3, max(left + width + gap, block[0]), top + height + 3]
            if block[2] - block[0] < 1.5 * width or not canvas.make_room(np.array(room)):
                return
            if random.random() < 0.25:  # so that the hole itself is no cue
                return
        self._place(ink, left, top, 0.1)

    def gloss(self, pitch: float) -> None:
        """A word or a few, small, above a line of the text; or in the space that its end leaves."""
        canvas, random = self.canvas, self.random
        line = canvas.baselines[random.integers(len(canvas.baselines))]
        height = np.clip(pitch * random.uniform(0.6, 1.1), 0.012 * canvas.side, 0.03 * canvas.side)
        ink = self._written(1, np.exp(random.uniform(0.3, 2)), random.normal(0, 1), height)
        if random.random() < 0.3:
            self._place(ink, line[-1, 0] + random.uniform(0.2, 1) * height, line[-1, 1] - 0.7 * len(ink), 0.1)
            return
        left = random.uniform(line[0, 0], max(line[0, 0], line[-1, 0] - ink.shape[1]))
        top = np.interp(left, *line.T) - min(pitch, 0.035 * canvas.side) * random.uniform(0.62, 0.76) - len(ink) / 2
        box = np.array([left, top, left + ink.shape[1], top + len(ink)])
        if all(gaps(found.box, box).max() > pitch for found in canvas.objects if found.kind in PEN):
            self._place(ink, left, top, 1)

    def inscription(self) -> None:
        """An owner's name or a shelfmark: along the top or bottom edge, or in a gap of a title page."""
        canvas, random = self.canvas, self.random
        for _ in range(3):
            line_height, angle = random.uniform(0.018, 0.06) * canvas.side, random.normal(0, 4)
            if random.random() < 0.5:
                ink = self.pen.trace(turned(self._shelfmark(), angle, line_height / LINE_HEIGHT), random)
            else:
                ink = self._written(int(random.choice([1, 1, 1, 1, 2, 3])), random.uniform(2, 12), angle, line_height)
            for _ in range(8):
                inset = random.uniform(-0.005, 0.08) * canvas.side
                top = random.choice([inset, inset, canvas.height - inset - len(ink), random.random() * canvas.height])
                if self._place(ink, random.uniform(-0.02, 1.02) * (canvas.width - ink.shape[1]), top, 0.15):
                    return

    def copy(self, clipping: Pixels) -> None:
        """A real note from another book, laid out as its writer left it."""
        ink = turned(clipping, self.random.normal(0, 2), self.random.uniform(0.8, 1.6))
        for _ in range(25):
            left, top = self.random.random(2) * np.subtract((self.canvas.width, self.canvas.height), ink.shape[::-1])
            if self._place(ink, left, top, 0.06):
                return

    def fill(self, room: Points) -> None:
        """A long note or an inscription in cleared space."""
        canvas, random = self.canvas, self.random
        for _ in range(3):
            line_height = np.exp(random.uniform(np.log(0.02), np.log(0.07))) * canvas.side
            width, height = (room[2:] - room[:2]) * random.uniform((0.4, 0.1), (0.95, 0.8))
            lines = int(np.clip(height / line_height, 1, random.choice([1, 2, 5, 20])))
            ink = self._written(lines, max(width / line_height, 1.5), random.normal(0, 2), line_height)
            if any(self._place(ink, *corner_in(room, ink, random), 0.12) for _ in range(6)):
                return

    def _shelfmark(self) -> Pixels:
        if self.random.random() < 0.4 and (real := self.hands.figures(self.random)) is not None:
            return real
        choices = {"9": "0123456789", "A": CAPITALS}
        pattern = str(self.random.choice(_SHELFMARKS))
        return write_figures("".join(self.random.choice(list(choices.get(c, c))) for c in pattern), self.random)

    def _written(self, lines: int, width: float, angle: float, line_height: float) -> Pixels:
        block = self.hands.block(lines, width, False, self.random)
        return self.pen.trace(turned(block, angle, line_height / LINE_HEIGHT), self.random)

    def _place(self, ink: Pixels, left: float, top: float, tolerance: float) -> bool:
        return self.canvas.place(ink, Kind.HANDWRITTEN, left, top, self.pen.tint, tolerance)


def corner_in(room: Points, ink: Pixels, random: np.random.Generator) -> tuple[float, float]:
    """Often at the very edge of the room: against the print, or cut off by the binder."""
    place = np.clip(random.uniform(-0.3, 1.3, 2), 0, 1)
    left, top = room[:2] - 6 + place * (room[2:] - room[:2] + 12 - ink.shape[::-1])
    return left, top
