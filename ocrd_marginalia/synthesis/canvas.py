"""A real page that takes more ink, and knows where there is room for it."""

from collections.abc import Sequence

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels, Points
from ocrd_htrcore.geometry.boxes import bounds, gaps
from ocrd_htrcore.imaging.pixels import darkness

from ..detection.classes import Detection, Kind

Tint = float | Floats
"""The share of the light that an ink takes away: of all light, or of red, green and blue."""

_COARSE = 2  # px in a cell of the survey
_INK = 50  # the least darkness that an outline holds
_RESERVED = 20  # the crowding of a labelled object, against 1 for ink: even a small overlap exceeds a tolerance


class Canvas:
    """A copy of a page to paste ink on. It keeps the labels up to date and tracks where the paper is still bare."""

    def __init__(self, pixels: Pixels, objects: Sequence[Detection], baselines: Sequence[Points] = ()) -> None:
        """`pixels` are RGB. `baselines` are those of the running text."""
        self.original, self.pixels = pixels, pixels.copy()
        self.objects, self.baselines = list(objects), list(baselines)
        self.height, self.width = pixels.shape[:2]
        self.ghosts: list[Points] = []  # the baselines of text that only shows through
        self.side = float(np.sqrt(self.height * self.width * 1.4))  # the height of a usual page of this area

    @property
    def grey(self) -> Pixels:
        return cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)

    def text_boxes(self) -> list[Points]:
        return [found.box for found in self.objects if found.kind == Kind.TEXT]

    def survey(self) -> None:
        """Find the bare paper and the tint of the text. Call it after the page's own layout is final."""
        size = -(-self.width // _COARSE), -(-self.height // _COARSE)
        grey = cv2.resize(self.grey, size, interpolation=cv2.INTER_AREA)
        block = max((self.pixels[_window(box)] for box in self.text_boxes()), key=np.size, default=self.pixels)
        colours = (block if block.size else self.pixels)[::5, ::5].reshape(-1, 3)
        ranked = colours[np.argsort(colours[:, 1], kind="stable")]
        ink, paper = ranked[: len(ranked) // 40 + 1].mean(0), ranked[len(ranked) * 3 // 4 :].mean(0)
        self.text_tint = np.clip(1 - ink / np.maximum(paper, 1), 0.35, 0.98)
        level = cv2.blur(cv2.dilate(grey, np.ones((3, 3), np.uint8)), (3, 3))
        busy = cv2.dilate((darkness(grey, 9) > 65).astype(np.uint8), np.ones((2, 2), np.uint8))
        self._paper = (level >= 0.66 * paper.mean()) & (level <= paper.mean() + 40)
        self._taken = (busy | ~self._paper).astype(np.float32)
        for found in self.objects:
            self._reserve(found)

    def _reserve(self, found: Detection) -> None:
        is_text = found.kind in (Kind.TEXT, Kind.BACKGROUND)
        margin = 0 if is_text or found.kind == Kind.MARK else 0.012 * self.side  # else two notes would read as one
        part = self._taken[_window((found.box + np.array([-1, -1, 1, 1]) * margin) / _COARSE)]
        if part.size:  # readers also write in the gaps of a block: after a short line, beside a picture
            part[:] = cv2.dilate(part, np.ones((5, 3), np.uint8)) if is_text else _RESERVED

    def crowding(self, left: float, top: float, shape: tuple[int, ...]) -> float:
        """How much of a box is not bare paper. A box may hang over the edge by a quarter."""
        part = self._taken[_window(np.array([left, top, left + shape[1], top + shape[0]]) / _COARSE)]
        visible = max(min(left + shape[1], self.width) - max(left, 0), 0) / shape[1]
        visible *= max(min(top + shape[0], self.height) - max(top, 0), 0) / shape[0]
        return float(part.mean()) if part.size and visible >= 0.75 else np.inf

    def paste(self, ink: Pixels, left: int, top: int, tint: Tint) -> None:
        rows, columns = _window(np.array([left, top, left + ink.shape[1], top + len(ink)]))
        target = self.pixels[rows, columns]
        if target.size:
            visible = ink[rows.start - top :, columns.start - left :][: target.shape[0], : target.shape[1]]
            kept = (255 - np.arange(256)[:, None, None] * np.broadcast_to(tint, 3).clip(0, 1)).round().astype(np.uint8)
            target[:] = cv2.multiply(target, cv2.LUT(cv2.merge([visible] * 3), kept), scale=1 / 255)

    def place(self, ink: Pixels, kind: Kind, left: float, top: float, tint: Tint, tolerance: float = np.inf) -> bool:
        """Paste `ink` and label it, unless more than `tolerance` of its box is taken."""
        if min(ink.shape) < 3 or self.crowding(left, top, ink.shape) > tolerance:
            return False
        corner = np.array([left, top]).astype(int)
        if (points := cv2.findNonZero((ink > _INK).astype(np.uint8))) is None:
            return False
        hull = np.clip(cv2.convexHull(points).reshape(-1, 2) + corner, 0, (self.width, self.height)).astype(float)
        if np.ptp(hull, axis=0).min() < 1:
            return False
        self.paste(ink, corner[0], corner[1], tint)
        self.objects.append(Detection(kind, bounds(hull), outline=hull))
        self._reserve(self.objects[-1])
        return True

    def make_room(self, box: Points) -> bool:
        """Erase the running text in a box, unless something else is there."""
        if any(found.kind != Kind.TEXT and gaps(found.box, box).max() < 8 for found in self.objects):
            return False
        self.erase(box)
        self._taken[_window(box / _COARSE)] = ~self._paper[_window(box / _COARSE)]
        return True

    def erase(self, box: Points) -> None:
        """Leave the paper where there was ink."""
        self.baselines = [line for line in self.baselines if gaps(bounds(line), box).max() > 0]
        if (part := self.pixels[_window(box)]).size:
            small = np.ascontiguousarray(part[::4, ::4])
            paper = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8)), (5, 5))
            excess = paper[..., 1].astype(int) - small[..., 1]  # closing also takes the grain, and so lightens
            paper = cv2.subtract(paper, np.full_like(paper, np.percentile(excess, 40).clip(0, 20)))
            part[:] = cv2.resize(paper, part.shape[1::-1])

    def frame(self, pixels: Pixels, left: int, top: int) -> None:
        """Become the larger picture `pixels`, in which the page starts at (`left`, `top`)."""
        self.pixels, (self.height, self.width) = pixels, pixels.shape[:2]
        self.objects = [found.moved(1, (left, top)) for found in self.objects]
        self.baselines, self.ghosts = ([line + (left, top) for line in own] for own in (self.baselines, self.ghosts))


def _window(box: Points) -> tuple[slice, slice]:
    left, top, right, bottom = np.maximum(box, 0).astype(int).tolist()
    return slice(top, bottom), slice(left, right)
