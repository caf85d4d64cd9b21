"""Tells what recurs through a book, such as a stamp, a watermark or a folio number, from what a reader has added."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels, Points

from .finds import Find


@dataclass(frozen=True)
class RecurrenceSettings:
    """A reader may fill the same margin of each page, so the ink has to look alike too."""

    cells: tuple[int, int] = (16, 12)  # columns and rows in which ink is compared
    same_place: float = 0.4  # IoU of two boxes
    alike: float = 0.7  # correlation of their cells; on training pages, 99% of different notes stay below 0.76
    same: float = 0.9  # the most that two different notes reached is 0.83
    number_side: float = 0.06  # of the page; folio numbers are smaller, and each looks different
    least_pages: int = 3
    enough_pages: int = 10  # so many that look the same recur, however long the book; a faint stamp is not always found


RECURRENCE = RecurrenceSettings()


def likeness_of(grey: Pixels, box: Points) -> str:
    left, top, right, bottom = np.clip(box, 0, np.tile(grey.shape[::-1], 2) - 1).astype(int)
    cells = cv2.resize(grey[top : bottom + 1, left : right + 1], RECURRENCE.cells, interpolation=cv2.INTER_AREA)
    return base64.b64encode(cv2.GaussianBlur(cells, (3, 3), 0).tobytes()).decode()


def recurring(pages: Sequence[Sequence[Find] | None]) -> set[str]:
    """The crops of the finds that recur on most pages, rectos or versos. None is a page that was not seen."""
    finds = [find for page in pages for find in page or ()]
    if len(finds) < RECURRENCE.least_pages:
        return set()
    numbers = np.array([number for number, page in enumerate(pages) for _ in page or ()])
    seen = np.array([sum(page is not None for page in pages[side::2]) for side in (0, 1)])
    boxes, inks = np.array([find.box for find in finds]), np.array([ink_of(find.likeness) for find in finds])
    areas, is_small = (
        (boxes[:, 2:] - boxes[:, :2]).prod(1),
        (boxes[:, 2:] - boxes[:, :2]).max(1) < RECURRENCE.number_side,
    )

    def is_on_most(others: Points) -> bool:
        counts = np.bincount(np.unique(numbers[others]) % 2, minlength=2)
        counts, totals = np.append(counts, counts.sum()), np.append(seen, seen.sum())
        return bool(((counts > totals / 2) & (counts >= RECURRENCE.least_pages)).any())

    def recurs(k: int) -> bool:
        shared = np.maximum(np.minimum(boxes[:, 2:], boxes[k, 2:]) - np.maximum(boxes[:, :2], boxes[k, :2]), 0).prod(1)
        there = np.flatnonzero(shared > RECURRENCE.same_place * (areas + areas[k] - shared))
        correlations = inks[there] @ inks[k]
        alike, same = there[correlations > RECURRENCE.alike], there[correlations > RECURRENCE.same]
        numbered = np.flatnonzero(is_small & (shared > 0)) if is_small[k] else alike
        return is_on_most(alike) or is_on_most(numbered) or len(set(numbers[same])) >= RECURRENCE.enough_pages

    return {find.crop for k, find in enumerate(finds) if recurs(k)}


def ink_of(likeness: str) -> Floats:
    """Of length 1, so that the product of two is their correlation. What all lines of writing share is taken out."""
    cells = np.frombuffer(base64.b64decode(likeness), np.uint8).reshape(RECURRENCE.cells[::-1]).astype(np.float32)
    cells -= cells.mean(1, keepdims=True)
    cells -= cells.mean(0, keepdims=True)
    return cells.ravel() / (np.linalg.norm(cells) + 1e-6)
