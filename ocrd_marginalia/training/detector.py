"""Trains or adapts the detector on real and synthesised pages."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ocrd_htrmix.errors import InputError
from ocrd_htrmix.hardware import pick_device
from ocrd_htrmix.store import StoredModel
from ocrd_htrmix.training.loop import Plan, fit
from ocrd_htrmix.training.stage import checkpoint_file

from ..catalog import DETECTOR
from ..detection.classes import NOTES, Kind
from ..detection.detector import Detector, load_network, settle
from ..detection.networks import ARCHITECTURES, CHANNELS, PageNetwork
from ..synthesis.pages import LabelledPage, Synthesiser
from .saving import save_trained
from .wear import wear

_PAGES_PER_SHARD = 2
_KIND_WEIGHTS = 1.0, 8.0, 8.0, 1.0, 4.0, 2.0, 4.0
_CELL = 8  # px


def train_detector(
    pages: Sequence[LabelledPage],
    synthesiser: Synthesiser | None,
    base: StoredModel | Path | None,
    architecture: str,
    plan: Plan,
    output: Path,
) -> None:
    notes = sum(found.kind in NOTES for page in pages for found in page.objects)
    if not notes and not synthesiser:
        raise InputError(f"no note is marked on any of the {len(pages)} pages")
    torch.manual_seed(plan.seed)
    network = load_network(base) if base else _from_imagenet(architecture)
    if base and not any(found.kind == Kind.TEXT for page in pages for found in page.objects):
        pages = _with_known_layout(pages, Detector(network, pick_device(plan.device)))
    resume = checkpoint_file(output, network, (plan, [page.objects for page in pages], bool(synthesiser)))
    # The second module names the kind of ink at each place. That loss teaches the features far sooner than boxes do.
    fit(
        nn.ModuleList([network, nn.Conv2d(CHANNELS, len(_KIND_WEIGHTS), 1)]),
        PageBatches(pages, synthesiser),
        None,
        plan,
        resume,
    )
    name = next(name for name, kind in ARCHITECTURES.items() if isinstance(network, kind))
    training = {
        "base": base.name if base else network.imagenet_name,
        "pages": len(pages),
        "notes": notes,
        "steps": plan.steps,
    }
    purpose = (
        f"A detector for `ocrd-marginalia-detect -P model FOLDER`: the network {name}, "
        f"trained from {training['base']} on {len(pages)} pages with {notes} notes."
    )
    save_trained(network, {"kind": DETECTOR, "network": name, "training": training}, purpose, output)


def _with_known_layout(pages: Sequence[LabelledPage], detector: Detector) -> list[LabelledPage]:
    """Where only notes are marked, the base model marks the rest, so that it does not unlearn the text blocks."""
    completed = []
    for page in pages:
        notes = [found for found in page.objects if found.kind in NOTES]
        layout = [found for found in detector.candidates(page.grey) if found.kind not in NOTES]
        completed.append(replace(page, objects=settle(notes + layout, 0)))
    return completed


def _from_imagenet(architecture: str) -> PageNetwork:
    network = ARCHITECTURES[architecture]()
    try:
        import timm
    except ImportError:
        raise InputError("--base none: starts from ImageNet weights, which needs timm (the extra 'train')") from None
    network.start_from_imagenet(timm.create_model(network.imagenet_name, pretrained=True).state_dict())
    return network


class PageBatches:
    """The Faster R-CNN losses on augmented pages. Pages with notes and those of small books come up more often."""

    def __init__(self, pages: Sequence[LabelledPage], synthesiser: Synthesiser | None) -> None:
        self._pages, self._synthesiser = pages, synthesiser
        sizes = Counter(page.book for page in pages)
        weights = [
            sizes[page.book] ** -0.5 * (2.5 if any(found.kind in NOTES for found in page.objects) else 1)
            for page in pages
        ]
        # Where there are both, prints get half of the turns: handwriting on print is scarce, and it is what we seek.
        is_print, shares = np.array([page.is_print for page in pages]), np.array(weights)
        shares /= np.where(is_print, shares[is_print].sum(), shares[~is_print].sum())
        self._weights = shares / shares.sum()

    def sample(self, random: np.random.Generator) -> LabelledPage:
        page = self._pages[random.choice(len(self._pages), p=self._weights)]
        if self._synthesiser:
            page = self._synthesiser(page, random)
        if random.random() < 0.1:
            width = page.grey.shape[1]
            mirrored = [
                replace(found, box=found.box[[2, 1, 0, 3]] * (-1, 1, -1, 1) + (width, 0) * 2) for found in page.objects
            ]
            page = replace(page, grey=np.ascontiguousarray(page.grey[:, ::-1]), objects=mirrored)
        return replace(page, grey=wear(page.grey, random))

    def __call__(self, modules: nn.Module, number: int, random: np.random.Generator) -> Tensor:
        # One by one: pages differ in shape, and padding them alike costs more than batching saves.
        losses = [self._loss(modules, self.sample(random), random) for _ in range(_PAGES_PER_SHARD)]
        return torch.stack(losses).mean()

    def _loss(self, modules: nn.Module, page: LabelledPage, random: np.random.Generator) -> Tensor:
        network, name_ink = modules.children()
        assert isinstance(network, PageNetwork)
        device = next(network.parameters()).device
        prepared = network.prepare(page.grey, random.uniform(0.75, 1.1))
        scale = np.tile(np.divide(prepared.shape[1::-1], page.grey.shape[::-1]), 2)
        boxes = np.clip(
            np.reshape([found.box for found in page.objects], (-1, 4)) * scale, 0, prepared.shape[1::-1] * 2
        )
        visible = (boxes[:, 2:] - boxes[:, :2]).min(1, initial=np.inf) >= 2
        corners = torch.tensor(boxes[visible], dtype=torch.float32, device=device)
        kinds = torch.tensor(np.array([found.kind for found in page.objects], int)[visible], device=device)
        target = {"boxes": corners[kinds > 0], "labels": kinds[kinds > 0], "unknown": corners[kinds == Kind.UNKNOWN]}
        losses = network.run([prepared], [target])
        if (planes := losses.pop("planes", None)) is not None:
            losses["ink"] = _ink_loss(name_ink(planes).float(), corners, kinds)
        return torch.stack(list(losses.values())).sum()


def _ink_loss(scores: Tensor, boxes: Tensor, kinds: Tensor) -> Tensor:
    truth = torch.zeros_like(scores[:, 0], dtype=torch.long)
    objects = zip((boxes / _CELL).round().int().tolist(), kinds.tolist(), strict=True)
    for (left, top, right, bottom), kind in sorted(objects, key=lambda item: (item[1] in NOTES, item[1])):
        truth[:, top:bottom, left:right] = kind
    weights = scores.new_tensor(_KIND_WEIGHTS)
    return nn.functional.cross_entropy(scores, truth, weights, ignore_index=Kind.UNKNOWN, reduction="none").mean()
