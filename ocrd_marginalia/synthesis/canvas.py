"""A real page that takes more ink, and knows where there is room for it."""

import cv2
import numpy as np

from ocrd_htrmix.arrays import Pixels, Points
from ocrd_htrmix.images import darkness

from ..detection.boxes import gaps
from ..detection.classes import Detection, Kind


class Canvas:
    def __init__(self, grey: Pixels, objects: list[Detection]) -> None:
        self.grey, self.objects = grey.copy(), list(objects)
        self.height, self.width = grey.shape
        self.side = float(np.sqrt(grey.size * 1.4))  # the height of a usual page of this area

    def text_boxes(self) -> list[Points]:
        return [found.box for found in self.objects if found.kind == Kind.TEXT]

    def survey(self) -> None:
        """Find the bare paper. Call it after the page's own layout is final."""
        blocks = [
            self.grey[int(max(top, 0)) : int(bottom) + 1, int(max(left, 0)) : int(right) + 1]
            for left, top, right, bottom in self.text_boxes()
        ]
        paper = np.percentile(
            max((block for block in blocks if block.size), key=np.size, default=self.grey)[::4, ::4], 80
        )
        level = cv2.blur(cv2.dilate(self.grey, np.ones((5, 5), np.uint8)), (5, 5))
        busy = cv2.dilate((darkness(self.grey, 15) > 70).astype(np.uint8), np.ones((3, 3), np.uint8))
        self._paper = (level >= 0.72 * paper) & (level <= paper + 40)
        self._taken = (busy | ~self._paper).astype(np.float32)
        for found in self.objects:
            self._reserve(found)

    def _reserve(self, found: Detection) -> None:
        is_text = found.kind in (Kind.TEXT, Kind.BACKGROUND)
        margin = 0 if is_text else 0.012 * self.side  # else two notes would read as one
        left, top, right, bottom = np.maximum(found.box + np.array([-1, -1, 1, 1]) * margin, 0).astype(int)
        part = self._taken[top:bottom, left:right]
        if part.size:  # readers also write in the gaps of a block: after a short line, beside a picture
            part[:] = cv2.dilate(part, np.ones((7, 5), np.uint8)) if is_text else 20

    def crowding(self, left: int, top: int, shape: tuple[int, ...]) -> float:
        """How much of a box is not bare paper. A box may hang over the edge by a quarter."""
        part = self._taken[max(top, 0) : max(top + shape[0], 0), max(left, 0) : max(left + shape[1], 0)]
        return float(part.mean()) if part.size >= 0.75 * shape[0] * shape[1] else np.inf

    def paste(self, ink: Pixels, left: int, top: int, strength: float) -> None:
        rows = slice(max(top, 0), max(0, min(top + ink.shape[0], self.height)))
        columns = slice(max(left, 0), max(0, min(left + ink.shape[1], self.width)))
        target = self.grey[rows, columns]
        visible = ink[rows.start - top :, columns.start - left :][: target.shape[0], : target.shape[1]]
        target[:] = target * (1 - visible * np.float32(strength / 255))

    def add(self, kind: Kind, box: Points) -> None:
        self.objects.append(Detection(kind, np.clip(box, 0, (self.width, self.height) * 2)))
        self._reserve(self.objects[-1])

    def make_room(self, box: Points) -> bool:
        """Erase the running text in a box, unless something else is there."""
        if any(found.kind != Kind.TEXT and gaps(found.box, box).max() < 8 for found in self.objects):
            return False
        self.erase(box)
        left, top, right, bottom = np.maximum(box, 0).astype(int)
        self._taken[top:bottom, left:right] = ~self._paper[top:bottom, left:right]
        return True

    def erase(self, box: Points) -> None:
        """Leave the paper where there was ink."""
        left, top, right, bottom = np.maximum(box, 0).astype(int)
        if (part := self.grey[top:bottom, left:right]).size:
            paper = cv2.blur(cv2.morphologyEx(part, cv2.MORPH_CLOSE, np.ones((17, 17), np.uint8)), (15, 15))
            bare = darkness(part, 17) < 20
            part[:] = cv2.subtract(
                paper, np.full_like(paper, np.median((paper.astype(int) - part)[bare]).clip(0) if bare.any() else 0)
            )
