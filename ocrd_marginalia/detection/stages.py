"""Runs the stages of a detector on a page and picks the final boxes by score threshold and NMS."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.geometry.boxes import box_area, box_iou, shared_area
from ocrd_htrcore.networks.graphs import graph_of
from ocrd_htrcore.networks.store import StoredModel

from .boxes import BoxFinder, compact_view
from .classes import NOTES, PEN, Detection, Kind
from .inspector import Inspector, load_inspector


@dataclass(frozen=True)
class SelectionSettings:
    """Score thresholds, and the overlaps at which non-maximum suppression (NMS) drops the weaker of two boxes."""

    calibrated_threshold: float = 0.5  # default for notes and marks with an inspector: more likely right than wrong
    uncalibrated_threshold: float = 0.6  # default for a Faster R-CNN alone, which is overconfident
    layout_threshold: float = 0.5  # for text blocks, page numbers, headers and catchwords
    same_note_iou: float = 0.6  # above this, a handwritten and a printed box are two labels for one note
    # The printed label must score this many times higher to win: tidy handwriting is often taken for print.
    handwriting_bias: float = 2
    nms_overlap: float = 0.6  # share of the smaller box above which the weaker box is dropped
    block_nms_overlap: float = 0.5  # share of the larger box, if just one is a text block: notes may lie inside blocks
    mark_nms_iou: float = 0.3  # above this, a mark and another box (often a page number) are the same ink


SELECTION = SelectionSettings()


class DetectorStages:
    """The networks of a detection model: a Faster R-CNN and, if the model has one, the `Inspector` after it."""

    def __init__(self, candidates: BoxFinder, inspector: Inspector | None) -> None:
        self.candidates, self.inspector = candidates, inspector
        # The score threshold for notes and marks, unless the caller has its own.
        self.threshold = SELECTION.calibrated_threshold if inspector else SELECTION.uncalibrated_threshold

    @classmethod
    def load(cls, model: StoredModel | Path, device: str) -> "DetectorStages":
        return cls(_box_finder(model, device), load_inspector(model, device))

    def detect(self, page: Pixels, threshold: float, candidates: list[Detection] | None = None) -> list[Detection]:
        """On an RGB or grey page. `candidates` saves running the Faster R-CNN again."""
        candidates = self.candidates(page) if candidates is None else candidates
        if self.inspector is None:
            return settle(candidates, threshold)
        return settle_inspected(self.inspector(page, candidates, threshold), candidates, threshold)


def _box_finder(model: StoredModel | Path, device: str) -> BoxFinder:
    if isinstance(model, StoredModel) and (graph := graph_of(model, "weights", device)):
        return BoxFinder(compact_view, graph)
    from .loading import load_box_finder

    return load_box_finder(model, device)


def settle(candidates: Sequence[Detection], threshold: float) -> list[Detection]:
    """The final boxes of a Faster R-CNN alone: one label for each note, then the score threshold and NMS."""
    return _nms([_with_note_score(one, candidates, SELECTION.handwriting_bias) for one in candidates], threshold)


def settle_inspected(pens: Sequence[Detection], candidates: Sequence[Detection], threshold: float) -> list[Detection]:
    """Handwriting and marks are the inspector's `pens`, which win over all else. The rest is the Faster R-CNN's."""
    kept = _nms(pens, threshold)
    sure = [pen for pen in kept if pen.confidence >= SELECTION.layout_threshold]
    others = [_with_note_score(one, candidates, 1) for one in candidates if one.kind != Kind.HANDWRITTEN]
    others = [one for one in others if not any(_suppresses(pen, one) for pen in sure)]
    return sorted(kept + _nms(others, threshold), key=lambda one: -one.confidence)


def _suppresses(pen: Detection, other: Detection) -> bool:
    """A mark must also match the other box by IoU, or underlining would suppress the printed title above it."""
    if pen.kind == Kind.MARK and box_iou(pen.box, other.box) <= SELECTION.mark_nms_iou:
        return False
    return _overlap_too_much(pen, other)


def _nms(found: Sequence[Detection], threshold: float) -> list[Detection]:
    """Greedy NMS across classes, of the boxes that reach their score threshold. `threshold` is for notes and marks."""
    kept: list[Detection] = []
    for one in sorted(found, key=lambda one: -one.confidence):
        min_score = threshold if one.kind in NOTES + PEN else SELECTION.layout_threshold
        if one.confidence >= min_score and not any(_overlap_too_much(one, other) for other in kept):
            kept.append(one)
    return kept


def _with_note_score(one: Detection, candidates: Sequence[Detection], handwriting_bias: float) -> Detection:
    """The network may split a note's score between "handwritten" and "printed", so that neither passes the threshold.

    The winning label gets the sum of both scores, and the other gets 0.
    """
    if one.kind not in NOTES:
        return one
    relabelled = (other for other in candidates if other.kind in NOTES and other.kind != one.kind)
    other_score = max(
        (other.confidence for other in relabelled if box_iou(other.box, one.box) > SELECTION.same_note_iou), default=0
    )
    bias = handwriting_bias if one.kind == Kind.HANDWRITTEN else 1 / handwriting_bias
    wins = other_score <= bias * one.confidence
    return replace(one, confidence=min(1, one.confidence + other_score) if wins else 0)


def _overlap_too_much(one: Detection, other: Detection) -> bool:
    shared = shared_area(one.box, other.box)
    smaller, larger = sorted(box_area(box) for box in (one.box, other.box))
    if (one.kind == Kind.TEXT) != (other.kind == Kind.TEXT):
        return shared > SELECTION.block_nms_overlap * larger
    return shared > SELECTION.nms_overlap * smaller
