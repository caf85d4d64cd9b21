"""Sets a large initial before its line as a capital of the usual size, so that it is read with its word."""

import cv2
import numpy as np

from ..arrays import Pixels, Points
from .lineimage import FAINTEST_INK, LineImage

_TOP, _FOOT = 0.02, 0.85  # of a capital, in heights of the line image
_WIDTHS = 0.3, 0.9  # the least and the greatest, likewise
_GAP = 0.02  # to the next letter
_LEVELS = 15, 55, 95  # percentiles of its grey levels: its ink, what is pale enough to be a flourish, and the paper


def with_initial(line: LineImage, page: Pixels, corners: Points) -> LineImage:
    """`corners` are those of the initial's box on the page, clockwise from the top left as it is read."""
    rows = len(line.ink)
    across, down = corners[1] - corners[0], corners[3] - corners[0]
    size = np.maximum(np.linalg.norm([across, down], axis=1).round().astype(int), 1)
    matrix = np.column_stack([across / size[0], down / size[1], corners[0]])
    grey = cv2.warpAffine(
        page, matrix, size.tolist(), flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    top, foot = round(_TOP * rows), round(_FOOT * rows)
    width = round(np.clip((foot - top) * size[0] / size[1], *np.multiply(_WIDTHS, rows)))
    black, usual, white = np.percentile(grey, _LEVELS)
    paper = max(usual, (black + white) / 2)  # a bold letter fills most of its box
    letter = (paper - cv2.resize(grey, (width, foot - top), interpolation=cv2.INTER_AREA)) / max(
        paper - black, FAINTEST_INK
    )
    ink = np.zeros((rows, width + round(_GAP * rows)), np.uint8)
    ink[top:foot, :width] = 255 * np.clip(letter, 0, 1)
    # The blank columns before the first letter would be read as a space.
    first = int((line.ink[top:foot].max(0) > 127).argmax())
    along = across / max(float(np.linalg.norm(across)), 1)
    start = line.centre[first] + along * min((corners[0] - line.centre[first]) @ along, -1)
    centre = np.linspace(start, line.centre[first], ink.shape[1], endpoint=False)
    return LineImage(np.hstack([ink, line.ink[:, first:]]), np.vstack([centre, line.centre[first:]]), line.down)
