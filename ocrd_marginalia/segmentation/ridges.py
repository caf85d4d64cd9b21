"""Traces the ridges of a baseline map and joins the pieces of each line."""

from dataclasses import dataclass

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels


@dataclass(frozen=True)
class TraceSettings:
    """How ridges are found in the posteriors of the baseline map."""

    blur_kernel: tuple[int, int] = (5, 3)  # cells in x and y; wider along the line, to bridge weak spots
    blur_sigma_x: float = 1.2  # cells
    blur_sigma_y: float = 0.7  # cells
    nms_height: int = 5  # cells; a point of a ridge is the maximum of a column this tall
    min_posterior: float = 0.2  # a ridge ends where it falls to this
    probe_lift: float = 0.08  # script sizes above a ridge at which it is tested against a mask, within the letters


@dataclass(frozen=True)
class JoinSettings:
    """When two ridges are pieces of one line. Lengths are in script sizes."""

    max_overlap: float = 0.8  # of their ends, along the line
    max_step: float = 0.3  # in height between their ends, where they touch
    step_per_gap: float = 0.02  # added to that for each script size of the gap, since lines drift
    max_drift_gap: float = 4  # a wider gap allows no more drift
    max_log_size_ratio: float = 0.5  # of their script sizes, which keeps a gloss apart from the text
    step_cost: float = 6  # of a step in height against a gap of the same length; the cheapest links are made first
    tip_length: float = 1.5  # the height of an end is the mean over this length
    slope_damping: float = 2  # added to the ridges' total length, so that a few short ones give a flat slope
    row_tolerance: float = 0.3  # lines that differ less in height are read as one row, from left to right


TRACING, JOINING = TraceSettings(), JoinSettings()


@dataclass(frozen=True)
class Ridge:
    """A line or a piece of one in the baseline map: points from left to right, in the pixels of a view."""

    x: Floats
    y: Floats
    strength: Floats  # the posterior at each point
    size: float  # of the script: about its line pitch

    @property
    def length(self) -> float:
        return float(self.x[-1] - self.x[0])

    def part(self, keep: Floats | slice) -> "Ridge":
        return Ridge(self.x[keep], self.y[keep], self.strength[keep], self.size)

    def height_at(self, x: Floats) -> Floats:
        return np.interp(x, self.x, self.y)

    def share_on(self, mask: Pixels) -> float:
        return float(self.on(mask).mean())

    def on(self, mask: Pixels) -> Floats:
        """For each point, whether it lies in `mask`."""
        rows = np.clip(self.y - TRACING.probe_lift * self.size, 0, len(mask) - 1).astype(int)
        return mask[rows, np.clip(self.x, 0, mask.shape[1] - 1).astype(int)] > 0


