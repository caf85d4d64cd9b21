"""Line networks for CTC: the readers', the word splitter's and the print spotter's."""

from dataclasses import astuple

import torch
from torch import Tensor, nn

from ocrd_htrcore.networks.blocks import BiLstm, Dropout, Residual, both_ways, convolution

from ..network import Network
from .framing import OWN_FRAMING, Framing


class LineNetwork(Network):
    """Maps lines (batch, 1, height, width) to class scores (batch, width / stride, classes)."""

    height, stride, margin = astuple(OWN_FRAMING)

    def encode(self, lines: Tensor, width: int | None = None) -> Tensor:
        """Features (steps, batch, size). `width` is that of the lines with their margins, but without filling."""
        raise NotImplementedError

    def label(self, steps: Tensor, lengths: Tensor | None = None) -> Tensor:
        """The scores. With `lengths`, what fills up a shorter line has no effect on it."""
        raise NotImplementedError

    @property
    def framing(self) -> Framing:
        return Framing(self.height, self.stride, self.margin)

    def heads(self, lines: Tensor) -> list[Tensor]:
        """The scores, followed by any that only help training."""
        return [self(lines)]

    def forward(self, lines: Tensor) -> Tensor:
        return self.label(self.encode(lines))

    def infer(self, lines: Tensor) -> list[Tensor]:
        return [self(lines).softmax(2, torch.float32)]


class CompactNetwork(LineNetwork):
    """Strided convolutions and BiLSTMs that take one step for every two output frames."""

    def __init__(
        self,
        classes: int,
        channels: tuple[int, int, int] = (24, 64, 128),
        residuals: tuple[int, int] = (1, 2),
        width: int = 320,
        lstms: int = 2,
        frame_width: int = 192,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        half, quarter, eighth = channels  # at these shares of the line's resolution
        self.features = nn.Sequential(
            convolution(1, half, 2, kernel=4),
            convolution(half, quarter, 2),
            *(Residual(quarter) for _ in range(residuals[0])),
            convolution(quarter, eighth, 2),
            *(Residual(eighth) for _ in range(residuals[1])),
        )
        self.project = nn.Sequential(nn.Linear(eighth * self.height // 8, width), nn.LayerNorm(width))
        self.recurrent = nn.ModuleList(BiLstm(width, width // 2) for _ in range(lstms))
        self.dropouts = nn.ModuleList(Dropout(dropout) for _ in self.recurrent)
        self.unfold = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * frame_width), nn.GELU())
        self.classify = nn.Linear(frame_width, classes)
        self.early_classify = nn.Linear(width // 2, classes)

    def encode(self, lines: Tensor, width: int | None = None) -> Tensor:
        return self.project(as_steps(self.features(lines)))

    def label(self, steps: Tensor, lengths: Tensor | None = None) -> Tensor:
        for layer, dropout in zip(self.recurrent, self.dropouts, strict=True):
            steps = steps + both_ways(layer, dropout(steps), lengths)
        return self.classify(_halves(self.unfold(steps)))

    def heads(self, lines: Tensor) -> list[Tensor]:
        # A loss before the LSTMs speeds up learning and keeps each peak above its letter.
        steps = self.encode(lines)
        return [self.label(steps), self.early_classify(_halves(steps))]


def large_network(classes: int) -> CompactNetwork:
    """Two and a half times the work, most of it in the convolutions: those carry over to hands not seen before."""
    return CompactNetwork(classes, (32, 64, 192), (2, 3), width=384, lstms=3, frame_width=256, dropout=0.2)


class WordNet(LineNetwork):
    """Only tells letters, spaces and punctuation apart."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.features = nn.Sequential(
            convolution(1, 16, 2, kernel=4), convolution(16, 32, 2), convolution(32, 32, (2, 1))
        )
        self.project = nn.Conv2d(32, 64, (5, 1))
        # Wide enough a view to compare a gap with those around it.
        self.context = nn.ModuleList(
            nn.Sequential(nn.Conv2d(64, 64, (1, 3), 1, (0, reach), (1, reach)), nn.BatchNorm2d(64), nn.ReLU())
            for reach in (1, 1, 2, 4, 8, 16, 1)
        )
        self.classify = nn.Linear(64, classes)

    def encode(self, lines: Tensor, width: int | None = None) -> Tensor:
        columns = self.project(self.features(lines))
        for block in self.context:
            columns = columns + block(columns)
        return as_steps(columns)

    def label(self, steps: Tensor, lengths: Tensor | None = None) -> Tensor:
        return self.classify(steps.transpose(0, 1))


class PrintSpotter(WordNet):
    """Tells print from handwriting."""

    def __init__(self) -> None:
        super().__init__(1)

    def log_odds(self, lines: Tensor, widths: Tensor) -> Tensor:
        """That each line is printed: the mean over the frames in which it has ink."""
        frames = self(lines)[..., 0].float()
        columns = torch.arange(frames.shape[1], device=frames.device) * self.stride - self.margin
        inside = (columns >= 0) & (columns < widths[:, None])
        return (frames * inside).sum(1) / inside.sum(1)

    def infer(self, lines: Tensor, *widths: Tensor) -> list[Tensor]:
        return [self.log_odds(lines, *widths)]


def as_steps(planes: Tensor) -> Tensor:
    return planes.permute(3, 0, 2, 1).flatten(2)


def _halves(steps: Tensor) -> Tensor:
    """Two frames from each step, batch first."""
    return steps.transpose(0, 1).reshape(steps.shape[1], 2 * steps.shape[0], -1)
