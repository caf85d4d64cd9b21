"""The Faster R-CNN's boxes on a page, whether torch or its graph runs it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels
from ocrd_htrcore.imaging.pixels import as_grey, rescale
from ocrd_htrcore.networks.graphs import Inference

from ..contrast import normalize_contrast
from .classes import Detection, Kind

_PAGE_SIDE = 896 * 0.85  # px; a page is scaled to the area of a square with this side
_MAX_LENGTH = 1792  # px of the scaled page's longer edge


@dataclass(frozen=True)
class BoxFinder:
    """Gives all that has a confidence of 0.05 or more, best first, in the pixels of an RGB or grey page."""

    prepare: Callable[[Pixels], Floats]
    infer: Inference  # from a prepared page to its boxes, their labels and their scores

    def __call__(self, page: Pixels) -> list[Detection]:
        boxes, labels, scores = self.infer(prepared := self.prepare(page))
        boxes = boxes * np.tile(np.divide(page.shape[1::-1], prepared.shape[1::-1]), 2)
        return list(map(Detection, map(Kind, labels.tolist()), boxes, scores.tolist()))


def compact_view(page: Pixels, zoom: float = 1) -> Floats:
    """Scaled by area, so that a double page or a tall strip keeps its script as large as a single page does."""
    page = as_grey(page)
    grey = rescale(page, zoom * min(_PAGE_SIDE / np.sqrt(page.size), _MAX_LENGTH / max(page.shape)))
    return normalize_contrast(grey, grey)
