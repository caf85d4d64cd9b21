"""One scale for the lines of a hand. A word or two say little about the size of a script; their neighbours say more."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from ..arrays import Floats
from .lineimage import LineImage, TracedLine, stroke_spacing

# A line's weight is its length in thicknesses: about 2 for a word, and 15 for a line of a column.
_WEIGHT_OF_REGION = 12  # in the scale of one of its lines
_WEIGHT_OF_KIND = 6  # of all regions of one kind, in the scale of one of them
_WINDOW_LIMITS = 0.5, 2.0  # in thicknesses of the outline; a heading or a gloss must keep a scale that fits it
_GAPS_OF_REGION = 100  # the region's stroke spacing counts as so many gaps of a line


def draw_at_scale_of_hand(
    lines: Sequence[TracedLine], regions: Sequence[Hashable], kinds: Sequence[Hashable], height: int
) -> list[LineImage]:
    """Each line leans on its region, and a small region on the others of its kind, such as a page's notes."""
    thickness = np.array([line.thickness for line in lines])
    sizes, weights = np.log([line.window for line in lines]), np.array([line.length for line in lines]) / thickness
    of_kind = {kinds[members[0]]: _weighted_median(sizes[members], weights[members]) for members in _groups(kinds)}
    images: dict[int, LineImage] = {}
    for members in _groups(regions):
        size, weight = sizes[members], weights[members]
        of_region = _blend(_weighted_median(size, weight), weight.sum(), of_kind[kinds[members[0]]], _WEIGHT_OF_KIND)
        windows = np.exp(_blend(size, weight, of_region, _WEIGHT_OF_REGION))
        windows = np.clip(windows, *np.outer(_WINDOW_LIMITS, thickness[members])).tolist()
        gaps = [lines[k].stroke_gaps(height, window) for k, window in zip(members, windows, strict=True)]
        usual = stroke_spacing(np.concatenate(gaps))
        for k, window, own in zip(members, windows, gaps, strict=True):
            images[k] = lines[k].draw(height, window, stroke_spacing(own, usual, _GAPS_OF_REGION))
    return [images[k] for k in range(len(lines))]


def _groups(keys: Sequence[Hashable]) -> list[list[int]]:
    members = defaultdict(list)
    for number, key in enumerate(keys):
        members[key].append(number)
    return list(members.values())


def _weighted_median(values: Floats, weights: Floats) -> Floats:
    order = values.argsort()
    return values[order[weights[order].cumsum().searchsorted(weights.sum() / 2)]]


def _blend(own: Floats, own_weight: Floats, other: Floats, other_weight: float) -> Floats:
    return (own * own_weight + other * other_weight) / (own_weight + other_weight)
