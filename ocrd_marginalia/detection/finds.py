"""Merges the proposals of the Faster R-CNN and the pen map, and scores each proposal by both."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Points
from ocrd_htrcore.geometry.boxes import box_iou, shared_area

from .classes import Detection, Kind
from .penmap import Spot


@dataclass(frozen=True)
class ProposalSettings:
    """How the pen map's posteriors become proposals, and how these are matched with the Faster R-CNN's boxes."""

    min_posterior: float = 0.3  # cells above this form the connected patches
    min_note_cells: int = 12  # the area of about one small letter
    min_mark_cells: int = 8  # the same limit for a pen mark
    max_patches: int = 60  # of each kind; bounds the time for a page that is all noise
    match_iou: float = 0.5  # above this, two proposals are the same object


PROPOSALS = ProposalSettings()


@dataclass(frozen=True)
class Find:
    """A proposal for a handwritten note or a pen mark, with what the first two stages say of it."""

    found: Detection
    boxed: float  # the Faster R-CNN's score for a note, handwritten or printed; 0 if it has no box here
    mapped: float  # the pen map's posterior for its kind
    agreement: float  # its best IoU with a proposal of the other stage


def gather_finds(candidates: Sequence[Detection], spots: Floats, cell: Points) -> list[Find]:
    """`spots` are the map's probabilities, and `cell` the width and height of one of its cells on the page."""
    notes, marks = (
        [patch.moved(cell) for patch in patches_in(spots[spot], kind)]
        for spot, kind in ((Spot.NOTE, Kind.HANDWRITTEN), (Spot.MARK, Kind.MARK))
    )
    finds, taken = [], set()
    for box in (candidate for candidate in candidates if candidate.kind == Kind.HANDWRITTEN):
        as_print = (
            o.confidence for o in candidates if o.kind == Kind.PRINTED and box_iou(o.box, box.box) > PROPOSALS.match_iou
        )
        boxed = min(1, box.confidence + max(as_print, default=0))
        agreement, k = max(((box_iou(box.box, note.box), k) for k, note in enumerate(notes)), default=(0, 0))
        if agreement > PROPOSALS.match_iou and k not in taken:
            taken.add(k)
            finds.append(Find(box, boxed, notes[k].confidence, agreement))
        else:
            finds.append(Find(box, boxed, _map_score(spots[Spot.NOTE], box.box / np.tile(cell, 2)), agreement))
    for patch in [note for k, note in enumerate(notes) if k not in taken]:
        near = [box for box in candidates if box.kind == Kind.HANDWRITTEN and shared_area(box.box, patch.box)]
        finds.append(Find(patch, 0, patch.confidence, max((box_iou(o.box, patch.box) for o in near), default=0)))
    return finds + [Find(mark, 0, mark.confidence, 0) for mark in marks]


def patches_in(probability: Floats, kind: Kind) -> list[Detection]:
    """The connected patches of one plane of the map, in cells, each with its outline."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats((probability > PROPOSALS.min_posterior).astype(np.uint8))
    min_cells = PROPOSALS.min_mark_cells if kind == Kind.MARK else PROPOSALS.min_note_cells
    patches = []
    for label in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] >= min_cells) + 1:
        left, top, width, height, _ = stats[label]
        window = np.s_[top : top + height, left : left + width]
        own = labels[window] == label
        # At twice the size, the contour runs along the cells' edges and a patch one cell thick still has an area.
        doubled = own.repeat(2, 0).repeat(2, 1).astype(np.uint8)
        ring = max(cv2.findContours(doubled, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=len)[:, 0]
        box = np.array([left, top, left + width, top + height], float)
        patches.append(Detection(kind, box, _upper_mean(probability[window][own]), (ring + 1) // 2 + box[:2]))
    return sorted(patches, key=lambda patch: -patch.confidence)[: PROPOSALS.max_patches]


def _map_score(probability: Floats, box: Points) -> float:
    left, top = np.maximum(box[:2], 0).astype(int)
    inside = probability[top : int(box[3]) + 1, left : int(box[2]) + 1]
    return _upper_mean(inside.ravel()) if inside.size else 0


def _upper_mean(values: Floats) -> float:
    """The mean of the higher half: the rim of a patch and the corners of a box say little."""
    return float(np.sort(values)[len(values) // 2 :].mean())
