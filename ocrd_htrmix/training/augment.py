"""Random distortion, degradation and binarisation of a batch of lines, on the device that trains on them."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ocrd_htrcore.arrays import Pixels

_CLEAN_SHARE = 0.12
_SHORT = 5  # line heights; the scale of a shorter line is less sure, and a binder may have trimmed it


class _Dice:
    """Random numbers for each line of a batch, shaped to broadcast over its pixels."""

    def __init__(self, count: int, seed: int, device: torch.device) -> None:
        self._count, self._device, self._generator = count, device, torch.Generator(device).manual_seed(seed)

    def uniform(self, low: float, high: float, rows: int = 1, columns: int = 1) -> Tensor:
        return self._empty(rows, columns).uniform_(low, high, generator=self._generator)

    def normal(self, deviation: float, rows: int = 1, columns: int = 1) -> Tensor:
        return self._empty(rows, columns).normal_(0, deviation, generator=self._generator)

    def chance(self, share: float) -> Tensor:
        """1 for about that share of the lines, else 0."""
        return (self.uniform(0, 1) < share).float()

    def cloud(self, like: Tensor, cell: int) -> Tensor:
        """Smooth noise from 0 to 1, with patches of `cell` pixels."""
        return _resized(self.uniform(0, 1, like.shape[2] // cell + 1, like.shape[3] // cell + 1), like.shape[2:])

    def _empty(self, rows: int, columns: int) -> Tensor:
        return torch.empty(self._count, 1, rows, columns, device=self._device)


def augmented(
    inks: Sequence[Pixels],
    widths: Sequence[int],
    shape: tuple[int, int],
    margin: int,
    random: np.random.Generator,
    device: torch.device,
) -> Tensor:
    """A batch (line, 1, *shape) from 0 to 1, in which each line starts at `margin` and has its new width."""
    batch = np.zeros((len(inks), 1, len(inks[0]), max(ink.shape[1] for ink in inks)), np.uint8)
    for slot, ink in zip(batch, inks, strict=True):
        slot[0, :, : ink.shape[1]] = ink
    sizes = torch.tensor([[ink.shape[1] for ink in inks], list(widths)], dtype=torch.float32)
    old, new = sizes.to(device, non_blocking=True)[..., None, None, None]
    dice = _Dice(len(inks), int(random.integers(2**62)), device)
    with torch.autocast(device.type, enabled=False):
        changed, columns = dice.chance(1 - _CLEAN_SHARE), torch.arange(shape[1], device=device) - margin
        source = torch.from_numpy(batch).to(device, non_blocking=True) / 255
        lines = _distorted(source, old, new, columns, shape[0], changed, dice)
        worn = _degraded(_trimmed(lines, columns, new, dice), dice, random.uniform(0.4, 0.85))
        return lines.lerp(worn, changed) * ((columns >= 0) & (columns < new))


def _distorted(
    source: Tensor, old: Tensor, new: Tensor, columns: Tensor, height: int, changed: Tensor, dice: _Dice
) -> Tensor:
    """With another slant, letter size and share of the x-height, and a wobble. Shifts are in line heights."""
    shape, knots = (height, len(columns)), 2 * len(columns) // height + 2
    rows = ((torch.arange(height, device=columns.device) + 0.5) / height - 0.5)[:, None]
    unsure = 1 + 0.5 * (new < _SHORT * height)
    wobble, slant = dice.uniform(0, 0.04), dice.normal(0.25)
    across = rows * slant + wobble * _resized(dice.normal(1, 3, knots) + dice.normal(1, 1, knots), shape)
    size = (unsure * dice.normal(0.15)).exp() + 2 * wobble * _resized(dice.normal(1, 1, knots), shape)
    down = rows * (size - 1) + unsure * dice.normal(0.027) + dice.normal(0.018) * (2 * torch.pi * rows).sin()
    down = down + 0.7 * wobble * _resized(dice.normal(1, 3, knots), shape)
    spare = changed * (1 + slant.abs() * source.shape[2] / 5)  # so that a slanted first letter stays whole
    x = (columns + 0.5) / new * (old + 2 * spare) - spare + changed * across * source.shape[2]
    grid = torch.stack([2 * x / source.shape[3] - 1, 2 * (rows + changed * down)], -1)
    return functional.grid_sample(source, grid[:, 0], "bicubic", align_corners=False).clamp_(0, 1)


def _trimmed(lines: Tensor, columns: Tensor, widths: Tensor, dice: _Dice) -> Tensor:
    """Tight outlines clip ascenders and descenders, and the page's edge clips part of a note's outer letter."""
    height = lines.shape[2]
    rows = torch.arange(height, device=lines.device)[:, None] / height
    top, bottom = (dice.chance(0.1) * dice.uniform(0.05, 0.27) for _ in range(2))
    left, right = (dice.chance(0.12) * dice.uniform(0, 0.2) * height * (widths > height) for _ in range(2))
    return lines * ((rows >= top) & (rows < 1 - bottom)) * ((columns >= left) & (columns < widths - right))


def _degraded(lines: Tensor, dice: _Dice, low_resolution: float) -> Tensor:
    """Worn as pens, paper and scanners do it."""
    height, width = shape = lines.shape[2:]
    lines = lines.lerp(_spread(lines), dice.chance(0.17) * dice.uniform(0.3, 1))  # a broader pen
    lines = lines.lerp(-_spread(-lines), dice.chance(0.17) * dice.uniform(0.3, 0.9))  # a finer one
    lines = torch.maximum(lines, _intruders(lines, dice))
    rows = torch.arange(height, device=lines.device)[:, None]
    course = height * _resized(dice.uniform(0.65, 0.85, 1, 2), (1, width))
    underline = (1.2 - (rows - course).abs()).clamp(0, 1) * dice.chance(0.06) * dice.uniform(0.3, 1)
    lines = torch.maximum(lines, underline * (_resized(dice.uniform(0, 1, 1, 4), (1, width)) > 0.35))
    small = max(1, round(height * low_resolution)), max(1, round(width * low_resolution))
    blurred = _resized(functional.interpolate(lines, small, mode="bilinear", antialias=True), shape)
    lines = lines.lerp(blurred, dice.chance(0.22))
    # Cutting a line restores its contrast, however fine or blurred its strokes.
    black = lines.amax(2, keepdim=True).topk(min(width, 12), 3).values[..., -1:]
    lines = (lines / black.clamp(min=0.4)).clamp_(max=1)
    lines = lines * (1 + dice.chance(0.3) * (0.7 * dice.cloud(lines, 8) - 0.45))  # uneven ink
    stains = ((dice.cloud(lines, 16) - 0.7) * dice.uniform(1, 5)).clamp(0, 0.7) * dice.chance(0.08)
    grain = dice.cloud(lines, 1).lerp(dice.cloud(lines, 3), dice.uniform(0, 1))
    lines = (lines + stains + grain * dice.chance(0.35) * dice.uniform(0.03, 0.28)).clamp_(0, 1)
    # A soft threshold, since a bitonal scan has more pixels than the line image.
    bitonal = ((lines - dice.uniform(0.25, 0.55)) * dice.uniform(2.5, 8) + 0.5).clamp_(0, 1)
    return lines.pow(dice.normal(0.25).exp()).lerp(bitonal, dice.chance(0.15))


def _intruders(lines: Tensor, dice: _Dice) -> Tensor:
    """Other lines of the batch play the neighbours above and below, and the back of the leaf."""
    height, intruders = lines.shape[2], torch.zeros_like(lines)
    for side in 1, -1:
        rows = torch.arange(height, device=lines.device)[:, None] + (side * height * dice.uniform(0.55, 0.8)).long()
        shown = dice.chance(0.17) * ((rows >= 0) & (rows < height))
        intruders += shown * lines.roll(side, 0).gather(2, rows.clamp(0, height - 1).expand_as(lines))
    back = functional.avg_pool2d(lines.roll(2, 0).flip(3), 3, 1, 1)
    return torch.maximum(intruders, back * dice.chance(0.1) * dice.uniform(0.1, 0.45))


def _spread(lines: Tensor) -> Tensor:
    """The highest value of each 2 x 2 pixels."""
    lines = torch.maximum(lines, lines.roll(1, 3))
    return torch.maximum(lines, lines.roll(1, 2))


def _resized(planes: Tensor, shape: Sequence[int]) -> Tensor:
    return functional.interpolate(planes, tuple(shape), mode="bilinear")
