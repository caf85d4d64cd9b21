"""Layers that several networks share."""

from collections.abc import Sequence
from functools import reduce

import torch
from torch import Tensor, nn


def convolution(inputs: int, outputs: int, stride: int | tuple[int, int] = 1, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.body = convolution(channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.body(features)


class Dropout(nn.Module):
    """Dropout with a generator of its own: torch's is shared between threads, so a seed would not repeat."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate
        self.seed = 0

    def forward(self, features: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return features
        generator = torch.Generator(features.device).manual_seed(self.seed)
        noise = torch.rand(features.shape, generator=generator, device=features.device)
        return features * ((noise >= self.rate).to(features.dtype) / (1 - self.rate))


class MaxPool(nn.Module):
    """Over windows that tile the planes. For reading, torch's own is slow: it also works out indices."""

    def __init__(self, rows: int, columns: int) -> None:
        super().__init__()
        self.stride = rows, columns

    def forward(self, planes: Tensor) -> Tensor:
        if self.training:
            return nn.functional.max_pool2d(planes, self.stride)
        planes = planes.permute(0, 2, 3, 1)
        for axis, size in enumerate(self.stride, 1):
            windows = planes.narrow(axis, 0, planes.shape[axis] // size * size).unflatten(axis, (-1, size))
            planes = reduce(torch.maximum, windows.unbind(axis + 1))
        return planes.permute(0, 3, 1, 2)


def both_ways(lstm: nn.Module, steps: Tensor, lengths: Tensor | None) -> Tensor:
    """Runs a BiLSTM whose backward pass starts at each line's own end. On a CPU, packing would be slower."""
    if steps.is_cuda:
        # Under autocast, cuDNN would run it in fp16, where small gradients vanish.
        with torch.autocast("cuda", enabled=False):
            if lengths is None:
                return lstm(steps.float())[0]
            packed = nn.utils.rnn.pack_padded_sequence(steps.float(), lengths.cpu(), enforce_sorted=False)
            return nn.utils.rnn.pad_packed_sequence(lstm(packed)[0], total_length=len(steps))[0]
    if lengths is None or lengths.min() == len(steps):
        return lstm(steps)[0]
    weights, (count, batch, _) = list(lstm.parameters()), steps.shape
    start = steps.new_zeros(1, batch, weights[1].shape[1])
    mirrored = (lengths - 1 - torch.arange(count, device=steps.device)[:, None]) % count
    rows = (mirrored * batch + torch.arange(batch, device=steps.device)).flatten()

    def mirror(values: Tensor) -> Tensor:
        return values.flatten(0, 1).index_select(0, rows).unflatten(0, (count, batch))

    def run(values: Tensor, own: Sequence[Tensor]) -> Tensor:
        return torch.lstm(values, (start, start), list(own), True, 1, 0.0, False, False, False)[0]

    return torch.cat([run(steps, weights[:4]), mirror(run(mirror(steps), weights[4:]))], 2)
