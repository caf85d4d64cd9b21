"""Gathers what the Faster R-CNN and the pen map propose, and what each of them says of the other's proposals."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Points
from ocrd_htrcore.geometry.boxes import box_iou, shared_area

from .classes import Detection, Kind
from .penmap import Spot

_FAINTEST = 0.3  # the probability at which a patch of the map ends
_FEWEST_CELLS = {Kind.HANDWRITTEN: 12, Kind.MARK: 8}  # about one small letter
_MOST_PATCHES = 60  # of a kind; bounds the time for a page that is all noise
_SAME = 0.5  # IoU


@dataclass(frozen=True)
class Find:
    """Something that may be a handwritten note or a pen mark."""

    found: Detection
    boxed: float  # the Faster R-CNN's confidence that it is a note
    mapped: float  # the map's that it is of its kind
    agreement: float  # its best IoU with what the other of the two proposes


def gather_finds(candidates: Sequence[Detection], spots: Floats, cell: Points) -> list[Find]:
    """`spots` are the map's probabilities, and `cell` the width and height of one of its cells on the page."""
    notes, marks = (
        [patch.moved(cell) for patch in patches_in(spots[spot], kind)]
        for spot, kind in ((Spot.NOTE, Kind.HANDWRITTEN), (Spot.MARK, Kind.MARK))
    )
    finds, taken = [], set()
    for box in (candidate for candidate in candidates if candidate.kind == Kind.HANDWRITTEN):
        twins = (o.confidence for o in candidates if o.kind == Kind.PRINTED and box_iou(o.box, box.box) > _SAME)
        boxed = min(1, box.confidence + max(twins, default=0))
        agreement, k = max(((box_iou(box.box, note.box), k) for k, note in enumerate(notes)), default=(0, 0))
        if agreement > _SAME and k not in taken:
            taken.add(k)
            finds.append(Find(box, boxed, notes[k].confidence, agreement))
        else:
            finds.append(Find(box, boxed, _strength(spots[Spot.NOTE], box.box / np.tile(cell, 2)), agreement))
    for patch in [note for k, note in enumerate(notes) if k not in taken]:
        near = [box for box in candidates if box.kind == Kind.HANDWRITTEN and shared_area(box.box, patch.box)]
        finds.append(Find(patch, 0, patch.confidence, max((box_iou(o.box, patch.box) for o in near), default=0)))
    return finds + [Find(mark, 0, mark.confidence, 0) for mark in marks]


def patches_in(probability: Floats, kind: Kind) -> list[Detection]:
    """The connected patches of one plane of the map, in cells, each with its outline."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats((probability > _FAINTEST).astype(np.uint8))
    patches = []
    for label in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= _FEWEST_CELLS[kind]) + 1:
        left, top, width, height, _ = stats[label]
        window = np.s_[top : top + height, left : left + width]
        own = labels[window] == label
        # At twice the size, the contour runs along the cells' edges and a patch one cell thick still has an area.
        doubled = own.repeat(2, 0).repeat(2, 1).astype(np.uint8)
        ring = max(cv2.findContours(doubled, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=len)[:, 0]
        box = np.array([left, top, left + width, top + height], float)
        patches.append(Detection(kind, box, _upper_mean(probability[window][own]), (ring + 1) // 2 + box[:2]))
    return sorted(patches, key=lambda patch: -patch.confidence)[:_MOST_PATCHES]


def _strength(probability: Floats, box: Points) -> float:
    left, top = np.maximum(box[:2], 0).astype(int)
    inside = probability[top : int(box[3]) + 1, left : int(box[2]) + 1]
    return _upper_mean(inside.ravel()) if inside.size else 0


def _upper_mean(values: Floats) -> float:
    """Of the higher half: the rim of a patch and the corners of a box say little."""
    return float(np.sort(values)[len(values) // 2 :].mean())
