"""Follows a line where its ridge fades. The network is unsure of a stretch that has no lines above and below it."""

from dataclasses import dataclass

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels

from .ridges import TRACING, Ridge


@dataclass(frozen=True)
class FadingSettings:
    """When a faint stretch belongs to the ridge before it. Lengths are in script sizes."""

    min_ridge: float = 4  # a shorter ridge does not tell its direction
    min_strength: float = 0.5  # of that ridge
    min_posterior: float = 0.02  # the median along the stretch
    widest_gap: float = 0.8  # without ink
    letter_height: float = 0.25  # above the ridge, in which ink is looked for
    min_stretch: float = 4.5  # anything shorter is more often an initial, a stain or the facing page


FADING = FadingSettings()


def followed(ridge: Ridge, posteriors: Floats, cell: int, grey: Pixels) -> Ridge:
    """With the faint stretches at its ends, as far as ink like its own goes on and no other ridge begins."""
    if ridge.length < FADING.min_ridge * ridge.size or ridge.strength.mean() < FADING.min_strength:
        return ridge
    middle = ridge.x.mean()  # a ridge's tips droop, so the direction is fitted to all of it
    slope = (ridge.x - middle) @ ridge.y / ((ridge.x - middle) ** 2).sum()
    xs, ys = [ridge.x], [ridge.y]
    for end, step in (0, -cell), (-1, cell):
        x = np.arange(ridge.x[end] + step, grey.shape[1] if step > 0 else 0, step)
        y = np.clip(ridge.y.mean() + slope * (x - middle), 0, len(grey) - 1)
        count = _faint_points(ridge, x, y, posteriors, cell, grey)
        xs.append(x[:count])
        ys.append(y[:count])
    if not (added := len(xs[1]) + len(xs[2])):
        return ridge
    order = np.argsort(x := np.concatenate(xs))
    strength = np.append(ridge.strength, np.full(added, ridge.strength.mean()))
    return Ridge(x[order], np.concatenate(ys)[order], strength[order], ridge.size)


def _faint_points(ridge: Ridge, x: Floats, y: Floats, posteriors: Floats, cell: int, grey: Pixels) -> int:
    """How many of the points, from the first on, continue the ridge."""
    fewest, gap = (round(length * ridge.size / cell) for length in (FADING.min_stretch, FADING.widest_gap))
    if len(x) <= fewest:
        return 0
    along, window = posteriors[y.astype(int) // cell, x.astype(int) // cell], np.ones((1, gap | 1), np.uint8)
    if np.median(along[:fewest]) < FADING.min_posterior:
        return 0
    own = _darkest(ridge.x, ridge.y, ridge.size, grey)
    is_ink = _darkest(x, y, ridge.size, grey) < np.percentile(own, [25, 100]).mean()
    is_other = (cv2.blur(along[None], (gap | 1, 1))[0] > 2 * TRACING.min_posterior) & (np.arange(len(x)) > gap)
    goes_on = (cv2.dilate(is_ink[None].view(np.uint8), window)[0] > 0) & ~is_other
    inked = np.flatnonzero(is_ink[: np.argmin(np.append(goes_on, False))])
    count = int(inked[-1]) + 1 if len(inked) else 0
    return count if count > fewest and np.median(along[:count]) >= FADING.min_posterior else 0


def _darkest(x: Floats, y: Floats, size: float, grey: Pixels) -> Pixels:
    """The darkest grey among the letters above each point."""
    rows = np.clip(y - np.arange(FADING.letter_height * size)[:, None], 0, len(grey) - 1).astype(int)
    return grey[rows, np.clip(x, 0, grey.shape[1] - 1).astype(int)].min(0)
