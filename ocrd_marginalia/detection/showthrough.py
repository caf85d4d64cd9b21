"""Tells text that only shows through from the other side of the leaf."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.geometry.boxes import box_area, shared_area

from .classes import PEN, Detection

if TYPE_CHECKING:
    from .inspector import Inspector

_PALE = 0.42  # the share of the light that the darkest ink takes; anything darker is on this side
_SURELY_NOTHING = 0.9  # losing pale text is worse than reading some that is none
_LINES = 3  # that are looked at in a block
_LINE_WIDTH = 8  # of the part of a line that is looked at, in its heights


def without_show_through(
    found: Sequence[Detection], lines: Sequence[Points], page: Pixels, inspector: "Inspector"
) -> tuple[list[Detection], list[Points]]:
    """What is on this side of the leaf, and the boxes of the rest. Notes and marks have had their second look."""
    kept, ghosts = [], []
    for item in found:
        is_suspect = item.kind not in PEN and _is_pale(page, item.box)
        if is_suspect and inspector.emptiness(page, _samples(item.box, lines)).mean() > _SURELY_NOTHING:
            ghosts.append(item.box)
        else:
            kept.append(item)
    return kept, ghosts


def _is_pale(page: Pixels, box: Points) -> bool:
    left, top, right, bottom = np.maximum(box, 0).astype(int)
    step = max(1, int(np.sqrt(box_area(box)) / 150))
    part = page[top:bottom:step, left:right:step]
    ranked = np.sort(part if part.ndim == 2 else part[..., 1], None, "stable")
    return bool(ranked.size) and ranked[len(ranked) // 200] > (1 - _PALE) * ranked[len(ranked) * 8 // 10]


def _samples(box: Points, lines: Sequence[Points]) -> list[Points]:
    own = [line for line in lines if shared_area(line, box) > box_area(line) / 2]
    chosen = own[:: -(-len(own) // _LINES)] if own else []
    ends = (min(right, left + _LINE_WIDTH * (bottom - top)) for left, top, right, bottom in chosen)
    return [np.array([line[0], line[1], end, line[3]]) for line, end in zip(chosen, ends, strict=True)] or [box]
