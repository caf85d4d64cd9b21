"""Two Faster R-CNNs: ours, sized for a CPU, and the ResNet-50 FPN of Cheng et al. 2024."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torchvision.models import resnet18, resnet50
from torchvision.models.detection import FasterRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.backbone_utils import BackboneWithFPN
from torchvision.models.detection.faster_rcnn import FastRCNNPredictor, TwoMLPHead
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.roi_heads import RoIHeads
from torchvision.models.detection.rpn import RegionProposalNetwork
from torchvision.models.resnet import BasicBlock
from torchvision.ops import FrozenBatchNorm2d, MultiScaleRoIAlign, box_area

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.imaging.pixels import as_grey, rescale
from ocrd_htrcore.networks.inference import fold_batch_norm
from ocrd_htrcore.runtime.devices import autocast

from ..contrast import as_batch, normalize_contrast
from .classes import BOX_CLASSES, Kind

Targets = list[dict[str, Tensor]]
CHANNELS = 64


class PageNetwork(FasterRCNN):
    """A Faster R-CNN that leaves out of training whatever lies in a target's `unknown` boxes."""

    imagenet_name: str  # in timm

    def __init__(self, backbone: nn.Module, **settings: Any) -> None:
        super().__init__(backbone, **settings)
        # torchvision builds these two itself and takes no replacements.
        self.rpn.__class__, self.roi_heads.__class__ = _ForgivingRpn, _ForgivingHeads

    def prepare(self, page: Pixels, zoom: float = 1) -> Pixels:
        """An RGB or grey page as this network takes it. Boxes are in the pixels of the result."""
        raise NotImplementedError

    def run(self, pages: Sequence[Pixels], targets: Targets | None = None) -> Any:
        """Detections; or, when training, the losses and perhaps the finest features as `planes`."""
        raise NotImplementedError

    def start_from_imagenet(self, weights: dict[str, Tensor]) -> None:
        raise NotImplementedError


class CompactDetector(PageNetwork):
    imagenet_name = "resnet18.a1_in1k"
    side = 896

    def __init__(self) -> None:
        super().__init__(
            _CompactBackbone(),
            rpn_anchor_generator=AnchorGenerator(((20, 40), (80, 150), (280, 520)), ((0.13, 0.36, 1, 2.8, 8),) * 3),
            rpn_fg_iou_thresh=0.6,
            rpn_pre_nms_top_n_train=300,
            rpn_post_nms_top_n_train=200,
            rpn_pre_nms_top_n_test=200,
            rpn_post_nms_top_n_test=120,
            box_roi_pool=MultiScaleRoIAlign(["0", "1", "2"], 7, 2, canonical_scale=128),
            box_head=TwoMLPHead(CHANNELS * 49, 256),
            box_predictor=FastRCNNPredictor(256, BOX_CLASSES),
            box_batch_size_per_image=96,
            box_positive_fraction=0.4,
        )

    def prepare(self, page: Pixels, zoom: float = 1) -> Pixels:
        # By area, so that a double page or a tall strip keeps its script as large as a single page does.
        page = as_grey(page)
        scale = min(self.side * 0.85 / np.sqrt(page.size), 2 * self.side / max(page.shape))
        grey = rescale(page, zoom * scale)
        return normalize_contrast(grey, grey)

    def run(self, pages: Sequence[Pixels], targets: Targets | None = None) -> Any:
        device = next(self.parameters()).device
        images = ImageList(as_batch(pages, 64, device), [page.shape for page in pages])
        with autocast(device):
            features = self.backbone(images.tensors)
        with torch.autocast(device.type, enabled=False):  # bf16 cannot hold coordinates
            proposals, losses = self.rpn(images, features, targets)
            planes = {name: plane.contiguous() for name, plane in features.items()}
            detections, box_losses = self.roi_heads(planes, proposals, images.image_sizes, targets)
        return losses | box_losses | {"planes": features["0"]} if self.training else detections

    def start_from_imagenet(self, weights: dict[str, Tensor]) -> None:
        resnet = resnet18()
        resnet.load_state_dict(weights)
        fold_batch_norm(resnet)
        own = {name: value for name, value in resnet.state_dict().items() if not name.startswith(("layer4", "fc"))}
        # Ink is positive and spans about 1 here; ImageNet has light positive and spans about 4.
        own["conv1.weight"] = -3 * own["conv1.weight"].sum(1, keepdim=True)
        self.backbone.resnet.load_state_dict(own)


class _CompactBackbone(nn.Module):
    """Three stages of ResNet-18 on grey, a slim fourth that sees most of the page, and a feature pyramid."""

    out_channels = CHANNELS

    def __init__(self) -> None:
        super().__init__()
        layers = {
            f"layer{k}": nn.Sequential(_folded_block(inputs, outputs), _folded_block(outputs, outputs))
            for k, (inputs, outputs) in enumerate(((64, 64), (64, 128), (128, 256)), 1)
        }
        self.resnet = nn.ModuleDict({"conv1": nn.Conv2d(1, 64, 7, 2, 3), **layers})
        self.resnet.conv1.requires_grad_(False)
        self.resnet.layer1.requires_grad_(False)
        self.top = _normed(256, 128, stride=2)
        self.place = nn.Conv2d(2, 128, 1)
        self.context = nn.ModuleList(_normed(128, 128, dilation=dilation) for dilation in (1, 2, 4))
        self.lateral = nn.ModuleList(nn.Conv2d(channels, CHANNELS, 1) for channels in (128, 256, 128))
        self.smooth = nn.ModuleList(_normed(CHANNELS, CHANNELS) for _ in range(3))

    def forward(self, pages: Tensor) -> dict[str, Tensor]:
        resnet = self.resnet
        eighth = resnet["layer2"](resnet["layer1"](_max_pool(resnet["conv1"](pages)).relu_()))
        sixteenth = resnet["layer3"](eighth)
        top = self.top(sixteenth)
        axes = (torch.linspace(-1, 1, size, device=top.device) for size in top.shape[2:])
        top = top + self.place(torch.stack(torch.meshgrid(*axes, indexing="ij"))[None])
        for block in self.context:
            top = top + block(top)
        levels = [lateral(level) for lateral, level in zip(self.lateral, (eighth, sixteenth, top), strict=True)]
        for k in 1, 0:
            levels[k] = levels[k] + nn.functional.interpolate(levels[k + 1], scale_factor=2)
        return OrderedDict((str(k), self.smooth[k](level).float()) for k, level in enumerate(levels))


