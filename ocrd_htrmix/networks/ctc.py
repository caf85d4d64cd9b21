"""Line networks for CTC: ours, and Calamari's three."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from .blocks import Dropout, Residual, convolution


class LineNetwork(nn.Module):
    """Maps lines (batch, 1, height, width) to class scores (batch, width / stride, classes)."""

    height: int
    stride: int

    def heads(self, lines: Tensor) -> list[Tensor]:
        """The scores, followed by any that only help training."""
        raise NotImplementedError

    def forward(self, lines: Tensor) -> Tensor:
        return self.heads(lines)[0]


class CompactNetwork(LineNetwork):
    """Strided convolutions and two BiLSTMs that take one step for every two output frames."""

    height = 40
    stride = 4

    def __init__(self, classes: int, width: int = 320) -> None:
        super().__init__()
        self.features = nn.Sequential(
            convolution(1, 24, 2, kernel=4),
            convolution(24, 64, 2),
            Residual(64),
            convolution(64, 128, 2),
            Residual(128),
            Residual(128),
        )
        self.project = nn.Sequential(nn.Linear(128 * 5, width), nn.LayerNorm(width))
        self.recurrent = nn.ModuleList(nn.LSTM(width, width // 2, bidirectional=True) for _ in range(2))
        self.dropouts = nn.ModuleList(Dropout(0.1) for _ in self.recurrent)
        self.unfold = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * 192), nn.GELU())
        self.classify = nn.Linear(192, classes)
        self.early_classify = nn.Linear(width // 2, classes)

    def heads(self, lines: Tensor) -> list[Tensor]:
        batch = len(lines)
        early = self.project(self.features(lines).permute(3, 0, 2, 1).flatten(2))
        steps = early
        for layer, dropout in zip(self.recurrent, self.dropouts, strict=True):
            steps = steps + layer(dropout(steps))[0]
        scores = [self.classify(self.unfold(steps).transpose(0, 1).reshape(batch, 2 * len(steps), -1))]
        if self.training:
            # A loss before the LSTMs speeds up learning and keeps each peak above its letter.
            scores.append(self.early_classify(early.transpose(0, 1).reshape(batch, 2 * len(steps), -1)))
        return scores


class CalamariNetwork(LineNetwork):
    """Convolutions, then BiLSTMs whose two directions are concatenated or summed."""

    height = 48

    def __init__(self, classes: int, features: nn.Sequential, units: list[int], summed: bool = False) -> None:
        super().__init__()
        self.features, self.summed = features, summed
        _, channels, rows, columns = features(torch.zeros(1, 1, self.height, 64)).shape
        self.stride = 64 // columns
        sizes = [channels * rows, *(count if summed else 2 * count for count in units)]
        self.recurrent = nn.ModuleList(nn.LSTM(sizes[k], count, bidirectional=True) for k, count in enumerate(units))
        self.dropouts = nn.ModuleList(Dropout(0.5 if summed or k == len(units) - 1 else 0) for k in range(len(units)))
        self.classify = nn.Linear(sizes[-1], classes)

    def heads(self, lines: Tensor) -> list[Tensor]:
        steps = self.features(lines).permute(3, 0, 2, 1).flatten(2)
        for layer, dropout in zip(self.recurrent, self.dropouts, strict=True):
            steps = layer(steps)[0]
            steps = dropout(steps.unflatten(2, (2, -1)).sum(2) if self.summed else steps)
        return [self.classify(steps.transpose(0, 1))]


def _pooled(classes: int, filters: list[int], units: list[int]) -> CalamariNetwork:
    layers: list[nn.Module] = []
    for k, count in enumerate(filters):
        layers += [nn.Conv2d([1, *filters][k], count, 3, padding=1), nn.ReLU(inplace=True)]
        layers += [nn.MaxPool2d(2, ceil_mode=True)] if k < 2 else []
    return CalamariNetwork(classes, nn.Sequential(*layers), units)


def _htr_plus(classes: int) -> CalamariNetwork:
    features = nn.Sequential(
        *(nn.Conv2d(1, 8, (4, 2), (4, 2)), nn.LeakyReLU(0.1)),
        *(nn.ZeroPad2d((0, 1, 1, 2)), nn.Conv2d(8, 32, (4, 2)), nn.LeakyReLU(0.1)),
        nn.MaxPool2d((4, 2), ceil_mode=True),
        *(nn.Conv2d(32, 64, 3, padding=1), nn.LeakyReLU(0.1)),
        nn.MaxPool2d((1, 2), ceil_mode=True),
    )
    return CalamariNetwork(classes, features, [256] * 3, summed=True)


NETWORKS: dict[str, Callable[[int], LineNetwork]] = {
    "compact": CompactNetwork,
    "def": partial(_pooled, filters=[40, 60], units=[200]),
    "deep3": partial(_pooled, filters=[40, 60, 120], units=[200] * 3),
    "htr+": _htr_plus,
}
