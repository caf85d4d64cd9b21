"""Outlines for lines: the paths of least ink above and below each baseline."""

from collections.abc import Sequence

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels, Points

_LEVELS = 14  # heights that a seam may take
_STEPS = 8  # columns for each script size
# For the upper and lower seam, in script sizes from the baseline: nearest, usual and farthest.
_ABOVE, _BELOW = (0.45, 0.82, 1.15), (0.14, 0.36, 0.62)
_PULL = 0.25  # the cost of straying from the usual height, against that of cutting ink


def outlines(ink: Pixels, baselines: Sequence[Points], sizes: Sequence[float]) -> list[Points]:
    """`ink` spans 0 to 1. Baselines run from left to right."""
    energy = cv2.GaussianBlur(ink, (0, 0), max(0.6, float(np.median(sizes)) / 30))
    spans = np.array([(*line[[0, -1], 0], line[:, 1].min(), line[:, 1].max()) for line in baselines])
    bands, costs = [], []
    for k, (baseline, size) in enumerate(zip(baselines, sizes, strict=True)):
        x = np.linspace(baseline[0, 0], baseline[-1, 0], max(3, int(np.ptp(baseline[:, 0]) / size * _STEPS)))
        y = np.interp(x, *baseline.T)
        near = (
            (spans[:, 0] < x[-1])
            & (spans[:, 1] > x[0])
            & (spans[:, 2] < y.max() + 2 * size)
            & (spans[:, 3] > y.min() - 2 * size)
        )
        # A gloss between the lines must not push the seam into the ascenders of its own line.
        others = [baselines[n] for n in np.flatnonzero(near).tolist() if n != k and sizes[n] > 0.7 * size]
        offsets = np.reshape(
            [np.interp(x, other[:, 0], other[:, 1], np.nan, np.nan) - y for other in others], (-1, len(x))
        )
        for sign, (nearest, usual, farthest), clearance in (-1, _ABOVE, 0.04), (1, _BELOW, 0.4):
            room = np.where(sign * offsets > 0, sign * offsets, np.inf).min(0, initial=np.inf) / size
            limit = np.clip(room - clearance, nearest * 0.8, farthest)
            distances = np.linspace(np.minimum(nearest, 0.7 * limit), limit, _LEVELS, dtype=np.float32)
            rows = (y + sign * size * distances).astype(np.float32)
            columns = np.tile(x.astype(np.float32), (_LEVELS, 1))
            bands.append((x, rows))
            costs.append(cv2.remap(energy, columns, rows, cv2.INTER_LINEAR) + _PULL * np.abs(distances - usual))
    seams = [
        np.column_stack([x, rows[path, np.arange(len(x))]])
        for (x, rows), path in zip(bands, cheapest_paths(costs), strict=True)
    ]
    rings = (
        np.vstack([upper, lower[::-1]]).astype(np.float32) for upper, lower in zip(seams[::2], seams[1::2], strict=True)
    )
    return [
        cv2.approxPolyDP(ring, size / 35, True)[:, 0].astype(float) for ring, size in zip(rings, sizes, strict=True)
    ]


def cheapest_paths(costs: Sequence[Floats]) -> list[Floats]:
    """For each array of levels by columns, the level in each column. A path moves up to two levels a column."""
    levels, longest = len(costs[0]), max(cost.shape[1] for cost in costs)
    total = np.full((longest, len(costs), levels + 4), np.inf, np.float32)
    total[:, :, 2:-2] = 0
    for k, cost in enumerate(costs):
        total[: cost.shape[1], k, 2:-2] = cost.T
    moves = np.array([0.06, 0.02, 0, 0.02, 0.06], np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(total, levels, axis=2)
    for column in range(1, longest):
        total[column, :, 2:-2] += (windows[column - 1] + moves[:, None]).min(1)
    path, every = np.empty((longest, len(costs)), int), np.arange(len(costs))
    path[-1] = total[-1, :, 2:-2].argmin(1)
    for column in range(longest - 2, -1, -1):
        path[column] = path[column + 1] - 2 + (windows[column][every, :, path[column + 1]] + moves).argmin(1)
    return [path[: cost.shape[1], k] for k, cost in enumerate(costs)]
