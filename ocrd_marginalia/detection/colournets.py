"""The networks that work in colour: a small U-Net for the pen map, three stages of a ResNet-18 for the second look."""

import torch
from torch import Tensor, nn
from torchvision.models.resnet import BasicBlock, conv1x1

from ocrd_htrcore.networks.blocks import MaxPool, Residual, convolution, softmax_of_planes
from ocrd_htrcore.networks.inference import in_torch, prepare_for_inference
from ocrd_htrcore.networks.store import StoredModel
from ocrd_htrcore.runtime.devices import Device

from ..contrast import IMAGENET_GAIN, balanced_planes
from .inspector import ROLE, Calibration, Inspector
from .look import Ink
from .penmap import CELL, Spot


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

    def infer(self, pages: Tensor) -> list[Tensor]:
        return [softmax_of_planes(self(pages).contiguous())]


class LookNet(nn.Module):
    """Classifies a crop around one find, from features pooled over the find's box and over the whole crop."""

    imagenet_name = "resnet18.a1_in1k"  # in timm
    stride = 16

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
        features = self.layer3(self.layer2(self.layer1(self.pool(self.bn1(self.conv1(planes)).relu())))).float()
        inside = nn.functional.avg_pool2d(planes[:, 3:], self.stride)
        own = (features * inside).sum((2, 3)) / (inside.sum((2, 3)) + 1e-3)
        return self.classify(torch.cat([own, features.mean((2, 3))], 1)).float()

    def infer(self, windows: Tensor) -> list[Tensor]:
        return [self(windows).softmax(1)]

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


class InspectorNets(nn.Module):
    """The pen map and the second look, which are trained and stored together."""

    def __init__(self) -> None:
        super().__init__()
        self.pen_map, self.look = PenMapNet(), LookNet()

    @classmethod
    def load(cls, model: StoredModel) -> "InspectorNets":
        model.load_into(networks := cls(), ROLE)
        return networks

    def inspector(self, calibration: Calibration, device: Device) -> Inspector:
        pen_map, look = (in_torch(prepare_for_inference(network, device)) for network in (self.pen_map, self.look))
        return Inspector(pen_map, look, calibration)
