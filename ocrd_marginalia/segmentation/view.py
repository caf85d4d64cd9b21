"""A part of the scan, turned upright and scaled, and the way back."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.geometry.boxes import bounds, box_outline
from ocrd_htrcore.geometry.outlines import transform
from ocrd_htrcore.imaging.pixels import rescale


@dataclass(frozen=True)
class BlockSettings:
    """What is assumed of the lines in a block."""

    region_gap: float = 6  # script sizes; the widest gap within a line of a region
    page_gap: float = 0.8  # the same on a whole page, where a wider gap may be a gutter
    descent: float = 0.2  # share of its height below the baseline, for a block that is taken as one line


BLOCKS = BlockSettings()
_ALIASING_SCALE = 0.7  # below this, bilinear warping aliases, so the scan is shrunk first


@dataclass(frozen=True)
class Block:
    """Where a line finder is to look for lines: a region, or a whole page."""

    area: shapely.Geometry
    angle: float = 0  # the clockwise turn in degrees that is known to set it upright
    may_turn: bool = True  # whether further quarter turns may be tried
    taken: shapely.Geometry = shapely.Polygon()  # lines that lie here belong to another region
    is_region: bool = True  # False for a whole page or table, which may hold several columns or no text at all
    page_area: float = 0  # px of its page, which set the first scale; by default those of the scan
    has_initials: bool = False  # whether large initials are to be looked for, and joined to their lines

    @property
    def widest_gap(self) -> float:
        """Within a line, in script sizes."""
        return BLOCKS.region_gap if self.is_region else BLOCKS.page_gap


@dataclass(frozen=True)
class FoundLine:
    """A text line in the pixels of the page."""

    outline: Points
    baseline: Points
    initial: Points | None = None  # the corners of a large first letter, which the outline takes in

    def moved(self, move: Callable[[Points], Points]) -> "FoundLine":
        return FoundLine(move(self.outline), move(self.baseline), None if self.initial is None else move(self.initial))


@dataclass(frozen=True)
class View:
    """A turned and scaled crop of the scan, with the transform that maps results back to the page."""

    grey: Pixels
    matrix: Points  # from the page to the view

    @classmethod
    def of(cls, scan: Pixels, area: shapely.Geometry, angle: float, scale: float, margin: int) -> "View":
        """`area` turned clockwise by `angle`, with `margin` px of the view around it."""
        matrix = cv2.getRotationMatrix2D((0, 0), -angle, scale)
        left, top, right, bottom = bounds(transform(shapely.get_coordinates(area), matrix))
        matrix[:, 2] = margin - left, margin - top
        return cls(warp(scan, matrix, int(right - left) + 2 * margin + 1, int(bottom - top) + 2 * margin + 1), matrix)

    def mask(self, area: shapely.Geometry) -> Pixels:
        mask = np.zeros_like(self.grey)
        for part in filter(shapely.area, shapely.get_parts(area)):
            ring = transform(shapely.get_coordinates(part.exterior), self.matrix)
            cv2.fillPoly(mask, [ring.round().astype(np.int32)], (1,))
        return mask

    def to_page(self, points: Points) -> Points:
        return transform(points, cv2.invertAffineTransform(self.matrix))


def as_one_line(block: Block) -> FoundLine:
    """For an initial, or a sign in which no baseline shows."""
    turn = cv2.getRotationMatrix2D((0, 0), -block.angle, 1)
    left, top, right, bottom = bounds(transform(shapely.get_coordinates(block.area), turn))
    foot = bottom - BLOCKS.descent * (bottom - top)
    shapes = box_outline(left, top, right, bottom), np.array([(left, foot), (right, foot)])
    return FoundLine(*(transform(shape, cv2.invertAffineTransform(turn)) for shape in shapes))


def warp(scan: Pixels, matrix: Points, width: int, height: int) -> Pixels:
    """An affine warp that does not alias, and touches only the part of the scan that it needs."""
    needed = bounds(transform(box_outline(0, 0, width, height), cv2.invertAffineTransform(matrix)))
    limit = np.array(scan.shape[1::-1])
    # A few px more, for the interpolation at the edges.
    start = np.clip(needed[:2].astype(int) - 2, 0, limit - 1)
    end = np.clip(needed[2:].astype(int) + 3, start + 1, limit)
    part = scan[start[1] : end[1], start[0] : end[0]]
    scale = np.sqrt(abs(np.linalg.det(matrix[:, :2])))
    small = rescale(part, scale) if scale < _ALIASING_SCALE else part
    zoom = np.divide(part.shape[1::-1], small.shape[1::-1])
    local = np.column_stack([matrix[:, :2] * zoom, transform(start + (zoom - 1) / 2, matrix)])
    return cv2.warpAffine(small, local, (width, height), borderValue=(float(np.median(small[::4, ::4])),) * 3)