def trace(probability: Floats, sizes: Floats, cell: int) -> list[Ridge]:
    """`sizes` has half the resolution of `probability`, whose cells are `cell` px wide."""
    smooth = cv2.GaussianBlur(probability, TRACING.blur_kernel, TRACING.blur_sigma_x, sigmaY=TRACING.blur_sigma_y)
    column_maxima = cv2.dilate(smooth, np.ones((TRACING.nms_height, 1), np.uint8))
    crest = (smooth >= column_maxima) & (smooth > TRACING.min_posterior)
    labels = cv2.connectedComponents(cv2.dilate(crest.astype(np.uint8), np.ones((2, 2), np.uint8)))[1]
    width = crest.shape[1]
    rows, columns = np.divmod(np.flatnonzero(crest), width)
    owners = labels[rows, columns].astype(int)
    # A ridge has one point in each column, however many cells of the crest lie there.
    points, slot, repeats = np.unique(owners * width + columns, return_inverse=True, return_counts=True)
    height, strength = (np.bincount(slot, values) / repeats for values in (rows, smooth[rows, columns]))
    x, y = (points % width + 0.5) * cell - 0.5, (height + 0.5) * cell - 0.5
    # The median script size of each ridge, for all ridges at once.
    cell_sizes = sizes[rows // 2, columns // 2]
    ranked, counts = cell_sizes[np.lexsort((cell_sizes, owners))], np.bincount(owners)[1:]
    firsts = np.cumsum(counts) - counts
    medians = (ranked[firsts + (counts - 1) // 2] + ranked[firsts + counts // 2]) / 2
    edges = np.searchsorted(points, np.arange(1, len(counts) + 2) * width).tolist()
    return [
        Ridge(x[start:end], y[start:end], strength[start:end], size)
        for start, end, size in zip(edges, edges[1:], medians.tolist(), strict=False)
        if end - start > 1
    ]


def common_slope(ridges: list[Ridge]) -> float:
    size = max((ridge.size for ridge in ridges), default=1)
    run = sum(ridge.length for ridge in ridges) + JOINING.slope_damping * size
    return float(sum(ridge.y[-1] - ridge.y[0] for ridge in ridges) / run)


def join(ridges: list[Ridge], widest_gap: float) -> list[Ridge]:
    """Chain the pieces that continue each other across gaps of up to `widest_gap` script sizes."""
    if len(ridges) < 2:
        return ridges
    slope = common_slope(ridges)
    starts, ends = (np.array([_tip(ridge, slope, side) for ridge in ridges]) for side in (0, -1))
    size = np.array([ridge.size for ridge in ridges])
    links = []
    for k, (x, level) in enumerate(ends):
        usual = (size + size[k]) / 2
        gap, step = (starts[:, 0] - x) / usual, np.abs(starts[:, 1] - level) / usual
        max_step = JOINING.max_step + JOINING.step_per_gap * np.clip(gap, 0, JOINING.max_drift_gap)
        is_near = (gap > -JOINING.max_overlap) & (gap < widest_gap) & (step < max_step)
        is_to_the_right = (starts[:, 0] > starts[k, 0]) & (ends[:, 0] > x)
        is_same_size = np.abs(np.log(size / size[k])) < JOINING.max_log_size_ratio
        fits = is_near & is_to_the_right & is_same_size
        links += [(gap[other] + JOINING.step_cost * step[other], k, other) for other in np.flatnonzero(fits).tolist()]
    following: dict[int, int] = {}
    followers: set[int] = set()
    for _, k, other in sorted(links):
        if k not in following and other not in followers:
            following[k] = other
            followers.add(other)
    lines = []
    for first in sorted(set(range(len(ridges))) - followers):
        chain = [first]
        while chain[-1] in following:
            chain.append(following[chain[-1]])
        lines.append(_chained([ridges[k] for k in chain]))
    return lines


def _tip(ridge: Ridge, slope: float, side: int) -> tuple[float, float]:
    """Where a ridge starts or ends, and its height there with the common slope taken out."""
    near = np.abs(ridge.x - ridge.x[side]) < JOINING.tip_length * ridge.size
    return ridge.x[side], float((ridge.y - slope * ridge.x)[near].mean())


def _chained(pieces: list[Ridge]) -> Ridge:
    x, y, strength = (np.concatenate([getattr(piece, name) for piece in pieces]) for name in ("x", "y", "strength"))
    _, first = np.unique(x, return_index=True)
    size = np.average([piece.size for piece in pieces], weights=[len(piece.x) for piece in pieces])
    return Ridge(x[first], y[first], strength[first], float(size))


def in_reading_order(ridges: list[Ridge]) -> list[Ridge]:
    """From top to bottom, and pieces of one row from left to right."""
    slope = common_slope(ridges)
    rows: list[tuple[float, list[Ridge]]] = []
    for level, ridge in sorted(((float((r.y - slope * r.x).mean()), r) for r in ridges), key=lambda item: item[0]):
        if rows and level - rows[-1][0] < JOINING.row_tolerance * ridge.size:
            rows[-1][1].append(ridge)
        else:
            rows.append((level, [ridge]))
    return [ridge for _, row in rows for ridge in sorted(row, key=lambda ridge: ridge.x[0])]
