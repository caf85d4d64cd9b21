"""Precision, recall, average precision and the IoU measure of Cheng et al. 2024."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ocrd_htrcore.arrays import Points
from ocrd_htrcore.geometry.boxes import box_iou

from .classes import Detection


@dataclass(frozen=True)
class ScoringSettings:
    """The constants of the measures. Those named `paper` belong to the IoU measure of Cheng et al."""

    match_iou: float = 0.5  # from which a detection is a true positive
    paper_frame: tuple[int, int] = (500, 350)  # px; the width and height in which boxes are compared
    paper_score_threshold: float = 0.05  # detections above this count
    paper_nms_iou: float = 0.1  # above this, the weaker of two detections is dropped


SCORING = ScoringSettings()


@dataclass(frozen=True)
class PageResult:
    """The ground truth and the detections of one class on one page."""

    truth: Points  # boxes
    found: list[Detection]  # best first
    paper_iou: float | None

    def hits(self) -> list[bool]:
        """For each detection, whether it matches a true box that no better detection has taken."""
        free, hits = list(self.truth), []
        for found in self.found:
            overlaps = [box_iou(found.box, box) for box in free]
            hits.append(max(overlaps, default=0) >= SCORING.match_iou)
            if hits[-1]:
                del free[int(np.argmax(overlaps))]
        return hits


def paper_iou(truth: Points, candidates: Sequence[Detection], shape: tuple[int, ...]) -> float | None:
    """Each true box's best IoU in a 500 x 350 frame, summed and divided by the larger count. None without boxes."""
    scale = np.tile(np.divide(SCORING.paper_frame, shape[1::-1]), 2)
    kept: list[Points] = []
    for box in (found.box * scale for found in candidates if found.confidence > SCORING.paper_score_threshold):
        if all(box_iou(box, other) <= SCORING.paper_nms_iou for other in kept):
            kept.append(box)
    inclusive = np.array([0, 0, 1, 1])  # the measure counts the last row and column as part of a box
    best = [max((box_iou(box + inclusive, other + inclusive) for other in kept), default=0) for box in truth * scale]
    return sum(best) / max(len(truth), len(kept)) if len(truth) else None


def summary(pages: Sequence[PageResult], threshold: float) -> dict[str, float | None]:
    pairs = [(found.confidence, hit) for page in pages for found, hit in zip(page.found, page.hits(), strict=True)]
    confidences, hits = np.reshape(sorted(pairs, reverse=True), (-1, 2)).T
    wanted, reported = sum(len(page.truth) for page in pages), int((confidences >= threshold).sum())
    precisions = np.maximum.accumulate((np.cumsum(hits) / np.arange(1, len(hits) + 1))[::-1])[::-1]
    flagged = {
        has_notes: [
            any(f.confidence >= threshold for f in page.found) for page in pages if (len(page.truth) > 0) == has_notes
        ]
        for has_notes in (True, False)
    }
    ious = [page.paper_iou for page in pages if page.paper_iou is not None]
    return {
        "notes": wanted,
        "precision": _ratio(hits[:reported].sum(), reported),
        "recall": _ratio(hits[:reported].sum(), wanted),
        "f1": _ratio(2 * hits[:reported].sum(), wanted + reported),
        "average_precision": _ratio(precisions @ hits, wanted),
        "pages_flagged": _ratio(sum(flagged[True]), len(flagged[True])),
        "false_alarm_pages": _ratio(sum(flagged[False]), len(flagged[False])),
        "paper_iou": _ratio(sum(ious), len(ious)),
    }


def _ratio(part: float, whole: float) -> float | None:
    return round(float(part / whole), 4) if whole else None
