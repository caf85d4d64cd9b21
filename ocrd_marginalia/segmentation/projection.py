"""Lines and words by projection, as in Cheng et al. 2024."""

from dataclasses import dataclass

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels
from ocrd_htrcore.geometry.boxes import box_outline

from .view import Block, FoundLine, View


@dataclass(frozen=True)
class ProjectionSettings:
    """How lines are cut from the horizontal projection profile of a region's edges."""

    min_edge: float = 40  # Sobel magnitude; a region without an edge this strong is blank
    height_percentile: int = 75  # of the heights of the unsmoothed text bands, taken as the height of a row
    blurs_per_height: float = 3  # that height over the sigma with which the profile is smoothed
    end_edge_ratio: float = 3  # a line spans the columns whose edges are at most this many times below its strongest
    margin: int = 2  # px at the ends of a line, and at least below its baseline
    reach: int = 2  # heights of its text band by which a line extends up and down, at most


PROJECTION = ProjectionSettings()


def runs(flags: Floats) -> Floats:
    """Start and end (exclusive) of each run of true values."""
    return np.flatnonzero(np.diff(flags.astype(np.int8), prepend=0, append=0)).reshape(-1, 2)


def project_lines(scan: Pixels, block: Block) -> tuple[list[FoundLine], float]:
    """Rows whose Sobel magnitude lies above the middle of its range are text; lines part at the minima between."""
    view = View.of(scan, block.area, block.angle, 1, 0)
    mask = cv2.erode(view.mask(block.area), np.ones((3, 3), np.uint8))
    edges = cv2.magnitude(cv2.Sobel(view.grey, cv2.CV_32F, 1, 0), cv2.Sobel(view.grey, cv2.CV_32F, 0, 1)) * mask
    if edges.max() < PROJECTION.min_edge:
        return [], block.angle
    profile = edges.sum(1)
    rough = runs(profile > (profile.min() + profile.max()) / 2)
    heights = rough[:, 1] - rough[:, 0]
    # Smoothing keeps the tops and feet of one row of letters from counting as two rows.
    row_height = float(np.percentile(heights, PROJECTION.height_percentile)) if len(rough) > 0 else 0
    profile = cv2.GaussianBlur(profile[None], (0, 0), max(1, row_height / PROJECTION.blurs_per_height))[0]
    bands = runs(profile > (profile.min() + profile.max()) / 2).tolist()
    cuts = [end + int(profile[end:start].argmin()) for (_, end), (start, _) in zip(bands, bands[1:], strict=False)]
    lines = []
    for (start, end), top, bottom in zip(bands, [0, *cuts], [*cuts, len(profile)], strict=False):
        strongest = edges[start:end].max(0)
        inked = np.flatnonzero(strongest >= strongest.max() / PROJECTION.end_edge_ratio)
        left, right = int(inked[0]) - PROJECTION.margin, int(inked[-1]) + PROJECTION.margin
        reach = PROJECTION.reach * (end - start)
        outline = box_outline(left, max(top, start - reach), right, min(bottom, end + reach))
        foot = min(end, bottom - PROJECTION.margin)
        lines.append(FoundLine(view.to_page(outline), view.to_page(np.array([(left, foot), (right, foot)]))))
    return lines, block.angle


def project_words(ink: Pixels) -> list[tuple[int, int]]:
    """Column spans of the binarised line, split at the gaps that are wider than the mean gap."""
    pieces = runs(cv2.threshold(ink, 0, 1, cv2.THRESH_OTSU)[1].any(0))
    gaps = pieces[1:, 0] - pieces[:-1, 1]
    words = np.split(pieces, np.flatnonzero(gaps * len(gaps) > gaps.sum()) + 1)
    return [(int(word[0, 0]) - 1, int(word[-1, 1]) + 1) for word in words if len(word)]
