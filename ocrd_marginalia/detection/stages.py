"""Runs the stages of a detector on a page and settles their rival boxes."""

import pickle
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.geometry.boxes import box_area, box_iou, shared_area
from ocrd_htrcore.networks.inference import prepare_for_inference
from ocrd_htrcore.networks.store import StoredModel
from ocrd_htrcore.runtime.errors import InputError

from .classes import NOTES, PEN, Detection, Kind
from .inspector import Inspector, load_inspector
from .networks import ARCHITECTURES, CompactDetector, PageNetwork, PaperDetector

_HANDWRITING_ODDS = 2  # tidy handwriting is taken for print far more often than the reverse
_OTHER_THRESHOLD = 0.5  # for everything but notes and marks
_CALIBRATED_THRESHOLD = 0.5  # more likely a note than not
_BOXES_THRESHOLD = 0.6  # a Faster R-CNN alone is surer than it should be
_FOLIO_IOU = 0.3  # from which a page number is the same ink as a mark


def load_network(model: StoredModel | Path) -> PageNetwork:
    if isinstance(model, StoredModel):
        if model["network"] not in ARCHITECTURES:
            raise InputError(f"model {model.folder}: unknown network {model['network']}")
        network: PageNetwork = ARCHITECTURES[model["network"]]()
        model.load_into(network)
        return network
    network = PaperDetector()
    try:
        network.load_state_dict(torch.load(model, "cpu", weights_only=True))
    except (pickle.UnpicklingError, RuntimeError, EOFError, TypeError, KeyError, IndexError, OSError):
        raise InputError(f"model {model}: not a state dict of a two-class fasterrcnn_resnet50_fpn") from None
    return network


class DetectorStages:
    def __init__(self, network: PageNetwork, inspector: Inspector | None, device: torch.device) -> None:
        self._network = network.to(device, memory_format=torch.channels_last).eval()
        self.inspector = inspector
        self.threshold = _CALIBRATED_THRESHOLD if inspector else _BOXES_THRESHOLD  # where none is given

    @classmethod
    def load(cls, model: StoredModel | Path, device: torch.device) -> "DetectorStages":
        network, stages = load_network(model), load_inspector(model)
        if isinstance(network, CompactDetector):
            network.backbone = prepare_for_inference(network.backbone, device)
        return cls(network, Inspector(*stages, device) if stages else None, device)

    @torch.no_grad()
    def candidates(self, page: Pixels) -> list[Detection]:
        """All that the Faster R-CNN finds with a confidence of 0.05 or more, best first, in the page's pixels."""
        prepared = self._network.prepare(page)
        found = self._network.run([prepared])[0]
        boxes = found["boxes"].cpu().numpy() * np.tile(np.divide(page.shape[1::-1], prepared.shape[1::-1]), 2)
        kinds = map(Kind, found["labels"].tolist())
        return list(map(Detection, kinds, boxes, found["scores"].tolist()))

    def detect(self, page: Pixels, threshold: float, candidates: list[Detection] | None = None) -> list[Detection]:
        """On an RGB or grey page. `candidates` saves running the Faster R-CNN again."""
        candidates = self.candidates(page) if candidates is None else candidates
        if self.inspector is None:
            return settle(candidates, threshold)
        return settle_inspected(self.inspector(page, candidates, threshold), candidates, threshold)


def settle(candidates: Sequence[Detection], threshold: float) -> list[Detection]:
    """Keep the confident boxes, but none that shares most of its ink with a better one."""
    return _thinned([_pooled(one, candidates, _HANDWRITING_ODDS) for one in candidates], threshold)


def settle_inspected(pens: Sequence[Detection], candidates: Sequence[Detection], threshold: float) -> list[Detection]:
    """Handwriting and marks are the inspector's `pens`, which win over all else. The rest is the Faster R-CNN's."""
    kept = _thinned(pens, threshold)
    sure = [pen for pen in kept if pen.confidence >= _OTHER_THRESHOLD]
    others = [_pooled(one, candidates, 1) for one in candidates if one.kind != Kind.HANDWRITTEN]
    others = [one for one in others if not any(_is_ink_of(pen, one) for pen in sure)]
    return sorted(kept + _thinned(others, threshold), key=lambda one: -one.confidence)


def _is_ink_of(pen: Detection, other: Detection) -> bool:
    """Underlining does not unmake the printed note or title that it marks."""
    return _rivals(pen, other) and (pen.kind != Kind.MARK or box_iou(pen.box, other.box) > _FOLIO_IOU)


def _thinned(found: Sequence[Detection], threshold: float) -> list[Detection]:
    kept: list[Detection] = []
    for one in sorted(found, key=lambda one: -one.confidence):
        least = threshold if one.kind in NOTES + PEN else _OTHER_THRESHOLD
        if one.confidence >= least and not any(_rivals(one, other) for other in kept):
            kept.append(one)
    return kept


def _pooled(one: Detection, candidates: Sequence[Detection], handwriting_odds: float) -> Detection:
    """Doubt between handwriting and print is no doubt that there is a note."""
    if one.kind not in NOTES:
        return one
    twins = (o for o in candidates if o.kind in NOTES and o.kind != one.kind and box_iou(o.box, one.box) > 0.6)
    other = max((twin.confidence for twin in twins), default=0)
    odds = handwriting_odds if one.kind == Kind.HANDWRITTEN else 1 / handwriting_odds
    return replace(one, confidence=min(1, one.confidence + other) if other <= odds * one.confidence else 0)


def _rivals(one: Detection, other: Detection) -> bool:
    shared = shared_area(one.box, other.box)
    smaller, larger = sorted(box_area(box) for box in (one.box, other.box))
    if (one.kind == Kind.TEXT) != (other.kind == Kind.TEXT):  # a note may stand within a block's box
        return shared > 0.5 * larger
    return shared > 0.6 * smaller
