"""Runs a line network over lines of any width."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays import Floats, Pixels
from ..hardware import autocast

MARGIN = 8  # blank columns before a line, and at least as many after it
WIDTH_STEP = 64
BATCH_COLUMNS = 8192


def padded_width(width: int) -> int:
    """Depends on the line alone, so that its reading does not change with its batch neighbours."""
    return -(-(width + 2 * MARGIN) // WIDTH_STEP) * WIDTH_STEP


def stack(inks: Sequence[Pixels], width: int, device: torch.device) -> Tensor:
    batch = np.zeros((len(inks), inks[0].shape[0], width, 1), np.uint8)
    for row, ink in zip(batch, inks, strict=True):
        row[:, MARGIN : MARGIN + ink.shape[1], 0] = ink
    return torch.from_numpy(batch).to(device).permute(0, 3, 1, 2) / 255


def frame_probabilities(network: nn.Module, inks: Sequence[Pixels]) -> list[Floats]:
    """For each line, an array of frames by classes. Frame 0 starts `MARGIN` columns before the line."""
    device = next(network.parameters()).device
    by_width = defaultdict(list)
    for number, ink in enumerate(inks):
        by_width[padded_width(ink.shape[1])].append(number)
    results: dict[int, Floats] = {}
    with torch.no_grad(), autocast(device):
        for width, numbers in by_width.items():
            size = max(1, BATCH_COLUMNS // width)
            for start in range(0, len(numbers), size):
                batch = numbers[start : start + size]
                scores = network(stack([inks[number] for number in batch], width, device))
                results.update(zip(batch, scores.float().softmax(2).cpu().numpy(), strict=True))
    return [results[number] for number in range(len(inks))]
