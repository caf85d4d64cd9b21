"""Tells text that only shows through from the other side of the leaf."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.geometry.boxes import box_area, shared_area

from ..contrast import CONTRAST
from .classes import PEN, Detection
from .inspector import Inspector


@dataclass(frozen=True)
class ShowThroughSettings:
    """A box is show-through if it is pale and the second look finds nothing in it."""

    max_absorption: float = 0.42  # share of the paper's light that the darkest ink takes; darker ink is on this side
    paper_percentile: int = 80  # of the grey levels in the box, taken as its paper
    sample_side: int = 150  # px; a larger box is subsampled to about this side for its grey levels
    min_empty_posterior: float = 0.9  # high, because losing pale text is worse than reading some that is none
    sampled_lines: int = 3  # of a block that the second look sees, at most
    sample_width: int = 8  # of the part of a line that it sees, in line heights


SHOW_THROUGH = ShowThroughSettings()


def without_show_through(
    found: Sequence[Detection], lines: Sequence[Points], page: Pixels, inspector: Inspector
) -> tuple[list[Detection], list[Points]]:
    """What is on this side of the leaf, and the boxes of the rest. Notes and marks have had their second look."""
    kept, show_through = [], []
    for item in found:
        is_suspect = item.kind not in PEN and _is_pale(page, item.box)
        if (
            is_suspect
            and inspector.emptiness(page, _samples(item.box, lines)).mean() > SHOW_THROUGH.min_empty_posterior
        ):
            show_through.append(item.box)
        else:
            kept.append(item)
    return kept, show_through


def _is_pale(page: Pixels, box: Points) -> bool:
    left, top, right, bottom = np.maximum(box, 0).astype(int)
    step = max(1, int(np.sqrt(box_area(box)) / SHOW_THROUGH.sample_side))
    part = page[top:bottom:step, left:right:step]
    ranked = np.sort(part if part.ndim == 2 else part[..., 1], None, "stable")
    if ranked.size == 0:
        return False
    ink, paper = (
        ranked[len(ranked) // CONTRAST.darkest_one_in],
        ranked[len(ranked) * SHOW_THROUGH.paper_percentile // 100],
    )
    return bool(ink > (1 - SHOW_THROUGH.max_absorption) * paper)


def _samples(box: Points, lines: Sequence[Points]) -> list[Points]:
    """The starts of a few evenly spread lines that lie mostly in `box`; without any, the box itself."""
    own = [line for line in lines if shared_area(line, box) > box_area(line) / 2]
    chosen = own[:: math.ceil(len(own) / SHOW_THROUGH.sampled_lines)] if own else []
    ends = (min(right, left + SHOW_THROUGH.sample_width * (bottom - top)) for left, top, right, bottom in chosen)
    return [np.array([line[0], line[1], end, line[3]]) for line, end in zip(chosen, ends, strict=True)] or [box]
