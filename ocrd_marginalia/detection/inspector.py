"""The stages that work in colour: the pen map adds finds, each find gets a second look, and the evidence is weighed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels, Points
from ocrd_htrcore.geometry.boxes import box_area, shared_area
from ocrd_htrcore.networks.graphs import Inference, graph_of
from ocrd_htrcore.networks.store import DESCRIPTION, StoredModel
from ocrd_htrcore.runtime.errors import InputError

from ..contrast import PAPER, balance_table
from .classes import Detection, Kind
from .finds import Find, gather_finds
from .look import CROPPING, Ink, window_on
from .penmap import CELL, MULTIPLE, Spot, map_scale

Calibration = Mapping[str, Sequence[float]]
"""For each case, the weights of a logistic regression on `Evidence.clues`."""

# A patch is a note on a print that only the pen map proposes.
NOTE_ON_PRINT, PATCH, NOTE_IN_MANUSCRIPT, MARK = "note on print", "patch", "note in manuscript", "mark"
UNCALIBRATED: Calibration = {
    NOTE_ON_PRINT: (-1.5, 0.6, 0.3, 0.3, 1, 0, 0),
    PATCH: (-2.5, 0.6, 0.5, 0, 0, 0, 0),
    NOTE_IN_MANUSCRIPT: (-0.5, 0.3, 0.1, 0.8, 1, 0, 0),
    MARK: (-1.5, 0.6, 0.5, 0, 0, 0, 0),
}
ROLE = "inspector"  # of the file with both networks in a model folder
_LOOK_CLUE = 1  # the index of the second look in `Evidence.clues`


@dataclass(frozen=True)
class InspectorSettings:
    """How the features of the calibration are computed. Stored calibrations were fitted with these values."""

    running_hand_posterior: float = 0.5  # above this, a cell of the pen map counts as a manuscript's text
    manuscript_share: float = 0.04  # of the cells; with more of such text, the page is a manuscript
    block_score: float = 0.5  # above this, a text block counts for the feature "lies in a text block"
    usual_size: float = 0.04  # the side of a find over that of the page, at which the size feature is 0
    log_size_range: tuple[float, float] = (-2, 1)  # the size feature is clipped to this
    max_posterior: float = 0.99  # scores are clipped to this and its complement, so no stage outvotes all others
    batch_size: int = 16  # windows in one pass of the second look
    remembered_windows: int = 128  # more than a page has finds
    halving_ratio: float = 1.7  # a page is halved while its side is more than this many times the one needed


INSPECTION = InspectorSettings()


@dataclass(frozen=True)
class Evidence:
    """What the stages say of one find: the input of the calibration for its `case`."""

    found: Detection
    case: str
    # The features of the regression:
    # 1 for the bias; the log odds of the second look, the map and the Faster R-CNN; the IoU of the last two;
    # the log of the find's size; and the share of it that lies in a text block.
    clues: Floats


def calibration_of(model: StoredModel | Path) -> Calibration | None:
    """None for a model that is a Faster R-CNN alone."""
    if isinstance(model, Path) or model.file(ROLE) is None:
        return None
    try:
        shapes = {case: len(weights) for case, weights in UNCALIBRATED.items()}
        return {case: np.array(model["calibration"][case], float).reshape(n).tolist() for case, n in shapes.items()}
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{model.folder / DESCRIPTION}: the entry 'calibration' is damaged") from None


def load_inspector(model: StoredModel | Path, device: str) -> "Inspector | None":
    if isinstance(model, Path) or not (calibration := calibration_of(model)):
        return None
    pen_map, look = (graph_of(model, f"{ROLE}.{name}", device) for name in ("pen_map", "look"))
    if pen_map and look:
        return Inspector(pen_map, look, calibration)
    from .colournets import InspectorNets

    return InspectorNets.load(model).inspector(calibration, device)


class _CloseView:
    """A page in RGB, no larger than the second look has use for."""

    def __init__(self, page: Pixels) -> None:
        pixels = _halved_down_to(page, CROPPING.max_page_side)
        self.pixels = pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
        self.table = balance_table(self.pixels)
        self._shrink = np.tile(np.divide(pixels.shape[1::-1], page.shape[1::-1]), 2)

    def window(self, box: Points) -> Pixels:
        return window_on(self.pixels, self.table, box * self._shrink)


class Inspector:
    """Finds handwritten notes and pen marks: adds the pen map's proposals to the Faster R-CNN's and rescores all."""

    def __init__(self, pen_map: Inference, look: Inference, calibration: Calibration) -> None:
        self._map_network, self._look_network, self._calibration = pen_map, look, calibration

    def __call__(self, page: Pixels, candidates: Sequence[Detection], least: float = 0) -> list[Detection]:
        """All that may be a handwritten note or a pen mark, with calibrated confidences."""
        return [weighed(evidence, self._calibration) for evidence in self.evidence(page, candidates, least)]

    def remembering(self) -> "Inspector":
        """One that does not run its networks again on a page that it has just seen."""
        look = _remembering(self._look_network, INSPECTION.remembered_windows)
        return Inspector(_remembering(self._map_network, 1), look, self._calibration)

    def evidence(self, page: Pixels, candidates: Sequence[Detection], least: float = 0) -> list[Evidence]:
        """`page` is RGB or grey, and `candidates` are the Faster R-CNN's.

        To save time, finds are left out if they would stay below the confidence `least` whatever the second look says.
        """
        view = _CloseView(page)
        spots, size = self._pen_map(view.pixels, view.table)
        running_hand = spots[Spot.RUNNING_HAND] > INSPECTION.running_hand_posterior
        is_manuscript = running_hand.mean() > INSPECTION.manuscript_share
        finds = gather_finds(candidates, spots, CELL * np.divide(page.shape[1::-1], size))
        blocks = [one.box for one in candidates if one.kind == Kind.TEXT and one.confidence > INSPECTION.block_score]
        unseen = [_evidence_before_look(find, is_manuscript, blocks, page.shape) for find in finds]
        unseen = [one for one in unseen if max(self._confidence_if(one, look) for look in (0, 1)) >= least]
        inks = self._classify([view.window(one.found.box) for one in unseen])
        return [
            _with_look(one, ink[Ink.MARK if one.case == MARK else Ink.HANDWRITING])
            for one, ink in zip(unseen, inks, strict=True)
        ]

    def _confidence_if(self, evidence: Evidence, look: float) -> float:
        return weighed(_with_look(evidence, look), self._calibration).confidence

    def emptiness(self, page: Pixels, boxes: Sequence[Points]) -> Floats:
        """For each box the probability that nothing was printed or written there."""
        return np.array(self._classify(list(map(_CloseView(page).window, boxes))))[:, Ink.NOTHING]

    def _pen_map(self, page: Pixels, table: Pixels) -> tuple[Floats, Points]:
        """The probabilities of each `Spot`, and the size to which the page was scaled for them."""
        width, height = size = np.maximum(np.multiply(page.shape[1::-1], map_scale(page.shape)), 1).astype(int)
        padded = np.full((1, *(-(-size[::-1] // MULTIPLE) * MULTIPLE), 3), PAPER, np.uint8)
        padded[0, :height, :width] = cv2.LUT(cv2.resize(_halved_down_to(page, np.sqrt(size.prod())), size), table)
        (spots,) = self._map_network(padded)
        return spots[0, :, : -(-height // CELL), : -(-width // CELL)], size

    def _classify(self, windows: list[Pixels]) -> list[Floats]:
        starts = range(0, len(windows), INSPECTION.batch_size)
        batches = (np.stack(windows[start : start + INSPECTION.batch_size]) for start in starts)
        return [ink for batch in batches for ink in self._look_network(batch)[0]]


def _remembering(network: Inference, count: int) -> Inference:
    """Keeps the results for the last `count` images."""

    @lru_cache(count)
    def result(shape: tuple[int, ...], content: bytes) -> Floats:
        return network(np.frombuffer(content, np.uint8).reshape(1, *shape).copy())[0][0]

    return lambda images: [np.stack([result(image.shape, image.tobytes()) for image in images])]


def weighed(evidence: Evidence, calibration: Calibration) -> Detection:
    """The find with its calibrated confidence."""
    confidence = float(1 / (1 + np.exp(-evidence.clues @ calibration[evidence.case])))
    return replace(evidence.found, confidence=confidence, in_manuscript=evidence.case == NOTE_IN_MANUSCRIPT)


def _evidence_before_look(
    find: Find, is_manuscript: bool, blocks: Sequence[Points], shape: tuple[int, ...]
) -> Evidence:
    """The clue of the second look is left at 0."""
    if find.found.kind == Kind.MARK:
        case = MARK
    elif is_manuscript:
        case = NOTE_IN_MANUSCRIPT
    else:
        case = NOTE_ON_PRINT if find.boxed > 0 else PATCH
    area = max(box_area(find.found.box), 1)
    boxed = _log_odds(find.boxed) if case in (NOTE_ON_PRINT, NOTE_IN_MANUSCRIPT) else 0
    log_size = np.log(np.sqrt(area / shape[0] / shape[1]) / INSPECTION.usual_size).clip(*INSPECTION.log_size_range)
    # Among crowded glosses, favouring large boxes would merge neighbours.
    size = 0 if case == NOTE_IN_MANUSCRIPT else log_size
    in_text = max((shared_area(find.found.box, block) for block in blocks), default=0) / area
    return Evidence(find.found, case, np.array([1, 0, _log_odds(find.mapped), boxed, find.agreement, size, in_text]))


def _with_look(evidence: Evidence, look: float) -> Evidence:
    clues = evidence.clues.copy()
    clues[_LOOK_CLUE] = _log_odds(look)
    return replace(evidence, clues=clues)


def _log_odds(probability: float) -> float:
    probability = min(max(probability, 1 - INSPECTION.max_posterior), INSPECTION.max_posterior)
    return float(np.log(probability / (1 - probability)))


def _halved_down_to(page: Pixels, side: float) -> Pixels:
    """Halved while its area stays near that of a square of `side`: halving is quick, and leaves no aliasing."""
    while np.sqrt(page.shape[0] * page.shape[1]) > INSPECTION.halving_ratio * side and min(page.shape[:2]) > 1:
        half = page.shape[1] // 2, page.shape[0] // 2
        page = cv2.resize(page[: 2 * half[1], : 2 * half[0]], half, interpolation=cv2.INTER_AREA)
    return page
