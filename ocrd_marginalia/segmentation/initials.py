"""Finds the large initials at the starts of lines, which have no baseline of their own."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.geometry.outlines import as_area


@dataclass(frozen=True)
class InitialSettings:
    """An initial is a tall, bold component of ink just before a line. Lengths are in script sizes."""

    min_lines: int = 3  # of a region
    height: tuple[float, float] = (1.3, 6)
    aspect: tuple[float, float] = (0.4, 1.9)  # width over height
    max_rise: float = 2.6  # of its top above the baseline of its line
    max_gap: float = 1.1  # to the start of that line
    core: float = 0.5  # the height of the small letters, at which it must stand beside the line
    min_core_width: float = 0.3  # of its ink at that height
    max_overhang: float = 0.25  # of the line's baseline into it
    fill: tuple[float, float] = (0.16, 0.7)  # share of its box that is ink; less is a flourish, more a blot
    min_inside: float = 0.3  # share of its box that must lie in the region
    max_on_lines: float = 0.62  # share of its height that other lines may run through; more is letters that touch
    min_contrast: float = 0.22  # share of the paper's light that its ink takes; red is pale in grey


INITIALS = InitialSettings()


def find_initials(grey: Pixels, baselines: Sequence[Points], sizes: Sequence[float], free: Pixels) -> dict[int, Points]:
    """Their boxes, by the number of the first line beside each. `free` is the mask of the region."""
    found: dict[int, Points] = {}
    sample = grey[::4, ::4][free[::4, ::4] > 0]
    if len(baselines) < INITIALS.min_lines or not sample.size:
        return found
    size, starts = float(np.median(sizes)), np.array([line[0] for line in baselines])
    otsu, paper = cv2.threshold(sample[None], 0, 1, cv2.THRESH_OTSU)[0], float(np.percentile(sample, 70))
    threshold = min((otsu + paper) / 2, paper * (1 - INITIALS.min_contrast))
    is_open = np.ones(len(starts), bool)
    for k, (x, y) in enumerate(starts):
        if not is_open[k] or (box := _component_before(grey, threshold, x, y, size)) is None:
            continue
        left, top, right, bottom = box.astype(int)
        level = starts[:, 1] - INITIALS.core * size / 2
        is_beside = (
            (level > top + INITIALS.core * size / 2)
            & (level < bottom)
            & (starts[:, 0] < right + 2 * INITIALS.max_gap * size)
        )
        is_beside &= np.array([line[-1, 0] > right for line in baselines])
        runs_through = is_beside & (starts[:, 0] < (left + right) / 2)
        is_apart = runs_through.sum() * size <= INITIALS.max_on_lines * (bottom - top)
        if is_apart and (is_beside & is_open).any() and free[top:bottom, left:right].mean() >= INITIALS.min_inside:
            found[int((is_beside & is_open).argmax())] = box
            is_open &= ~is_beside
    return found


def _component_before(grey: Pixels, threshold: float, x: float, y: float, size: float) -> Points | None:
    shortest, tallest = np.multiply(INITIALS.height, size)
    left, right = max(0, int(x - tallest - INITIALS.max_gap * size)), int(x + INITIALS.max_overhang * size)
    top, bottom = max(0, int(y - INITIALS.max_rise * size)), int(y + tallest)
    beside = np.s_[
        max(0, int(y - INITIALS.core * size) - top) : int(y) - top,
        max(0, int(x - INITIALS.max_gap * size) - left) : int(x) - left,
    ]
    window = grey[top:bottom, left : max(left, right)]
    if x <= left or y <= top or np.count_nonzero((window[beside] < threshold).any(0)) < INITIALS.min_core_width * size:
        return None
    _, labels, stats, _ = cv2.connectedComponentsWithStats((window < threshold).astype(np.uint8))
    own_left, own_top, width, height, mass = stats[np.bincount(labels[beside].ravel())[1:].argmax() + 1]
    is_whole = own_left > 0 and own_top > 0 and own_top + height < len(window)
    is_letter = (
        INITIALS.aspect[0] < width / height < INITIALS.aspect[1]
        and INITIALS.fill[0] < mass / width / height < INITIALS.fill[1]
    )
    if is_whole and is_letter and shortest < height < tallest:
        return np.array([left + own_left, top + own_top, left + own_left + width, top + own_top + height], float)
    return None


def clear_of(baseline: Points, initials: Sequence[Points], size: float) -> Points:
    """A baseline that starts in an initial is made to start after it."""
    x, y = baseline[0]
    for left, top, right, bottom in initials:
        if left - size < x < right and top < y - INITIALS.core * size / 2 < bottom and right + size < baseline[-1, 0]:
            return np.vstack([(right, np.interp(right, *baseline.T)), baseline[baseline[:, 0] > right]])
    return baseline


def joined_outline(outline: Points, baseline: Points, initial: Points, size: float) -> Points:
    """Of a line together with its initial."""
    x, y = baseline[0]
    bridge = shapely.box(initial[::2].mean(), min(y - INITIALS.core * size, initial[3] - 1), x + size / 2, y + 1)
    both = shapely.union_all([as_area(outline), bridge, shapely.box(*initial)])
    return shapely.get_coordinates((both if isinstance(both, shapely.Polygon) else both.convex_hull).exterior)
