"""The page synthesiser: real ink on real pages, where readers put it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ocrd_htrmix.arrays import Pixels, Points

from ..detection.boxes import shared_area
from ..detection.classes import Detection, Kind
from . import clutter
from .canvas import Canvas
from .ink import InkBank, turned


@dataclass(frozen=True)
class LabelledPage:
    book: str
    grey: Pixels
    objects: list[Detection]
    is_print: bool


class Synthesiser:
    def __init__(self, pages: Sequence[LabelledPage], hands: InkBank, prints: InkBank) -> None:
        self._pages, self._hands, self._prints = pages, hands, prints

    def __call__(self, page: LabelledPage, random: np.random.Generator) -> LabelledPage:
        canvas = Canvas(page.grey, page.objects)
        other = self._pages[int(random.integers(len(self._pages)))]
        cleared = _clear(canvas, random) if random.random() < (0.4 if page.is_print else 0.08) else None
        canvas.survey()
        if cleared is not None and page.is_print:
            self._fill(canvas, cleared, random)
        if page.is_print and self._prints and canvas.text_boxes() and random.random() < 0.3:
            self._side_notes(canvas, random)
        has_notes = any(found.kind == Kind.HANDWRITTEN for found in page.objects)
        if random.random() < (0.3 if has_notes else 0.7):
            hand = np.exp(
                random.uniform(np.log(0.014 if page.is_print else 0.011), np.log(0.05 if page.is_print else 0.026))
            )
            strength = random.triangular(0.2, 0.7, 0.95)
            for _ in range(random.choice([1, 1, 2, 2, 3, 4, 6, 9])):
                self._note(canvas, hand * random.uniform(0.85, 1.2), strength * random.uniform(0.85, 1.05), random)
            for _ in range(random.integers(1, 4) if canvas.text_boxes() and random.random() < 0.5 else 0):
                self._note_in_block(canvas, hand, strength, random)
            if page.is_print and random.random() < 0.25:
                self._inscription(canvas, strength, random)
        self._clutter(canvas, other, random)
        if random.random() < 0.2:
            text_edge = min((int(found.box[0]) for found in other.objects if found.kind == Kind.TEXT), default=0)
            grey, left, top = clutter.surroundings(canvas.grey, other.grey, max(text_edge, 0), random)
            return replace(
                page, grey=grey, objects=[replace(found, box=found.box + (left, top) * 2) for found in canvas.objects]
            )
        return replace(page, grey=canvas.grey, objects=canvas.objects)

    def _note(self, canvas: Canvas, size: float, strength: float, random: np.random.Generator) -> None:
        """`size` is the line height as a share of the page's."""
        line_height, blocks = size * canvas.side, canvas.text_boxes()
        for _ in range(5):
            beside = bool(blocks) and random.random() < 0.55
            block, on_left = blocks[random.integers(len(blocks))] if beside else np.zeros(4), random.random() < 0.5
            if beside:
                room = (block[0] if on_left else canvas.width - block[2]) * random.uniform(0.4, 1.05)
                width, lines = (
                    min(room, 0.25 * canvas.width) / line_height,
                    random.choice([1, 1, 1, 2, 2, 3, 4, 5, 7, 10, 16]),
                )
            else:
                width, lines = (
                    np.exp(random.uniform(0.3, np.log(0.8 * canvas.width / line_height + 2))),
                    random.choice([1, 1, 1, 2, 2, 3, 5]),
                )
            angle = random.normal(0, 2) if random.random() < 0.92 else random.normal(0, 15)
            if random.random() < 0.06:
                angle, width, lines = (
                    angle / 2 + random.choice([90, 180, 270]),
                    random.uniform(4, 16),
                    random.integers(1, 3),
                )
            if width < 1:
                continue
            ink = turned(self._hands.block(int(lines), width, False, random), angle, line_height / 48)
            for _ in range(25 if min(ink.shape) > 3 else 0):
                if beside:
                    gap = random.exponential(0.012) * canvas.side - 0.003 * canvas.side
                    left = block[0] - gap - ink.shape[1] if on_left else block[2] + gap
                    top = random.uniform(block[1] - line_height, max(block[1], block[3] - len(ink) / 2))
                else:
                    left, top = random.random(2) * np.subtract((canvas.width, canvas.height), ink.shape[::-1])
                if _place(
                    canvas, ink, Kind.HANDWRITTEN, int(left), int(top), strength, 0.1 if beside else 0.05, random
                ):
                    return

    def _note_in_block(self, canvas: Canvas, size: float, strength: float, random: np.random.Generator) -> None:
        """After short lines or in an indent, for which the text makes room; or right above or below the block."""
        blocks = canvas.text_boxes()
        block, line_height = blocks[random.integers(len(blocks))], min(size, 0.032) * canvas.side
        ink = self._hands.block(int(random.choice([1, 1, 1, 2, 2, 3])), random.uniform(2, 7), False, random)
        ink = turned(ink, random.normal(0, 2.5), line_height / 48)
        if min(ink.shape) < 4:
            return
        (height, width), gap = ink.shape, random.uniform(2, 9)
        if random.random() < 0.3:
            left = random.uniform(block[0], max(block[0], block[2] - width))
            top = block[1] - gap - height if random.random() < 0.5 else block[3] + gap
        else:
            inside = width * random.uniform(0.3, 1.1)
            left = block[2] - inside if random.random() < 0.75 else block[0] + inside - width
            top = random.uniform(block[1], max(block[1], block[3] - height))
            room = np.array(
                [min(left - 3 * gap, block[2]), top - 3, max(left + width + gap, block[0]), top + height + 3]
            )
            if block[2] - block[0] < 1.5 * width or not canvas.make_room(room):
                return
            if random.random() < 0.25:  # so that the hole itself is no cue
                return
        _place(canvas, ink, Kind.HANDWRITTEN, int(left), int(top), strength, 0.1, random)

    def _inscription(self, canvas: Canvas, strength: float, random: np.random.Generator) -> None:
        """An owner's name or a shelfmark along the top or bottom edge."""
        for _ in range(4):
            ink = self._hands.block(int(random.choice([1, 1, 1, 2, 3, 4])), random.uniform(2, 12), False, random)
            ink = turned(ink, random.normal(0, 3), random.uniform(0.025, 0.065) * canvas.side / 48)
            inset = random.uniform(-0.01, 0.06) * canvas.side
            top = inset if random.random() < 0.7 else canvas.height - inset - len(ink)
            left = random.uniform(-0.02, 1.02) * (canvas.width - ink.shape[1])
            if min(ink.shape) > 3 and _place(canvas, ink, Kind.HANDWRITTEN, int(left), int(top), strength, 0.1, random):
                return

    def _fill(self, canvas: Canvas, room: Points, random: np.random.Generator) -> None:
        """A long note or an inscription in cleared space; or a printed heading, so that size and place are no cue."""
        is_wide = room[2] - room[0] > canvas.width / 2
        is_heading = bool(self._prints) and is_wide and random.random() < 0.25
        bank, kind = (self._prints, Kind.TEXT) if is_heading else (self._hands, Kind.HANDWRITTEN)
        for _ in range(5):
            line_height = np.exp(random.uniform(np.log(0.02), np.log(0.1 if is_heading else 0.07))) * canvas.side
            width, height = (room[2:] - room[:2]) * random.uniform((0.4, 0.1), (0.95, 0.8))
            lines = int(np.clip(height / line_height, 1, 3 if is_heading else random.choice([1, 2, 5, 20])))
            ink = turned(
                bank.block(lines, max(width / line_height, 1.5), is_heading, random),
                random.normal(0, 0.1 if is_heading else 2),
                line_height / 48,
            )
            for _ in range(6):
                # Often at the very edge of the room: against the print, or cut off by the binder.
                place = np.clip(random.uniform(-0.3, 1.3, 2), 0, 1)
                left, top = room[:2] - 6 + place * (room[2:] - room[:2] + 12 - ink.shape[::-1])
                if _place(canvas, ink, kind, int(left), int(top), random.uniform(0.4, 0.95), 0.12, random):
                    return

    def _side_notes(self, canvas: Canvas, random: np.random.Generator) -> None:
        block = max(canvas.text_boxes(), key=lambda box: box[3] - box[1])
        on_left = block[0] > canvas.width - block[2]
        line_height, gap = random.uniform(0.012, 0.022) * canvas.side, random.uniform(0.003, 0.012) * canvas.side
        room = min(
            (block[0] if on_left else canvas.width - block[2]) * 0.8 - gap, random.uniform(0.08, 0.14) * canvas.side
        )
        strength = 1 - np.percentile(canvas.grey[::3, ::3], 1.5) / max(np.percentile(canvas.grey[::3, ::3], 70), 1)
        seed = int(random.integers(2**32))
        for _ in range(random.integers(1, 7) if room > 2 * line_height else 0):
            lines = int(random.choice([1, 1, 2, 2, 3, 4, 6, 9]))
            ink = turned(self._prints.block(lines, room / line_height, True, random, seed), 0, line_height / 48)
            left = block[0] - gap - room if on_left else block[2] + gap
            if min(ink.shape) > 3:
                _place(
                    canvas,
                    ink,
                    Kind.PRINTED,
                    int(left),
                    int(random.uniform(block[1], block[3])),
                    float(np.clip(strength, 0.3, 0.9)),
                    0.05,
                    random,
                )

    def _clutter(self, canvas: Canvas, other: LabelledPage, random: np.random.Generator) -> None:
        if self._prints and random.random() < 0.12:
            ink = clutter.stamp(self._prints, random)
            ink = turned(ink, random.normal(0, 25), random.uniform(0.06, 0.14) * canvas.side / max(ink.shape))
            left, top = random.random(2) * (canvas.width, canvas.height)
            _place(canvas, ink, Kind.BACKGROUND, int(left), int(top), random.uniform(0.3, 0.8), 0.5, random)
        if random.random() < 0.2 and (number := self._hands.number(random)) is not None:
            ink = turned(number, random.normal(0, 4), random.uniform(0.015, 0.03) * canvas.side / 48)
            left, top = (
                random.choice([0.08, 0.85]) * canvas.width + random.normal(0, 15),
                random.uniform(0.02, 0.08) * canvas.height,
            )
            if min(ink.shape) > 3:
                _place(canvas, ink, Kind.PAGE_NUMBER, int(left), int(top), random.uniform(0.3, 0.9), 0.03, random)
        if random.random() < 0.12:
            clutter.note_on_the_back(canvas, self._hands, random)
        if random.random() < 0.15:
            clutter.underlining(canvas, random)
        if random.random() < 0.2:
            clutter.show_through(canvas, other.grey, random)
        for _ in range(random.integers(1, 8) if random.random() < 0.3 else 0):
            clutter.stain(canvas, random)
        if random.random() < 0.15:  # a patch of paper with nothing new on it
            corner = random.random(2) * (canvas.width, canvas.height)
            if canvas.crowding(int(corner[0]), int(corner[1]), (60, 60)) < 0.01:
                canvas.erase(np.concatenate([corner, corner + 60]))


