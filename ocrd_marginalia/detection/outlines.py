"""Fits the detector's boxes to the ink: letters that a box cuts come in whole, and the neighbour's stay out."""

import cv2
import numpy as np
import shapely

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.geometry.outlines import as_area
from ocrd_htrcore.imaging.pixels import darkness, rescale

from .classes import Detection, Kind

_SIDE = 1100  # px; the page is scaled to a square of this area
_REACH = 40  # px around a box in which ink is looked at
_MARGIN = 9
_MARK_MARGIN = 2
_PATCH_MARGIN = 5  # around an outline from the pen map, which runs along the ink


class InkFitter:
    def __init__(self, scan: Pixels) -> None:
        small = rescale(scan, _SIDE / np.sqrt(scan.size))
        self._zoom = np.divide(small.shape[::-1], scan.shape[::-1])
        self._ink = darkness(small, 15)

    def outline(self, found: Detection, others: list[Detection]) -> Points:
        if found.kind == Kind.MARK and found.outline is not None:  # underlining touches the print: its ink is no guide
            rim = as_area(found.outline * self._zoom).buffer(_MARK_MARGIN, join_style="bevel").simplify(1)
            return shapely.get_coordinates(max(shapely.get_parts(rim), key=shapely.area).exterior) / self._zoom
        box = found.box * np.tile(self._zoom, 2)
        origin = np.maximum(box[:2] - _REACH, 0).astype(int)
        ink = self._ink[origin[1] : int(box[3]) + _REACH, origin[0] : int(box[2]) + _REACH]
        inside = self._mask(ink, [found], origin)
        limit = max(cv2.threshold(ink[inside > 0][None], 0, 1, cv2.THRESH_OTSU)[0], 15) if inside.any() else 255
        strokes = (ink > limit).astype(np.uint8)
        for rule in (60, 1), (1, 120):  # page edges and rulings would tie everything together
            strokes &= 1 - cv2.morphologyEx(strokes, cv2.MORPH_OPEN, np.ones(rule, np.uint8))
        count, labels = cv2.connectedComponents(cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, np.ones((1, 6), np.uint8)))
        places = np.flatnonzero(labels > 0)
        size = np.bincount(owners := labels.take(places), minlength=count)
        share, claimed = (
            np.bincount(owners, mask.take(places), count) / np.maximum(size, 1)
            for mask in (inside, self._mask(ink, others, origin))
        )
        is_block = found.kind == Kind.TEXT
        own = (share > (0.05 if is_block else 0.5)) & (share >= claimed - 0.3) & (size > 3)
        foreign = ~own & (claimed > 0.5) & (size > 10)
        own[0] = foreign[0] = False
        frame = shapely.box(*(box - np.tile(origin, 2)))
        if found.outline is not None:
            frame = as_area(found.outline * self._zoom - origin).convex_hull.buffer(_PATCH_MARGIN, quad_segs=1)
        area = frame
        if own.any():
            rims = cv2.findContours(own.astype(np.uint8).take(labels), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
            hull = shapely.MultiPoint(cv2.convexHull(np.concatenate(rims))[:, 0]).convex_hull
            if is_block:  # a block never shrinks: pale lines at its edge would be lost
                area = shapely.union(frame.buffer(4, join_style="mitre"), hull.buffer(6, quad_segs=1)).convex_hull
            else:
                loose = frame.intersection(hull.buffer(2 * _MARGIN, quad_segs=1))
                area = shapely.union(loose, hull.buffer(3, quad_segs=1)).convex_hull
                area = _without(area, foreign[labels].astype(np.uint8))
        return (shapely.get_coordinates(area.simplify(0.7).exterior) + origin) / self._zoom

    def _mask(self, like: Pixels, boxes: list[Detection], origin: Points) -> Pixels:
        mask = np.zeros_like(like)
        for found in boxes:
            if found.outline is not None:
                cv2.fillPoly(mask, [(found.outline * self._zoom - origin).round().astype(np.int32)], (1,))
                continue
            left, top, right, bottom = (
                np.maximum(found.box * np.tile(self._zoom, 2) - np.tile(origin, 2), 0).round().astype(int)
            )
            mask[top:bottom, left:right] = 1
        return mask


def _without(area: shapely.Geometry, foreign: Pixels) -> shapely.Geometry:
    grown = cv2.dilate(
        cv2.morphologyEx(foreign, cv2.MORPH_CLOSE, np.ones((15, 1), np.uint8)), np.ones((3, 3), np.uint8)
    )
    rings = cv2.findContours(grown, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    rest = area.difference(
        shapely.union_all([as_area(cv2.approxPolyDP(ring, 1, True)[:, 0].astype(float)) for ring in rings])
    )
    largest = max(shapely.get_parts(rest), key=shapely.area, default=rest)
    return largest if largest.area > 0.5 * area.area else area
