"""The pen map: a small U-Net that says for each spot of a colour page whether a pen has been there, and why."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from torch import Tensor, nn

from ocrd_htrcore.networks.blocks import Residual, convolution

from ..contrast import balanced_planes

CELL = 4  # px of the scaled page in a cell of the map
MULTIPLE = 64  # px; the stride of the coarsest level, to a multiple of which pages are padded


@dataclass(frozen=True)
class MapScaleSettings:
    """The size at which the pen map sees a page."""

    area: int = 860_000  # px; a gloss between the lines is then still some 5 px high
    max_length: int = 2400  # px of the longer edge, which limits a narrow strip


MAP_SCALE = MapScaleSettings()


class Spot(IntEnum):
    """The map's classes."""

    OTHER = 0  # paper, print and all that is on a page by accident
    RUNNING_HAND = 1  # the text of a manuscript
    NOTE = 2
    MARK = 3


def map_scale(shape: tuple[int, ...]) -> float:
    """By area, so that a double page or a tall strip keeps its script as large as a single page does."""
    return min(float(np.sqrt(MAP_SCALE.area / shape[0] / shape[1])), MAP_SCALE.max_length / max(shape[:2]))


class PenMapNet(nn.Module):
    """Semantic segmentation of a colour page into `Spot` classes, one for each `CELL` x `CELL` px."""

    def __init__(self) -> None:
        super().__init__()
        widths = 32, 64, 96, 128, 128
        self.down = nn.ModuleList([nn.Sequential(convolution(3, widths[0], CELL, 6), Residual(widths[0]))])
        for inputs, outputs, depth in zip(widths, widths[1:], (2, 2, 2, 3), strict=False):
            self.down.append(nn.Sequential(convolution(inputs, outputs, 2), *(Residual(outputs) for _ in range(depth))))
        self.narrow = nn.ModuleList(
            convolution(wide, slim, kernel=1) for slim, wide in zip(widths, widths[1:], strict=False)
        )
        self.up = nn.ModuleList(Residual(width) for width in widths[:-1])
        self.classify = nn.Conv2d(widths[0], len(Spot), 1)
        self.classify.bias = nn.Parameter(Tensor([3, 0, -1, -1]))  # a prior: notes and marks are rare

    def forward(self, pages: Tensor) -> Tensor:
        """Scores for each `Spot`, from balanced RGB bytes whose sides are multiples of `MULTIPLE`."""
        levels = [balanced_planes(pages)]
        for stage in self.down:
            levels.append(stage(levels[-1]))
        planes = levels.pop()
        for narrow, up in reversed(list(zip(self.narrow, self.up, strict=True))):
            planes = up(levels.pop() + nn.functional.interpolate(narrow(planes), scale_factor=2))
        return self.classify(planes).float()
