"""Layers that several networks share."""

from functools import reduce

import torch
from torch import Tensor, nn


def convolution(inputs: int, outputs: int, stride: int | tuple[int, int] = 1, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def softmax_of_planes(scores: Tensor) -> Tensor:
    """Over the channels. ONNX Runtime's own would turn the planes, and go pixel by pixel."""
    odds = (scores - scores.amax(1, keepdim=True)).exp()
    return odds / odds.sum(1, keepdim=True)


class Residual(nn.Module):
    """A convolution block with a skip connection."""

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
        if self.training or torch.jit.is_tracing():
            return nn.functional.max_pool2d(planes, self.stride)
        planes = planes.permute(0, 2, 3, 1)
        for axis, size in enumerate(self.stride, 1):
            windows = planes.narrow(axis, 0, planes.shape[axis] // size * size).unflatten(axis, (-1, size))
            planes = reduce(torch.maximum, windows.unbind(axis + 1))
        return planes.permute(0, 3, 1, 2)


class SplitLstm(nn.Module):
    """A BiLSTM as two one-way LSTMs, for inference on a CPU, where packed sequences are slow."""

    def __init__(self, lstm: nn.LSTM) -> None:
        super().__init__()
        weights = lstm.state_dict()
        self.onward, self.backward = (nn.LSTM(lstm.input_size, lstm.hidden_size, device="meta") for _ in range(2))
        for own, suffix in (self.onward, ""), (self.backward, "_reverse"):
            own.load_state_dict({name: weights[name + suffix] for name in own.state_dict()}, assign=True)

    def forward(self, steps: Tensor, lengths: Tensor | None) -> Tensor:
        count, batch, _ = steps.shape
        ends = torch.full((batch,), count) if lengths is None else lengths
        mirrored = (ends - 1 - torch.arange(count)[:, None]) % count
        rows = (mirrored * batch + torch.arange(batch)).flatten()

        def mirror(values: Tensor) -> Tensor:
            """Each line from its last step to its first, and then its padding."""
            return values.flatten(0, 1).index_select(0, rows).unflatten(0, (count, batch))

        return torch.cat([self.onward(steps)[0], mirror(self.backward(mirror(steps))[0])], 2)


class BiLstm(nn.LSTM):
    """One bidirectional layer, for `both_ways`."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__(inputs, hidden, bidirectional=True)


def both_ways(lstm: nn.Module, steps: Tensor, lengths: Tensor | None) -> Tensor:
    """Runs a BiLSTM whose backward pass starts at each line's own end."""
    if isinstance(lstm, SplitLstm):
        return lstm(steps, lengths)
    if lengths is None and not steps.is_cuda:
        return lstm(steps)[0]
    # Under autocast, cuDNN would run it in fp16, where small gradients vanish.
    with torch.autocast(steps.device.type, enabled=False):
        if lengths is None:
            return lstm(steps.float())[0]
        packed = nn.utils.rnn.pack_padded_sequence(steps.float(), lengths.cpu(), enforce_sorted=False)
        return nn.utils.rnn.pad_packed_sequence(lstm(packed)[0], total_length=len(steps))[0]
