"""Finds the sheet in a photo or scan that shows much of the desk around it."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.imaging.pixels import as_grey, darkness

from .glance import Glance


@dataclass(frozen=True)
class SheetSettings:
    """The desk is what looks like the rim of the image. Lengths are px of a thumbnail."""

    thumbnail_side: int = 300  # the image is subsampled to about the area of a square with this side
    rim_share: float = 0.75  # of the rim must be desk
    tolerance: tuple[float, float] = (10, 45)  # levels by which the desk may differ from its colour, at least and most
    spreads: float = 2.5  # within those, so many times the distance that `rim_share` of the rim keeps
    grain: int = 5  # what is thinner is the desk's grain
    min_part: float = 0.01  # share of the image; smaller things on the desk are not part of the sheet
    edge_tolerance: float = 2.5  # by which an edge may be bent
    min_fill: float = 0.94  # share of the quadrangle that the convex hull of the sheet must fill
    max_slant: float = 20  # degrees by which a corner may differ from a right angle
    share: tuple[float, float] = (0.1, 0.85)  # of the image; a larger sheet needs no cropping
    min_paper_contrast: int = (
        25  # levels between the desk and the paper; with less it may be the margin, and must be clean
    )
    max_dark_desk: int = 100  # grey level; a lighter desk may be paper with a faint note, and must be clean too
    ink: tuple[int, int] = (7, 40)  # the window and the darkness of what counts as ink on it
    max_specks: int = 10  # px of such ink


SHEET = SheetSettings()


def find_sheet(pixels: Pixels, glance: Glance) -> Points | None:
    """Its corners, clockwise from the top left. None unless it is clear, and holds all that may be writing."""
    step = max(1, round(np.sqrt(pixels.shape[0] * pixels.shape[1]) / SHEET.thumbnail_side))
    small = np.ascontiguousarray(pixels[step // 2 :: step, step // 2 :: step])
    if not glance.lines or min(small.shape[:2]) < 4 * SHEET.grain:
        return None
    small = small.reshape(*small.shape[:2], -1)
    rim = np.concatenate([small[0], small[-1], small[:, 0], small[:, -1]])
    desk = np.median(rim, 0)
    spread = np.quantile(np.abs(rim - desk).max(1), SHEET.rim_share)
    if spread > SHEET.tolerance[1]:
        return None
    tolerance = np.clip(SHEET.spreads * spread, *SHEET.tolerance)
    is_desk = cv2.inRange(small, desk - tolerance, desk + tolerance)
    corners = _quadrangle(cv2.morphologyEx(~is_desk, cv2.MORPH_OPEN, np.ones((SHEET.grain,) * 2, np.uint8)))
    if corners is None or not SHEET.share[0] < cv2.contourArea(corners) / is_desk.size < SHEET.share[1]:
        return None
    middles = np.array([(box[:2] + box[2:]) / 2 / step for box in glance.lines + glance.scraps])
    # The edge of the sheet itself can look like a scrap of writing.
    holds_writing = shapely.contains_xy(shapely.Polygon(corners).buffer(glance.size / step), *middles.T).all()
    is_plainly_desk = (
        desk.mean() <= SHEET.max_dark_desk
        and np.abs(_paper(small, glance, step) - desk).max() >= SHEET.min_paper_contrast
    )
    is_clean = is_plainly_desk or not _has_ink_outside(
        small, corners, 255 * SHEET.spreads * spread / max(desk.max(), 1)
    )
    return corners.astype(float) * step if holds_writing and is_clean else None


def _paper(small: Pixels, glance: Glance, step: int) -> Points:
    """The colour of the lighter half of the longest line."""
    left, top, right, bottom = np.maximum(max(glance.lines, key=lambda box: box[2] - box[0]) / step, 0).astype(int)
    colours = small[min(top, len(small) - 1) : bottom + 1, min(left, small.shape[1] - 1) : right + 1]
    return np.quantile(colours.reshape(-1, small.shape[2]), 0.75, 0)


def _quadrangle(mask: Pixels) -> Points | None:
    """Where the four longest edges of the mask's hull meet, so that worn corners and those cut off do not matter."""
    rings = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if not (parts := [ring for ring in rings if cv2.contourArea(ring) > SHEET.min_part * mask.size]):
        return None
    hull = cv2.convexHull(np.concatenate(parts))
    starts = cv2.approxPolyDP(hull, SHEET.edge_tolerance, True)[:, 0] + 0.5
    steps = np.roll(starts, -1, 0) - starts
    if len(steps) < 4:
        return None
    steps = steps[np.sort(np.argsort(np.linalg.norm(steps, axis=1))[-4:])]
    along = steps / np.linalg.norm(steps, axis=1, keepdims=True)
    along = np.roll(along, -along[:, 0].argmax(), 0)  # the top edge first
    if np.abs((along * np.roll(along, 1, 0)).sum(1)).max() > np.sin(np.radians(SHEET.max_slant)):
        return None
    outward = along[:, ::-1] * (1, -1)
    reach = ((hull[:, 0] + 0.5) @ outward.T).max(0)
    corners = np.array([np.linalg.solve(outward[[k - 1, k]], reach[[k - 1, k]]) for k in range(4)], np.float32)
    return corners if cv2.contourArea(hull) > SHEET.min_fill * cv2.contourArea(corners) > 0 else None


def _has_ink_outside(small: Pixels, corners: Points, grain: float) -> bool:
    """`grain` is the darkness that the desk has by itself."""
    window, least = SHEET.ink
    ink = darkness(as_grey(small.squeeze()), window)
    ring = [corners.round().astype(np.int32)]
    cv2.polylines(cv2.fillPoly(ink, ring, (0,)), ring, True, (0,), 2 * window)
    return bool(np.count_nonzero(ink > least + grain) > SHEET.max_specks)
