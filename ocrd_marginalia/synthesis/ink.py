"""Composes notes from real lines. Handwriting and print pass through the same steps, so neither gives itself away."""

from collections.abc import Sequence

import cv2
import numpy as np

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.groundtruth.samples import SAMPLE_HEIGHT, Sample
from ocrd_htrcore.groundtruth.selection import grouped

LINE_HEIGHT = SAMPLE_HEIGHT


class InkBank:
    """Real line images, grouped by writer or typeface, from which notes are composed. False if it has none."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        books = grouped(
            [sample for sample in samples if sample.ink.shape[1] > 3 * len(sample.ink)], lambda s: s.manuscript
        )
        self._books = [[sample.ink for sample in lines] for lines in books.values()]
        weights = np.array([min(len(lines), 100) for lines in self._books], float)
        self._weights = weights / weights.sum()
        self._numbers = [sample.ink for sample in samples if sample.text.strip(".").isdigit() and len(sample.text) < 4]
        self._figures = [sample.ink for sample in samples if _is_mostly_figures(sample.text)]

    def __bool__(self) -> bool:
        return bool(self._books)

    def block(
        self, lines: int, width: float, tidy: bool, random: np.random.Generator, seed: int | None = None
    ) -> Pixels:
        """`lines` lines of one book, each up to `width` line heights long; `tidy` sets them as a printer would.

        Blocks with the same `seed` come from the same book.
        """
        chooser = random if seed is None else np.random.default_rng(seed)
        book = self._books[chooser.choice(len(self._books), p=self._weights)]
        height = len(book[0])
        pitch = height * (random.uniform(0.75, 1) if tidy else random.uniform(0.62, 1.3))
        stretch = random.uniform(0.95, 1.25) if tidy else random.uniform(0.9, 1.7)
        columns, drift = int(width * height / stretch), random.normal(0, 0.06)
        unsteady = 0 if tidy else random.uniform(0, 1.3)
        canvas = np.zeros((int(pitch * lines + 1.5 * height), columns + 4 * height), np.uint8)
        for row in range(lines):
            share = (
                random.uniform(0.3, 1) if row == lines - 1 and lines > 1 else random.uniform(0.85 if tidy else 0.65, 1)
            )
            piece = _words(book[random.integers(len(book))], int(columns * share), random)
            jitter = unsteady * random.normal(0, (0.12, 0.04))
            left = int(np.clip(1 + jitter[0] + unsteady * drift * row, 0, 3) * height)
            top = int(pitch * row + np.clip(0.2 + jitter[1], 0, 0.4) * height)
            slot = canvas[top : top + height, left : left + piece.shape[1]]
            np.maximum(slot, piece[:, : slot.shape[1]], out=slot)
        if not tidy and random.random() < 0.35:  # a finer pen
            canvas = cv2.addWeighted(cv2.erode(canvas, np.ones((2, 2), np.uint8)), 0.8, canvas, 0.3, 0)
        elif random.random() < 0.15:  # a broader one, or a heavy impression
            canvas = cv2.dilate(canvas, np.ones((2, 2), np.uint8))
        return cv2.resize(canvas, None, fx=stretch, fy=1)

    def number(self, random: np.random.Generator) -> Pixels | None:
        return _words(self._numbers[random.integers(len(self._numbers))], 200, random) if self._numbers else None

    def figures(self, random: np.random.Generator) -> Pixels | None:
        """A date, a sum or the like, which looks much as a shelfmark does."""
        if not self._figures:
            return None
        return _words(self._figures[random.integers(len(self._figures))], int(random.integers(100, 260)), random)


def _is_mostly_figures(text: str) -> bool:
    return len(text) > 3 and sum(map(str.isdigit, text)) > 0.35 * len(text)


def _words(line: Pixels, width: int, random: np.random.Generator) -> Pixels:
    """About `width` columns of the line, cut where it has the least ink, and without the grain of its paper."""
    height = len(line)
    if line.shape[1] > width + height:
        profile = cv2.blur(line.sum(0, np.float32)[None], (7, 1))[0]
        start = random.integers(line.shape[1] - width - height)
        left, right = (int(at + profile[at : at + height].argmin()) for at in (start, start + width))
        line = line[:, left : max(right, left + height // 2)]
    return cv2.convertScaleAbs(cv2.subtract(line, np.full_like(line, 35)), alpha=255 / 220)


def turned(ink: Pixels, angle: float, scale: float) -> Pixels:
    """Scaled, turned, and cropped to the ink."""
    ink = cv2.resize(
        ink, (max(2, round(ink.shape[1] * scale)), max(2, round(len(ink) * scale))), interpolation=cv2.INTER_AREA
    )
    matrix = cv2.getRotationMatrix2D((0, 0), angle, 1)
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * ink.shape[::-1] @ matrix[:, :2].T
    matrix[:, 2] = -corners.min(0)
    ink = cv2.warpAffine(ink, matrix, np.ptp(corners, axis=0).astype(int) + 1, flags=cv2.INTER_CUBIC)
    if (ink > 30).any():  # shrinking pales thin strokes, but a small hand is not paler than a large one
        ink = cv2.convertScaleAbs(ink, alpha=255 / np.percentile(ink[ink > 30], 92))
    left, top, width, height = cv2.boundingRect((ink > 50).astype(np.uint8))
    return ink[top : top + height, left : left + width]
