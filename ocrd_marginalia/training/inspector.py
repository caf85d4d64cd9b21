"""Trains the pen map and the second look, side by side on the same synthesised pages."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ocrd_htrcore.runtime.devices import pick_device
from ocrd_htrcore.runtime.hardware import core_count
from ocrd_htrcore.training.loop import Plan, fit

from ..detection.colournets import InspectorNets
from ..detection.penmap import Spot
from ..synthesis.pages import LabelledPage, Synthesiser
from .feed import Batches, fed
from .lessons import Lesson, any_of, lesson_from
from .turns import page_shares

_PAGES = {"cpu": 2, "cuda": 12}  # in a part batch
_WHOLE_PAGES = 5  # on a CPU, one part batch in so many shows whole pages, and the others crops
_PRINT_SHARE = 0.68  # of the pages drawn: handwriting on print is what we seek, and print comes in more kinds
_MAP_WEIGHT = 8  # of its mean loss per cell, which is small because most cells are plain
_DICE_WEIGHT = 0.5
_DICE_SMOOTHING = 100  # cells; keeps the Dice loss steady in a batch with hardly any pen
_LABEL_SMOOTHING = 0.02  # without it the second look is overconfident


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
        chosen = [pages[k] for k in random.choice(len(pages), _PAGES[device], p=shares).tolist()]
        whole = device != "cpu" or number % _WHOLE_PAGES == 0
        lessons = [lesson_from(page, synthesiser(page, random), random, whole) for page in chosen]
        return Lesson(*map(np.concatenate, zip(*lessons, strict=True)))

    with fed(make, 0 if device == "cpu" else core_count() - 1) as batches:
        fit(networks, LessonLoss(batches, keep_statistics), None, plan, checkpoint)


class LessonLoss:
    """The sum of the losses of the second look and the pen map on a numbered batch of lessons."""

    def __init__(self, batches: Batches, keep_statistics: bool) -> None:
        self._batches, self._keep_statistics = batches, keep_statistics

    def __call__(self, networks: nn.Module, number: int, random: np.random.Generator) -> Tensor:
        assert isinstance(networks, InspectorNets)
        if self._keep_statistics:
            for module in networks.modules():
                if isinstance(module, nn.BatchNorm2d):
                    module.eval()
        device = next(networks.parameters()).device
        frames, spots, weights, windows, inks = (torch.from_numpy(part).to(device) for part in self._batches(number))
        looks = networks.look(windows).log_softmax(1)
        look_loss = -(1 - _LABEL_SMOOTHING) * _log_allowed(looks, inks).mean() - _LABEL_SMOOTHING * looks.mean()
        return look_loss + _map_loss(networks.pen_map(frames).log_softmax(1), spots, weights)


def _log_allowed(scores: Tensor, labels: Tensor) -> Tensor:
    """The log of the probability that `scores` give to the classes whose bits are set in `labels`."""
    bits = torch.arange(scores.shape[1], device=scores.device, dtype=torch.uint8).view(-1, *[1] * (scores.ndim - 2))
    is_ruled_out = (labels[:, None] >> bits) & 1 == 0
    return scores.masked_fill(is_ruled_out, -1e4).logsumexp(1)


def _map_loss(scores: Tensor, spots: Tensor, weights: Tensor) -> Tensor:
    """Cross entropy, and Dice's overlap for notes and for marks, which lifts them out of the mass of plain cells."""
    loss = -_MAP_WEIGHT * (_log_allowed(scores, spots) * weights).mean()
    for spot in Spot.NOTE, Spot.MARK:
        truth, is_ruled_out = spots == any_of(spot), spots & any_of(spot) == 0
        predicted = scores[:, spot].exp() * weights * (truth | is_ruled_out)  # ambiguous cells do not count
        overlap, total = (predicted * truth).sum(), predicted.sum() + (truth * weights).sum()
        loss += _DICE_WEIGHT * (1 - (2 * overlap + _DICE_SMOOTHING) / (total + _DICE_SMOOTHING))
    return loss