def _folded_block(inputs: int, outputs: int) -> BasicBlock:
    """With its batch norms merged into the convolutions."""
    stride = outputs // inputs
    shortcut = nn.Sequential(nn.Conv2d(inputs, outputs, 1, stride)) if stride > 1 else None
    block = BasicBlock(inputs, outputs, stride, shortcut, norm_layer=nn.Identity)
    block.conv1.bias, block.conv2.bias = (nn.Parameter(torch.zeros(outputs)) for _ in range(2))
    return block


def _max_pool(planes: Tensor) -> Tensor:
    """ResNet's 3 x 3 pooling of a frozen layer. torch's own also works out indices, and takes several times as long."""
    planes = planes.contiguous(memory_format=torch.channels_last)
    for axis in 2, 3:
        even, odd = planes.unflatten(axis, (-1, 2)).unbind(axis + 1)
        planes = torch.maximum(even, odd)
        later = planes.narrow(axis, 1, planes.shape[axis] - 1)
        torch.maximum(later, odd.narrow(axis, 0, later.shape[axis]), out=later)
    return planes


def _normed(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation), nn.GroupNorm(8, outputs), nn.ReLU())


class PaperDetector(PageNetwork):
    """One class of note, on BGR pages squeezed to 500 x 350 px, as that project's training script feeds them."""

    imagenet_name = "resnet50.a1_in1k"

    def __init__(self) -> None:
        resnet = resnet50(norm_layer=lambda channels: FrozenBatchNorm2d(channels, eps=0.0))
        for frozen in resnet.conv1, resnet.layer1:
            frozen.requires_grad_(False)
        stages = {f"layer{k + 1}": str(k) for k in range(4)}
        super().__init__(BackboneWithFPN(resnet, stages, [256, 512, 1024, 2048], 256), num_classes=2)

    def prepare(self, page: Pixels, zoom: float = 1) -> Pixels:
        colour = cv2.cvtColor(page, cv2.COLOR_GRAY2BGR if page.ndim == 2 else cv2.COLOR_RGB2BGR)
        return cv2.resize(colour, (500, 350), interpolation=cv2.INTER_AREA).astype(np.float32) / 255

    def run(self, pages: Sequence[Pixels], targets: Targets | None = None) -> Any:
        device = next(self.parameters()).device
        for target in targets or []:
            notes = target["labels"] == Kind.HANDWRITTEN
            target.update(boxes=target["boxes"][notes], labels=target["labels"][notes])
            target["unknown"] = target["unknown"] * self.transform.min_size[0] / 350  # it resizes `boxes` only
        with torch.autocast(device.type, enabled=False):
            return self([torch.from_numpy(page).permute(2, 0, 1).to(device) for page in pages], targets)

    def start_from_imagenet(self, weights: dict[str, Tensor]) -> None:
        own = {name: value for name, value in weights.items() if not name.startswith("fc")}
        self.backbone.body.load_state_dict(
            {name: value + 1e-5 * name.endswith("running_var") for name, value in own.items()}
        )


ARCHITECTURES: dict[str, type[CompactDetector] | type[PaperDetector]] = {
    "compact": CompactDetector,
    "resnet50-fpn": PaperDetector,
}


def _spare_unknown(labels: list[Tensor], boxes: list[Tensor], targets: Targets) -> None:
    for label, box, target in zip(labels, boxes, targets, strict=True):
        for unknown in target["unknown"]:
            shared = (torch.minimum(box[:, 2:], unknown[2:]) - torch.maximum(box[:, :2], unknown[:2])).clamp(min=0)
            label[(label == 0) & (shared.prod(1) > 0.4 * box_area(box))] = -1


class _ForgivingRpn(RegionProposalNetwork):
    def assign_targets_to_anchors(self, anchors: list[Tensor], targets: Targets) -> tuple[list[Tensor], list[Tensor]]:
        labels, boxes = super().assign_targets_to_anchors(anchors, targets)
        _spare_unknown(labels, anchors, targets)
        return labels, boxes


class _ForgivingHeads(RoIHeads):
    def select_training_samples(self, proposals: list[Tensor], targets: Targets) -> Any:
        self._targets = targets
        return super().select_training_samples(proposals, targets)

    def assign_targets_to_proposals(
        self, proposals: list[Tensor], *truth: list[Tensor]
    ) -> tuple[list[Tensor], list[Tensor]]:
        matches, labels = super().assign_targets_to_proposals(proposals, *truth)
        _spare_unknown(labels, proposals, self._targets)
        return matches, labels
