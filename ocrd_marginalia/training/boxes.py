"""Trains or adapts the Faster R-CNN on real and synthesised pages."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.geometry.boxes import bounds
from ocrd_htrcore.imaging.pixels import as_grey
from ocrd_htrcore.training.loop import Plan, fit

from ..detection.classes import NOTES, Detection, Kind
from ..detection.networks import CHANNELS, PageNetwork
from ..synthesis.pages import LabelledPage, Synthesiser
from .scanning import scanned
from .turns import page_shares

_PAGES_PER_SHARD = 2
_KIND_WEIGHTS = 1.0, 8.0, 8.0, 1.0, 4.0, 2.0, 4.0  # by `Kind`, in the auxiliary loss
_CELL = 8  # px; the stride of the finest features
_PRINT_SHARE = 0.5  # of the pages drawn: handwriting on print is scarce, and it is what we seek
_SLACK = 0.003, 0.008  # of the page's height; people draw zones loosely, and so must the synthesiser


def train_boxes(
    network: PageNetwork, pages: Sequence[LabelledPage], synthesiser: Synthesiser | None, plan: Plan, checkpoint: Path
) -> None:
    # An auxiliary head classifies each cell by `Kind`. Its loss trains the features far sooner than boxes do.
    modules = nn.ModuleList([network, nn.Conv2d(CHANNELS, len(_KIND_WEIGHTS), 1)])
    fit(modules, PageBatches(pages, synthesiser), None, plan, checkpoint)


class PageBatches:
    """The Faster R-CNN losses on augmented pages."""

    def __init__(self, pages: Sequence[LabelledPage], synthesiser: Synthesiser | None) -> None:
        self._pages, self._synthesiser, self._shares = pages, synthesiser, page_shares(pages, _PRINT_SHARE)

    def sample(self, random: np.random.Generator) -> tuple[Pixels, list[Detection]]:
        page = self._pages[random.choice(len(self._pages), p=self._shares)]
        canvas = self._synthesiser(page, random) if self._synthesiser else page.canvas()
        objects = [_loosened(found, canvas.side, random) for found in canvas.objects if found.kind != Kind.MARK]
        grey = as_grey(scanned(canvas.pixels, canvas.original, random))
        if random.random() < 0.1:
            mirrored = [found.moved(np.array([-1, 1]), (canvas.width, 0)) for found in objects]
            return np.ascontiguousarray(grey[:, ::-1]), mirrored
        return grey, objects

    def __call__(self, modules: nn.Module, number: int, random: np.random.Generator) -> Tensor:
        # One by one: pages differ in shape, and padding them alike costs more than batching saves.
        losses = [self._loss(modules, *self.sample(random), random) for _ in range(_PAGES_PER_SHARD)]
        return torch.stack(losses).mean()

    def _loss(self, modules: nn.Module, grey: Pixels, objects: list[Detection], random: np.random.Generator) -> Tensor:
        network, auxiliary_head = modules.children()
        assert isinstance(network, PageNetwork)
        device = next(network.parameters()).device
        prepared = network.prepare(grey, random.uniform(0.75, 1.1))
        scale = np.tile(np.divide(prepared.shape[1::-1], grey.shape[::-1]), 2)
        boxes = np.clip(np.reshape([found.box for found in objects], (-1, 4)) * scale, 0, prepared.shape[1::-1] * 2)
        visible = (boxes[:, 2:] - boxes[:, :2]).min(1, initial=np.inf) >= 2
        corners = torch.tensor(boxes[visible], dtype=torch.float32, device=device)
        kinds = torch.tensor(np.array([found.kind for found in objects], int)[visible], device=device)
        target = {"boxes": corners[kinds > 0], "labels": kinds[kinds > 0], "unknown": corners[kinds == Kind.UNKNOWN]}
        losses = network.run([prepared], [target])
        if (planes := losses.pop("planes", None)) is not None:
            losses["ink"] = _ink_loss(auxiliary_head(planes).float(), corners, kinds)
        return torch.stack(list(losses.values())).sum()


def _loosened(found: Detection, side: float, random: np.random.Generator) -> Detection:
    """Pad the box of a pasted object, known by its fitting the outline exactly, as an annotator would."""
    if found.outline is None or (bounds(found.outline) != found.box).any():
        return found
    return Detection(found.kind, found.box + random.uniform(*_SLACK, 4) * side * (-1, -1, 1, 1))


def _ink_loss(scores: Tensor, boxes: Tensor, kinds: Tensor) -> Tensor:
    truth = torch.zeros_like(scores[:, 0], dtype=torch.long)
    objects = zip((boxes / _CELL).round().int().tolist(), kinds.tolist(), strict=True)
    notes_last = sorted(objects, key=lambda item: (item[1] in NOTES, item[1]))  # so they overwrite the text around
    for (left, top, right, bottom), kind in notes_last:
        truth[:, top:bottom, left:right] = kind
    weights = scores.new_tensor(_KIND_WEIGHTS)
    return nn.functional.cross_entropy(scores, truth, weights, ignore_index=Kind.UNKNOWN, reduction="none").mean()
