"""Trains the pen map and the second look, side by side on the same synthesised pages."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ocrd_htrcore.runtime.devices import pick_device
from ocrd_htrcore.runtime.hardware import core_count
from ocrd_htrcore.training.loop import Plan, fit

from ..detection.inspector import InspectorNets
from ..detection.penmap import Spot
from ..synthesis.pages import LabelledPage, Synthesiser
from .feed import Batches, fed
from .lessons import Lesson, lesson_from
from .turns import page_shares

_PAGES = {"cpu": 2, "cuda": 12}  # in a part batch
_WHOLE_PAGES = 5  # a CPU has time for them in one part batch of so many
_PRINT_SHARE = 0.68  # of the turns: handwriting on print is what we seek, and print comes in more kinds
_MAP_WEIGHT = 8  # of its mean loss per cell, which is small because most cells are plain
_DOUBT = 0.02  # label smoothing; without it the second look is sure of everything


def train_inspector(
    networks: InspectorNets,
    pages: Sequence[LabelledPage],
    synthesiser: Synthesiser,
    plan: Plan,
    checkpoint: Path | None = None,
    keep_statistics: bool = False,
) -> None:
    """`keep_statistics` freezes the batch norms, which a few pages of one book would mislead."""
    device, shares = pick_device(plan.device), page_shares(pages, _PRINT_SHARE)

    def make(number: int) -> Lesson:
        random = np.random.default_rng([plan.seed, number])
        chosen = [pages[k] for k in random.choice(len(pages), _PAGES[device.type], p=shares)]
        whole = device.type != "cpu" or number % _WHOLE_PAGES == 0
        lessons = [lesson_from(page, synthesiser(page, random), random, whole) for page in chosen]
        return Lesson(*map(np.concatenate, zip(*lessons, strict=True)))

    with fed(make, 0 if device.type == "cpu" else core_count() - 1) as batches:
        fit(networks, LessonLoss(batches, keep_statistics), None, plan, checkpoint)


class LessonLoss:
    def __init__(self, batches: Batches, keep_statistics: bool) -> None:
        self._batches, self._keep_statistics = batches, keep_statistics

    def __call__(self, networks: nn.Module, number: int, random: np.random.Generator) -> Tensor:
        assert isinstance(networks, InspectorNets)
        for module in networks.modules() if self._keep_statistics else []:
            if isinstance(module, nn.BatchNorm2d):
                module.eval()
        device = next(networks.parameters()).device
        frames, spots, weights, windows, inks = (torch.from_numpy(part).to(device) for part in self._batches(number))
        looks = networks.look(windows).log_softmax(1)
        look_loss = -(1 - _DOUBT) * _log_allowed(looks, inks).mean() - _DOUBT * looks.mean()
        return look_loss + _map_loss(networks.pen_map(frames).log_softmax(1), spots, weights)


def _log_allowed(scores: Tensor, labels: Tensor) -> Tensor:
    """The log of the probability that `scores` give to the classes whose bits are set in `labels`."""
    bits = torch.arange(scores.shape[1], device=scores.device, dtype=torch.uint8).view(-1, *[1] * (scores.ndim - 2))
    return scores.masked_fill(labels[:, None] >> bits & 1 == 0, -1e4).logsumexp(1)


def _map_loss(scores: Tensor, spots: Tensor, weights: Tensor) -> Tensor:
    """Cross entropy, and Dice's overlap for notes and for marks, which lifts them out of the mass of plain cells."""
    loss = -_MAP_WEIGHT * (_log_allowed(scores, spots) * weights).mean()
    for spot in Spot.NOTE, Spot.MARK:
        truth = spots == 1 << spot
        said = scores[:, spot].exp() * weights * (truth | (spots >> spot & 1 == 0))
        loss += 0.5 * (1 - (2 * (said * truth).sum() + 100) / (said.sum() + (truth * weights).sum() + 100))
    return loss
