"""The second look: three stages of a ResNet-18 say what the ink of one find is, from close up and in colour."""

from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torchvision.models.resnet import BasicBlock, conv1x1

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.imaging.pixels import rescale
from ocrd_htrcore.networks.blocks import MaxPool

from ..contrast import IMAGENET_GAIN, INK_SPAN, PAPER, balanced_planes

WINDOW = 128, 192  # rows and columns


@dataclass(frozen=True)
class WindowSettings:
    """The scale of the second look's crops. A page's side is the square root of its area."""

    min_page_side: int = 750  # px; the page is shrunk no further, so a large find shows only in part
    max_page_side: int = 1750  # px; the page is enlarged no further, so a small find shows with its surroundings
    context: float = 0.012  # around the find, as a share of the page's side
    box_padding: tuple[int, ...] = (-2, -2, 3, 3)  # px added to left, top, right and bottom in the plane of the box


CROPPING = WindowSettings()


class Ink(IntEnum):
    """The classes of the second look."""

    NOTHING = 0  # ornaments, stamps, stains, show-through
    HANDWRITING = 1
    PRINT = 2
    MARK = 3


def window_on(pixels: Pixels, table: Pixels, box: Points, zoom: float = 1) -> Pixels:
    """Balanced RGB around `box`, with a fourth plane that says where the box is."""
    side, size = np.sqrt(pixels.shape[0] * pixels.shape[1]), np.array(WINDOW[::-1])
    fitting = (size / (box[2:] - box[:2] + 2 * CROPPING.context * side)).min()
    scale = zoom * float(np.clip(fitting, CROPPING.min_page_side / side, CROPPING.max_page_side / side))
    corner = (box[:2] + box[2:] - size / scale) / 2
    start = np.clip(corner, 0, np.subtract(pixels.shape[1::-1], 1)).astype(int)
    end = np.maximum(corner + size / scale + 1, start + 1).astype(int)
    part = cv2.LUT(rescale(pixels[start[1] : end[1], start[0] : end[0]], scale), table)
    left, top = np.clip((start - corner) * scale, 0, size - 1).round().astype(int)
    window = np.full((*WINDOW, 4), PAPER, np.uint8)
    slot = window[top : top + part.shape[0], left : left + part.shape[1], :3]
    slot[:] = part[: slot.shape[0], : slot.shape[1]]
    left, top, right, bottom = np.maximum((box - np.tile(corner, 2)) * scale + CROPPING.box_padding, 0).astype(int)
    window[top:bottom, left:right, 3] = PAPER + INK_SPAN
    return window


class LookNet(nn.Module):
    """Classifies a crop around one find, from features pooled over the find's box and over the whole crop."""

    imagenet_name = "resnet18.a1_in1k"  # in timm

    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(4, 64, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        self.pool = MaxPool(2, 2)
        self.layer1, self.layer2, self.layer3 = _stage(64, 64), _stage(64, 128), _stage(128, 256)
        self.classify = nn.Linear(2 * 256, len(Ink))

    def forward(self, windows: Tensor) -> Tensor:
        """Scores for each `Ink`, from a batch of windows."""
        planes = balanced_planes(windows)
        features = self.layer3(self.layer2(self.layer1(self.pool(self.bn1(self.conv1(planes))).relu()))).float()
        inside = nn.functional.adaptive_avg_pool2d(planes[:, 3:], features.shape[2:])
        own = (features * inside).sum((2, 3)) / (inside.sum((2, 3)) + 1e-3)
        return self.classify(torch.cat([own, features.mean((2, 3))], 1)).float()

    def keep_early_layers(self) -> None:
        """Freeze the first layers for fine-tuning, which saves a third of the work."""
        for layer in self.conv1, self.bn1, self.layer1:
            layer.requires_grad_(False)

    def start_from_imagenet(self, weights: dict[str, Tensor]) -> None:
        own = {name: value for name, value in weights.items() if not name.startswith(("layer4", "fc"))}
        # The filters for the fourth plane start at zero.
        own["conv1.weight"] = nn.functional.pad(IMAGENET_GAIN * own["conv1.weight"], (0, 0, 0, 0, 0, 1))
        self.load_state_dict(self.state_dict() | own)


def _stage(inputs: int, outputs: int) -> nn.Sequential:
    stride = outputs // inputs
    shortcut = nn.Sequential(conv1x1(inputs, outputs, stride), nn.BatchNorm2d(outputs)) if stride > 1 else None
    return nn.Sequential(BasicBlock(inputs, outputs, stride, shortcut), BasicBlock(outputs, outputs))
