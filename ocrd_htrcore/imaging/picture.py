"""A page's pixels, turned, straightened or cut out of the scan, and the way back."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from ..arrays import Pixels, Points
from ..geometry.boxes import box_outline
from ..geometry.outlines import project
from .pixels import as_grey
from .scan import Scan


@dataclass(frozen=True)
class Picture:
    """Points lie between the pixels, so the corners of a picture are (0, 0) and its size."""

    pixels: Pixels  # RGB or grey
    homography: Points = field(default_factory=lambda: np.eye(3))  # from the picture to the scan
    known_grey: Pixels | None = None

    @classmethod
    def of(cls, scan: Scan) -> "Picture":
        zoom = np.diag([*np.divide(scan.size, scan.colour.shape[1::-1]), 1])
        return cls(scan.colour, zoom, scan.grey if scan.colour_scale == 1 else None)

    @cached_property
    def grey(self) -> Pixels:
        return as_grey(self.pixels) if self.known_grey is None else self.known_grey

    @property
    def size(self) -> Points:
        """Width and height."""
        return np.array(self.pixels.shape[1::-1])

    @property
    def outline(self) -> Points:
        """On the scan."""
        return self.on_scan(box_outline(0, 0, *self.size))

    @property
    def angle(self) -> float:
        """The clockwise turn from the scan to the picture, at its middle."""
        start, end = self.on_scan(self.size / 2 + np.array([(0, 0), (1, 0)]))
        return -float(np.degrees(np.arctan2(*(end - start)[::-1])))

    def on_scan(self, points: Points) -> Points:
        return project(points, self.homography)

    def from_scan(self, points: Points) -> Points:
        return project(points, np.linalg.inv(self.homography))

    def turned(self, quarters: int) -> "Picture":
        """Clockwise, and without loss."""
        if not quarters % 4:
            return self
        homography, size = self.homography, self.size
        for _ in range(quarters % 4):
            homography, size = homography @ np.array([(0, 1, 0), (-1, 0, size[1]), (0, 0, 1)]), size[::-1]
        code = cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_COUNTERCLOCKWISE
        return Picture(cv2.rotate(self.pixels, code[quarters % 4 - 1]), homography)

    def cropped(self, box: Points) -> "Picture":
        left, top, right, bottom = np.clip(box, 0, np.tile(self.size, 2)).round().astype(int)
        shift = np.array([(1, 0, left), (0, 1, top), (0, 0, 1)])
        return Picture(np.ascontiguousarray(self.pixels[top:bottom, left:right]), self.homography @ shift)

    def rectified(self, corners: Points) -> "Picture":
        """The quadrangle with these corners, clockwise from the top left, as a rectangle."""
        top, right, bottom, left = np.linalg.norm(np.roll(corners, -1, 0) - corners, axis=1)
        size = max(1, round((top + bottom) / 2)), max(1, round((left + right) / 2))
        frame, corners = box_outline(0, 0, *size).astype(np.float32), corners.astype(np.float32)
        between_centres = cv2.getPerspectiveTransform(corners - 0.5, frame - 0.5)
        # The colour of the rim goes on beyond it, so that no new edge appears.
        rim = np.concatenate([self.pixels[0], self.pixels[-1], self.pixels[:, 0], self.pixels[:, -1]])
        fill = np.atleast_1d(np.median(rim, 0)).tolist()
        pixels = cv2.warpPerspective(self.pixels, between_centres, size, flags=cv2.INTER_CUBIC, borderValue=fill)
        return Picture(pixels, self.homography @ cv2.getPerspectiveTransform(frame, corners))
