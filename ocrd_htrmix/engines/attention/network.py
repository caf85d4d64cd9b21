"""The word network of AttentionHTR (Kass and Vats 2022): thin-plate spline, ResNet, two BiLSTMs, attention decoder.

The modules are named as in its published state dicts.
"""

from collections import OrderedDict
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ocrd_htrcore.networks.blocks import MaxPool, convolution

from ..network import Network

HEIGHT, WIDTH = 32, 100
START, END = 0, 1  # classes
LONGEST_WORD = 25
_POINTS = 20


@dataclass(frozen=True)
class Size:
    """The widths and depths of an attention network."""

    channels: int
    blocks: tuple[int, int, int, int]
    hidden: int
    locator: int  # channels of the network that places the spline
    is_published: bool  # takes stretched words, and has none of our aids to training from scratch


PUBLISHED = Size(512, (1, 2, 5, 3), 256, 512, True)
SLIM = Size(128, (1, 1, 1, 0), 128, 32, False)


class AttentionNetwork(Network):
    """Takes words (batch, 1, 32, 100), with ink at -1 and paper at 1."""

    height = 48
    reads_words = True

    def __init__(self, classes: int, size: Size) -> None:
        super().__init__()
        self.stretches = size.is_published
        self.Transformation = _Spline(size)
        self.FeatureExtraction = nn.Sequential(OrderedDict(ConvNet=_resnet(size)))
        self.SequenceModeling = nn.Sequential(_Context(size.channels, size.hidden), _Context(size.hidden, size.hidden))
        self.Prediction = _Decoder(size.hidden, classes)
        self.early_classify = None if size.is_published else nn.Linear(size.hidden, classes)

    def encode(self, words: Tensor) -> Tensor:
        """Features (batch, 26 columns, size)."""
        columns = self.FeatureExtraction(self.Transformation(words))[:, :, 0].transpose(1, 2)
        if self.early_classify is None:
            return self.SequenceModeling(columns)
        for layer in self.SequenceModeling:
            columns = columns + layer(columns)
        return columns

    def forward(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """Greedy reading: scores (batch, steps, classes), and attention (batch, steps, columns)."""
        return self.Prediction(self.encode(words))


class _Spline(nn.Module):
    weights: Tensor
    anchors: Tensor

    def __init__(self, size: Size) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        channels = 1, size.locator // 8, size.locator // 4, size.locator // 2, size.locator
        for k in range(4):
            layers += convolution(channels[k], channels[k + 1])
            layers += [MaxPool(2, 2) if k < 3 else nn.AdaptiveAvgPool2d(1)]
        place = nn.Linear(size.locator // 2, 2 * _POINTS)
        self.LocalizationNetwork = nn.Sequential(
            OrderedDict(
                conv=nn.Sequential(*layers, nn.Flatten()),
                localization_fc1=nn.Sequential(nn.Linear(size.locator, size.locator // 2), nn.ReLU()),
                localization_fc2=place,
            )
        )
        for weight in place.parameters():
            nn.init.zeros_(weight)
        self.is_damped = not size.is_published
        edges = torch.cartesian_prod(torch.tensor([-1.0, 1]), torch.linspace(-1, 1, _POINTS // 2)).flip(1)
        self.register_buffer("anchors", edges, persistent=False)
        self.register_buffer("weights", _spline_weights(edges.double()).float(), persistent=False)

    def forward(self, words: Tensor) -> Tensor:
        points = self.LocalizationNetwork(words).float().unflatten(1, (_POINTS, 2))
        with torch.autocast(words.device.type, enabled=False):  # bf16 cannot hold coordinates
            points = self.anchors + 0.03 * points if self.is_damped else points
            grid = (self.weights @ points).unflatten(1, (HEIGHT, WIDTH))
            warped = nn.functional.grid_sample(words, grid, padding_mode="border", align_corners=True)
        return warped[:, 0, :, :, None].permute(0, 3, 1, 2)  # channels last


def _spline_weights(anchors: Tensor) -> Tensor:
    """How much each anchor's new place moves each pixel."""

    def basis(points: Tensor) -> Tensor:
        distance = torch.cdist(points, anchors)
        return torch.cat([torch.xlogy(distance**2, distance), torch.ones_like(points[:, :1]), points], 1)

    at_anchors = basis(anchors)
    side_conditions = nn.functional.pad(at_anchors[:, _POINTS:].T, (0, 3))
    centres = ((torch.arange(count).double() + 0.5) * 2 / count - 1 for count in (HEIGHT, WIDTH))
    pixels = torch.cartesian_prod(*centres).flip(1)
    return (basis(pixels) @ torch.cat([at_anchors, side_conditions]).inverse())[:, :_POINTS]


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv1, self.bn1, _ = convolution(inputs, outputs)
        self.conv2, self.bn2, _ = convolution(outputs, outputs)
        self.downsample = convolution(inputs, outputs, kernel=1)[:2] if inputs != outputs else nn.Identity()

    def forward(self, planes: Tensor) -> Tensor:
        inner = self.bn1(self.conv1(planes)).relu_()
        return (self.bn2(self.conv2(inner)) + self.downsample(planes)).relu_()


def _resnet(size: Size) -> nn.Sequential:
    layers: OrderedDict[str, nn.Module] = OrderedDict()

    def add(name: str, conv: nn.Conv2d) -> None:
        layers.update({f"conv{name}": conv, f"bn{name}": nn.BatchNorm2d(conv.out_channels), f"relu{name}": nn.ReLU()})

    full = size.channels
    widths = full // 8, full // 4, full // 2, full, full
    add("0_1", nn.Conv2d(1, full // 16, 3, 1, 1, bias=False))
    add("0_2", nn.Conv2d(full // 16, full // 8, 3, 1, 1, bias=False))
    for stage, count in enumerate(size.blocks, 1):
        if stage < 4:
            layers[f"pool{stage}"] = MaxPool(2, 2) if stage < 3 else nn.MaxPool2d(2, (2, 1), (0, 1))
        inputs = [widths[stage - 1]] + [widths[stage]] * (count - 1)
        layers[f"layer{stage}"] = nn.Sequential(*(_Block(own, widths[stage]) for own in inputs[:count]))
        if stage < 4 and size.is_published:
            add(str(stage), nn.Conv2d(widths[stage], widths[stage], 3, 1, 1, bias=False))
    add("4_1", nn.Conv2d(full, full, 2, (2, 1), (0, 1), bias=False))
    add("4_2", nn.Conv2d(full, full, 2, bias=False))
    return nn.Sequential(layers)


class _Context(nn.Module):
    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.rnn = nn.LSTM(inputs, hidden, bidirectional=True, batch_first=True)
        self.linear = nn.Linear(2 * hidden, hidden)

    def forward(self, columns: Tensor) -> Tensor:
        return self.linear(self.rnn(columns)[0])


class _Decoder(nn.Module):
    def __init__(self, hidden: int, classes: int) -> None:
        super().__init__()
        self.attention_cell = nn.ModuleDict(
            {
                "i2h": nn.Linear(hidden, hidden, bias=False),
                "h2h": nn.Linear(hidden, hidden),
                "score": nn.Linear(hidden, 1, bias=False),
                "rnn": nn.LSTMCell(hidden + classes, hidden),
            }
        )
        self.generator = nn.Linear(hidden, classes)

    def forward(self, columns: Tensor, truth: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """With `truth` (batch, steps), each step follows the true class instead of the likeliest."""
        cell, keys = self.attention_cell, self.attention_cell["i2h"](columns)
        state = (columns.new_zeros(len(columns), columns.shape[2], dtype=torch.float32),) * 2
        previous = torch.full((len(columns),), START, device=columns.device)
        ended, scores, looks = previous == END, [], []
        for step in range(LONGEST_WORD + 1 if truth is None else truth.shape[1]):
            look = cell["score"]((keys + cell["h2h"](state[0])[:, None]).tanh())[..., 0].softmax(1)
            seen = (look[..., None] * columns).sum(1).float()
            state = cell["rnn"](
                torch.cat([seen, nn.functional.one_hot(previous, self.generator.out_features)], 1), state
            )
            scores.append(self.generator(state[0]))
            looks.append(look)
            previous = scores[-1].argmax(1) if truth is None else truth[:, step]
            if truth is None and (ended := ended | (previous == END)).all():
                break
        return torch.stack(scores, 1), torch.stack(looks, 1)
