"""Which words and lines a pen mark points at."""

import cv2
import numpy as np
import shapely

from ocrd_htrcore.arrays import Points
from ocrd_htrcore.geometry.boxes import bounds
from ocrd_htrcore.geometry.outlines import transform

# Underlining or a stroke through a word lies so far above or below its baseline, in heights of the word's outline.
_ABOVE, _BELOW = 0.25, 0.45
_DESCENT = 0.25  # of that height, for a word without a baseline
_LEAST_SHARE = 0.5  # of a word's width


def is_underlined(word: Points, baseline: Points | None, mark: Points, angle: float) -> bool:
    """Whether `mark` runs along the foot of `word`, on a page that a clockwise turn by `angle` sets upright."""
    if not len(word):
        return False
    (left, top, right, bottom), mark = bounds(_upright(word, angle)), _upright(mark, angle)
    height, middle = bottom - top, (left + right) / 2
    if min(right, mark[:, 0].max()) - max(left, mark[:, 0].min()) < _LEAST_SHARE * (right - left):
        return False
    foot = bottom - _DESCENT * height
    if baseline is not None:
        course = _upright(baseline, angle)
        foot = np.interp(middle, *course[np.argsort(course[:, 0])].T)
    strip = shapely.box(left, foot - _ABOVE * height, right, foot + _BELOW * height)
    return bool(strip.intersects(shapely.MultiPoint(mark).convex_hull))


def is_beside(mark: Points, line: Points, angle: float) -> bool:
    """Whether the middle of one lies within the height of the other."""
    (_, top, _, bottom), (_, line_top, _, line_bottom) = (bounds(_upright(own, angle)) for own in (mark, line))
    return bool(top <= (line_top + line_bottom) / 2 <= bottom or line_top <= (top + bottom) / 2 < line_bottom)


def _upright(points: Points, angle: float) -> Points:
    return transform(points, cv2.getRotationMatrix2D((0, 0), -angle, 1))
