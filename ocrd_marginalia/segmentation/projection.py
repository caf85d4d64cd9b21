"""Lines and words by projection, as in Cheng et al. 2024."""

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels
from ocrd_htrcore.geometry.boxes import box_outline

from .view import Block, FoundLine, View


def runs(flags: Floats) -> Floats:
    """Start and end (exclusive) of each run of true values."""
    return np.flatnonzero(np.diff(flags.astype(np.int8), prepend=0, append=0)).reshape(-1, 2)


def project_lines(scan: Pixels, block: Block) -> tuple[list[FoundLine], float]:
    """Rows whose Sobel magnitude lies above the middle of its range are text; lines part at the minima between."""
    view = View.of(scan, block.area, block.angle, 1, 0)
    mask = cv2.erode(view.mask(block.area), np.ones((3, 3), np.uint8))
    edges = cv2.magnitude(cv2.Sobel(view.grey, cv2.CV_32F, 1, 0), cv2.Sobel(view.grey, cv2.CV_32F, 0, 1)) * mask
    if edges.max() < 40:
        return [], block.angle
    profile = edges.sum(1)
    rough = runs(profile > (profile.min() + profile.max()) / 2)
    heights = rough[:, 1] - rough[:, 0]
    # Smoothing keeps the tops and feet of one row of letters from counting as two rows.
    profile = cv2.GaussianBlur(
        profile[None], (0, 0), max(1, float(np.percentile(heights, 75)) / 3) if len(rough) else 1
    )[0]
    bands = runs(profile > (profile.min() + profile.max()) / 2).tolist()
    cuts = [end + int(profile[end:start].argmin()) for (_, end), (start, _) in zip(bands, bands[1:], strict=False)]
    lines = []
    for (start, end), top, bottom in zip(bands, [0, *cuts], [*cuts, len(profile)], strict=False):
        strongest = edges[start:end].max(0)
        left, right = np.flatnonzero(strongest >= strongest.max() / 3)[[0, -1]] + (-2, 2)
        reach = 2 * (end - start)
        outline = box_outline(left, max(top, start - reach), right, min(bottom, end + reach))
        foot = min(end, bottom - 2)
        lines.append(FoundLine(view.to_page(outline), view.to_page(np.array([(left, foot), (right, foot)]))))
    return lines, block.angle


def project_words(ink: Pixels) -> list[tuple[int, int]]:
    """Column spans of the binarised line, split at the gaps that are wider than the mean gap."""
    pieces = runs(cv2.threshold(ink, 0, 1, cv2.THRESH_OTSU)[1].any(0))
    gaps = pieces[1:, 0] - pieces[:-1, 1]
    words = np.split(pieces, np.flatnonzero(gaps * len(gaps) > gaps.sum()) + 1)
    return [(int(word[0, 0]) - 1, int(word[-1, 1]) + 1) for word in words if len(word)]
