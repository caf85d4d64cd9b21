"""Runs a detection network on a page and settles its rival boxes."""

import pickle
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from ocrd_htrmix.arrays import Pixels
from ocrd_htrmix.errors import InputError
from ocrd_htrmix.hardware import keep_freed_memory
from ocrd_htrmix.store import StoredModel

from .boxes import box_iou, shared_area
from .classes import NOTES, Detection, Kind
from .networks import ARCHITECTURES, PageNetwork, PaperDetector

_HANDWRITING_ODDS = 2  # tidy handwriting is taken for print far more often than the reverse
_OTHER_THRESHOLD = 0.5  # for everything but notes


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


class Detector:
    def __init__(self, network: PageNetwork, device: torch.device) -> None:
        keep_freed_memory()
        self.wants_colour = network.wants_colour
        self._network = network.to(device, memory_format=torch.channels_last).eval()

    @torch.no_grad()
    def candidates(self, page: Pixels) -> list[Detection]:
        """All that the network finds with a confidence of 0.05 or more, best first, in the page's pixels."""
        prepared = self._network.prepare(page)
        found = self._network.run([prepared])[0]
        boxes = found["boxes"].cpu().numpy() * np.tile(np.divide(page.shape[1::-1], prepared.shape[1::-1]), 2)
        kinds = map(Kind, found["labels"].tolist())
        return list(map(Detection, kinds, boxes, found["scores"].tolist()))

    def detect(self, page: Pixels, threshold: float) -> list[Detection]:
        return settle(self.candidates(page), threshold)


def settle(candidates: Sequence[Detection], threshold: float) -> list[Detection]:
    """Keep the confident boxes, but none that shares most of its ink with a better one."""
    kept: list[Detection] = []
    for candidate in sorted((_pooled(one, candidates) for one in candidates), key=lambda one: -one.confidence):
        if candidate.confidence >= (threshold if candidate.kind in NOTES else _OTHER_THRESHOLD) and not any(
            _rivals(candidate, other) for other in kept
        ):
            kept.append(candidate)
    return kept


def _pooled(one: Detection, candidates: Sequence[Detection]) -> Detection:
    """Doubt between handwriting and print is no doubt that there is a note."""
    if one.kind not in NOTES:
        return one
    twins = (o for o in candidates if o.kind in NOTES and o.kind != one.kind and box_iou(o.box, one.box) > 0.6)
    other = max((twin.confidence for twin in twins), default=0)
    odds = _HANDWRITING_ODDS if one.kind == Kind.HANDWRITTEN else 1 / _HANDWRITING_ODDS
    return replace(one, confidence=min(1, one.confidence + other) if other <= odds * one.confidence else 0)


def _rivals(one: Detection, other: Detection) -> bool:
    shared = shared_area(one.box, other.box)
    smaller, larger = sorted(shared_area(box, box) for box in (one.box, other.box))
    if (one.kind == Kind.TEXT) != (other.kind == Kind.TEXT):  # a note may stand within a block's box
        return shared > 0.5 * larger
    return shared > 0.6 * smaller