def _place(
    canvas: Canvas,
    ink: Pixels,
    kind: Kind,
    left: int,
    top: int,
    strength: float,
    tolerance: float,
    random: np.random.Generator,
) -> bool:
    if not ink.size or canvas.crowding(left, top, ink.shape) > tolerance:
        return False
    canvas.paste(ink, left, top, strength)
    slack = random.uniform(0.003, 0.008, 4) * canvas.side * (-1, -1, 1, 1)  # people draw zones loosely
    canvas.add(kind, np.array([left, top, left + ink.shape[1], top + len(ink)]) + slack)
    return True


def _clear(canvas: Canvas, random: np.random.Generator) -> Points:
    """Erase the whole page or one side of it, as on a title page or at the end of a chapter; returns that box."""
    side = int(random.choice(4, p=(0.15, 0.3, 0.15, 0.4)))  # left, top, right, bottom
    cleared = np.array([0, 0, canvas.width, canvas.height], float)
    inner = (side + 2) % 4
    if random.random() > 0.15:
        share = random.uniform(0.2, 0.4 if side % 2 == 0 else 0.6)
        cleared[inner] = cleared[2 + side % 2] * (share if side < 2 else 1 - share)
    kept = []
    for found in canvas.objects:
        shared = shared_area(found.box, cleared)
        rest = found.box.copy()
        rest[side] = cleared[inner]
        if not shared or found.kind == Kind.BACKGROUND and shared < shared_area(found.box, found.box) / 2:
            kept.append(found)
            continue
        is_cut = found.kind == Kind.TEXT and (rest[2:] - rest[:2]).min() > 12
        gone = found.box + (-6, -6, 6, 6)
        if is_cut:
            gone[inner] = cleared[inner]
            kept.append(replace(found, box=rest))
        canvas.erase(gone)
    canvas.objects = kept
    return cleared
