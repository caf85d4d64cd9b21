"""Outlines for lines: the paths of least ink above and below each baseline."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels, Points


@dataclass(frozen=True)
class SeamBand:
    """Where the seam on one side of a line may run, in script sizes from the baseline."""

    direction: int  # -1 is up
    nearest: float
    usual: float
    farthest: float
    clearance: float  # kept from the next baseline on this side, for that line's letters


@dataclass(frozen=True)
class SeamSettings:
    """Seam carving between lines. Costs are in units of cutting through the darkest ink in one column."""

    above: SeamBand = SeamBand(direction=-1, nearest=0.45, usual=0.82, farthest=1.15, clearance=0.04)
    below: SeamBand = SeamBand(direction=1, nearest=0.14, usual=0.36, farthest=0.62, clearance=0.4)
    levels: int = 14  # heights that a seam may take
    columns_per_size: int = 8  # steps of a seam in each script size of length
    stray_cost: float = 0.25  # for each script size away from the usual height
    move_costs: tuple[float, ...] = (0.06, 0.02, 0, 0.02, 0.06)  # of moving -2 to 2 levels between columns
    blurs_per_size: float = 30  # the script size over the sigma with which the ink is blurred
    min_blur: float = 0.6  # px of that sigma
    neighbour_reach: float = 2  # script sizes above and below within which other lines narrow the band
    min_neighbour_size: float = (
        0.7  # of the line's script size; a smaller gloss must not push the seam into its letters
    )
    min_outer_edge: float = 0.8  # times `nearest`; however close a neighbour is, the band reaches this far
    max_inner_edge: float = 0.7  # times the outer edge, so that a narrowed band still has room
    tolerances_per_size: float = 35  # the script size over the tolerance with which an outline is simplified


SEAMS = SeamSettings()


def outlines(ink: Pixels, baselines: Sequence[Points], sizes: Sequence[float]) -> list[Points]:
    """`ink` spans 0 to 1. Baselines run from left to right."""
    energy = cv2.GaussianBlur(ink, (0, 0), max(SEAMS.min_blur, float(np.median(sizes)) / SEAMS.blurs_per_size))
    spans = np.array([(*line[[0, -1], 0], line[:, 1].min(), line[:, 1].max()) for line in baselines])
    bands, costs = [], []
    for k, (baseline, size) in enumerate(zip(baselines, sizes, strict=True)):
        x = np.linspace(
            baseline[0, 0], baseline[-1, 0], max(3, int(np.ptp(baseline[:, 0]) / size * SEAMS.columns_per_size))
        )
        y = np.interp(x, *baseline.T)
        near = (
            (spans[:, 0] < x[-1])
            & (spans[:, 1] > x[0])
            & (spans[:, 2] < y.max() + SEAMS.neighbour_reach * size)
            & (spans[:, 3] > y.min() - SEAMS.neighbour_reach * size)
        )
        others = [
            baselines[n] for n in np.flatnonzero(near).tolist() if n != k and sizes[n] > SEAMS.min_neighbour_size * size
        ]
        offsets = np.reshape(
            [np.interp(x, other[:, 0], other[:, 1], np.nan, np.nan) - y for other in others], (-1, len(x))
        )
        for band in SEAMS.above, SEAMS.below:
            outward = band.direction * offsets
            room = np.where(outward > 0, outward, np.inf).min(0, initial=np.inf) / size
            limit = np.clip(room - band.clearance, band.nearest * SEAMS.min_outer_edge, band.farthest)
            start = np.minimum(band.nearest, SEAMS.max_inner_edge * limit)
            distances = np.linspace(start, limit, SEAMS.levels, dtype=np.float32)
            rows = (y + band.direction * size * distances).astype(np.float32)
            columns = np.tile(x.astype(np.float32), (SEAMS.levels, 1))
            bands.append((x, rows))
            costs.append(
                cv2.remap(energy, columns, rows, cv2.INTER_LINEAR) + SEAMS.stray_cost * np.abs(distances - band.usual)
            )
    seams = [
        np.column_stack([x, rows[path, np.arange(len(x))]])
        for (x, rows), path in zip(bands, cheapest_paths(costs), strict=True)
    ]
    rings = (
        np.vstack([upper, lower[::-1]]).astype(np.float32) for upper, lower in zip(seams[::2], seams[1::2], strict=True)
    )
    return [
        cv2.approxPolyDP(ring, size / SEAMS.tolerances_per_size, True)[:, 0].astype(float)
        for ring, size in zip(rings, sizes, strict=True)
    ]


def cheapest_paths(costs: Sequence[Floats]) -> list[Floats]:
    """For each array of levels by columns, the level in each column. A path moves up to two levels a column."""
    levels, longest = len(costs[0]), max(cost.shape[1] for cost in costs)
    # Viterbi for all seams at once. Two infinite levels on each side keep a path inside its band.
    total = np.full((longest, len(costs), levels + 4), np.inf, np.float32)
    total[:, :, 2:-2] = 0
    for k, cost in enumerate(costs):
        total[: cost.shape[1], k, 2:-2] = cost.T
    moves = np.array(SEAMS.move_costs, np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(total, levels, axis=2)
    for column in range(1, longest):
        total[column, :, 2:-2] += (windows[column - 1] + moves[:, None]).min(1)
    path, every = np.empty((longest, len(costs)), int), np.arange(len(costs))
    path[-1] = total[-1, :, 2:-2].argmin(1)
    for column in range(longest - 2, -1, -1):
        path[column] = path[column + 1] - 2 + (windows[column][every, :, path[column + 1]] + moves).argmin(1)
    return [path[: cost.shape[1], k] for k, cost in enumerate(costs)]
