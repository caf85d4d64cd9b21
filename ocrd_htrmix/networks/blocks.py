"""Layers that several networks share."""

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


def fold_batch_norm(network: nn.Module) -> None:
    """Merge each batch norm into the convolution before it. For inference only."""
    for module in network.eval().modules():
        children = list(module.named_children())
        for (name, first), (next_name, second) in zip(children, children[1:], strict=False):
            if isinstance(first, nn.Conv2d) and isinstance(second, nn.BatchNorm2d):
                setattr(module, name, nn.utils.fuse_conv_bn_eval(first, second))
                setattr(module, next_name, nn.Identity())
