"""Fits the detector's boxes to the ink: letters that a box cuts come in whole, and the neighbour's stay out."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.geometry.outlines import as_area
from ocrd_htrcore.imaging.pixels import darkness, rescale

from .classes import Detection, Kind


@dataclass(frozen=True)
class StrokeSettings:
    """How ink is binarised and its connected components are given to a detection. Lengths are px of the scaled page."""

    page_side: int = 1100  # the page is scaled to the area of a square with this side
    background_window: int = 15  # darkness is measured against the paper in a window of this size
    reach: int = 40  # around a box, within which ink is looked at
    min_darkness: int = 15  # grey levels; a floor for Otsu's threshold, which would else split blank paper
    min_rule_height: int = 60  # a straight run this tall is a page edge or a ruling
    min_rule_width: int = 120  # and so is one this wide
    letter_gap: int = 6  # narrower horizontal gaps are closed, so that a word is one component
    own_share: float = 0.5  # of a component; with more inside a detection, it belongs to it
    block_own_share: float = 0.05  # the same for a text block, which takes every word that it cuts
    shared_tolerance: float = 0.3  # unless the share inside other detections is larger by more than this
    speck_area: int = 3  # a detection's own components must be larger
    foreign_share: float = 0.5  # of a component; with more inside other detections, it is cut out of the outline
    foreign_speck_area: int = 10  # components must be larger to be cut out


@dataclass(frozen=True)
class OutlineSettings:
    """The margins of outlines around ink, in px of the scaled page."""

    min_margin: int = 3  # a note's outline grows to keep this distance from its ink
    max_margin: int = 18  # and shrinks to this distance
    block_box_margin: int = 4  # around the box of a text block
    block_ink_margin: int = 6  # around its ink
    patch_margin: int = 5  # around a note's outline from the pen map, which runs along the ink
    mark_margin: int = 2  # around a mark's
    tolerance: float = 0.7  # of the Douglas-Peucker simplification
    rough_tolerance: float = 1  # the same for marks and for the ink that is cut out
    foreign_line_gap: int = 15  # narrower vertical gaps in a neighbour's ink are cut out with it
    min_rest: float = 0.5  # share of an outline that must remain, or nothing is cut out


STROKES, OUTLINES = StrokeSettings(), OutlineSettings()


class InkFitter:
    """Turns the detections on one grey scan into outlines that follow their ink."""

    def __init__(self, scan: Pixels) -> None:
        small = rescale(scan, STROKES.page_side / np.sqrt(scan.size))
        self._zoom = np.divide(small.shape[::-1], scan.shape[::-1])
        self._ink = darkness(small, STROKES.background_window)

    def strokes(self) -> tuple[Pixels, float]:
        """A mask of all ink, and its scale."""
        otsu = cv2.threshold(self._ink[::3, ::3], 0, 1, cv2.THRESH_OTSU)[0]
        return cv2.threshold(self._ink, max(otsu, STROKES.min_darkness), 1, cv2.THRESH_BINARY)[1], float(self._zoom[0])

    def outline(self, found: Detection, others: list[Detection]) -> Points:
        """In the pixels of the scan. `others` are the neighbours, whose ink is to stay outside."""
        if found.kind == Kind.MARK and found.outline is not None:  # underlining touches the print: its ink is no guide
            rim = as_area(found.outline * self._zoom).buffer(OUTLINES.mark_margin, join_style="bevel")
            parts = shapely.get_parts(rim.simplify(OUTLINES.rough_tolerance))
            return shapely.get_coordinates(max(parts, key=shapely.area).exterior) / self._zoom
        box = found.box * np.tile(self._zoom, 2)
        origin = np.maximum(box[:2] - STROKES.reach, 0).astype(int)
        ink = self._ink[origin[1] : int(box[3]) + STROKES.reach, origin[0] : int(box[2]) + STROKES.reach]
        is_block = found.kind == Kind.TEXT
        own, foreign = _sort_ink(ink, self._mask(ink, [found], origin), self._mask(ink, others, origin), is_block)
        area = shapely.box(*(box - np.tile(origin, 2)))
        if found.outline is not None:
            area = as_area(found.outline * self._zoom - origin).convex_hull.buffer(OUTLINES.patch_margin, quad_segs=1)
        if own.any():
            rims = cv2.findContours(own, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
            hull = shapely.MultiPoint(cv2.convexHull(np.concatenate(rims))[:, 0]).convex_hull
            if is_block:  # a block never shrinks: pale lines at its edge would be lost
                padded = area.buffer(OUTLINES.block_box_margin, join_style="mitre")
                area = shapely.union(padded, hull.buffer(OUTLINES.block_ink_margin, quad_segs=1)).convex_hull
            else:
                shrunk = area.intersection(hull.buffer(OUTLINES.max_margin, quad_segs=1))
                area = shapely.union(shrunk, hull.buffer(OUTLINES.min_margin, quad_segs=1)).convex_hull
                area = _without(area, foreign)
        return (shapely.get_coordinates(area.simplify(OUTLINES.tolerance).exterior) + origin) / self._zoom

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


def _sort_ink(ink: Pixels, inside: Pixels, inside_others: Pixels, is_block: bool) -> tuple[Pixels, Pixels]:
    """Masks of the connected components that belong to a detection, and of those that belong to its neighbours."""
    count, labels = cv2.connectedComponents(_strokes(ink, inside))
    places = np.flatnonzero(labels > 0)
    components = labels.take(places)
    size = np.bincount(components, minlength=count)
    share, others_share = (
        np.bincount(components, mask.take(places), count) / np.maximum(size, 1) for mask in (inside, inside_others)
    )
    own = share > (STROKES.block_own_share if is_block else STROKES.own_share)
    own &= (share >= others_share - STROKES.shared_tolerance) & (size > STROKES.speck_area)
    foreign = ~own & (others_share > STROKES.foreign_share) & (size > STROKES.foreign_speck_area)
    own[0] = foreign[0] = False  # the paper
    return own.astype(np.uint8).take(labels), foreign.astype(np.uint8).take(labels)


def _strokes(ink: Pixels, inside: Pixels) -> Pixels:
    """Binarised at Otsu's threshold for the ink `inside`, with the letters of a word joined."""
    otsu = cv2.threshold(ink[inside > 0][None], 0, 1, cv2.THRESH_OTSU)[0] if inside.any() else 255
    strokes = (ink > max(otsu, STROKES.min_darkness)).astype(np.uint8)
    for rule in (STROKES.min_rule_height, 1), (1, STROKES.min_rule_width):  # these would tie everything together
        strokes &= 1 - cv2.morphologyEx(strokes, cv2.MORPH_OPEN, np.ones(rule, np.uint8))
    return cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, np.ones((1, STROKES.letter_gap), np.uint8))


def _without(area: shapely.Geometry, foreign: Pixels) -> shapely.Geometry:
    closed = cv2.morphologyEx(foreign, cv2.MORPH_CLOSE, np.ones((OUTLINES.foreign_line_gap, 1), np.uint8))
    rings = cv2.findContours(cv2.dilate(closed, np.ones((3, 3), np.uint8)), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[
        0
    ]
    cuts = [as_area(cv2.approxPolyDP(ring, OUTLINES.rough_tolerance, True)[:, 0].astype(float)) for ring in rings]
    rest = area.difference(shapely.union_all(cuts))
    largest = max(shapely.get_parts(rest), key=shapely.area, default=rest)
    return largest if largest.area > OUTLINES.min_rest * area.area else area
