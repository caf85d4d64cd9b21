"""Fits the weights that turn the stages' evidence into a confidence, on pages that they have not seen."""

from collections.abc import Iterator, Sequence

import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels, Points
from ocrd_htrcore.geometry.boxes import box_area, box_iou, shared_area
from ocrd_htrcore.imaging.pixels import as_grey, darkness
from ocrd_htrcore.runtime.console import progress_bar

from ..detection.classes import Detection, Kind
from ..detection.inspector import MARK, UNCALIBRATED, Calibration, Evidence
from ..detection.stages import DetectorStages
from ..synthesis.pages import LabelledPage, Synthesiser
from .lessons import worn

# A synthesised page has several notes, and most real ones have none. This keeps the odds those of a collection.
_SYNTHETIC_WEIGHT = 0.1
_PRIOR_WEIGHT = 2  # of the L2 penalty towards the starting weights; a case with few examples stays near them
_NEWTON_STEPS = 30
_INK = 35  # grey levels of darkness above which a pixel is ink
_PAPER_WINDOW = 21  # px in which darkness is measured against the paper
_MATCH_IOU = 0.5  # of boxes or of their ink, from which a note is right

Example = tuple[Evidence, bool, float]  # with whether the find is right, and its weight


def calibrate(
    detector: DetectorStages, pages: Sequence[LabelledPage], synthesiser: Synthesiser | None, seed: int
) -> Calibration:
    examples: list[Example] = []
    random = np.random.default_rng(seed)
    with progress_bar("calibrating", len(pages)) as advance:
        for page in pages:
            examples += _examples(detector, page, page.pixels(), page.objects, 1)
            if synthesiser and not page.is_manuscript:  # which have real notes enough
                canvas = synthesiser(page, random)
                examples += _examples(detector, page, worn(canvas, random), canvas.objects, _SYNTHETIC_WEIGHT)
            advance()
    return fit_calibration(examples)


def fit_calibration(examples: Sequence[Example]) -> Calibration:
    calibration = {}
    for case, start in UNCALIBRATED.items():
        own = [(evidence.clues, right, weight) for evidence, right, weight in examples if evidence.case == case]
        fitted = _logistic_regression(*map(np.array, zip(*own, strict=True)), start=np.array(start)) if own else start
        calibration[case] = np.round(fitted, 4).tolist()
    return calibration


def _examples(
    detector: DetectorStages, page: LabelledPage, pixels: Pixels, truth: Sequence[Detection], weight: float
) -> Iterator[Example]:
    assert detector.inspector
    ink = ink_of(pixels)
    for evidence in detector.inspector.evidence(pixels, detector.candidates(pixels)):
        right = is_right(evidence.found, truth, ink)
        if right is not None and not (evidence.case == MARK and page.is_manuscript):  # nobody labels marks there
            yield evidence, right, weight


def ink_of(pixels: Pixels) -> Pixels:
    return darkness(as_grey(pixels), _PAPER_WINDOW) > _INK


def is_right(found: Detection, truth: Sequence[Detection], ink: Pixels) -> bool | None:
    """A note must match a true one, and a mark touch one. None for the wrong kind of pen trace, or unlabelled ink."""
    for true in (true for true in truth if true.kind == found.kind and shared_area(found.box, true.box)):
        if (
            found.kind == Kind.MARK
            or max(box_iou(found.box, true.box), _ink_iou(found.box, true.box, ink)) >= _MATCH_IOU
        ):
            return True
    others = Kind.UNKNOWN, Kind.MARK if found.kind == Kind.HANDWRITTEN else Kind.HANDWRITTEN
    excused = sum(shared_area(found.box, true.box) for true in truth if true.kind in others)
    return None if excused > box_area(found.box) / 3 else False


def _ink_iou(one: Points, other: Points, ink: Pixels) -> float:
    """Zones are drawn loosely, so boxes that hold the same ink match too."""
    both = np.concatenate([np.maximum(one[:2], other[:2]), np.minimum(one[2:], other[2:])])
    boxes = np.maximum([one, other, both], 0).astype(int)
    first, second, shared = (int(ink[top:bottom, left:right].sum()) for left, top, right, bottom in boxes)
    return shared / max(first + second - shared, 1)


def _logistic_regression(clues: Floats, right: Floats, weights: Floats, *, start: Floats) -> Floats:
    fitted = start.astype(float)
    for _ in range(_NEWTON_STEPS):
        predicted = 1 / (1 + np.exp(-clues @ fitted))
        gradient = clues.T @ (weights * (predicted - right)) + _PRIOR_WEIGHT * (fitted - start)
        hessian = clues.T * (weights * predicted * (1 - predicted)) @ clues + _PRIOR_WEIGHT * np.eye(len(start))
        step = np.linalg.solve(hessian, gradient)
        fitted -= step / max(1, np.abs(step).max())
    return fitted
