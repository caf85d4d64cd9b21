"""Two Faster R-CNNs: ours, sized for a CPU, and the ResNet-50 FPN of Cheng et al. 2024."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torchvision.models import resnet18, resnet50
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.backbone_utils import BackboneWithFPN
from torchvision.models.detection.faster_rcnn import FastRCNNPredictor, TwoMLPHead
from torchvision.models.detection.generalized_rcnn import GeneralizedRCNN
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.roi_heads import RoIHeads
from torchvision.models.detection.rpn import RegionProposalNetwork, RPNHead
from torchvision.models.detection.transform import GeneralizedRCNNTransform
from torchvision.models.resnet import BasicBlock
from torchvision.ops import FrozenBatchNorm2d, MultiScaleRoIAlign, box_area

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.networks.inference import fold_batch_norm, in_torch
from ocrd_htrcore.runtime.devices import Device, autocast

from ..contrast import IMAGENET_GAIN, as_batch
from .boxes import BoxFinder, compact_view
from .classes import BOX_CLASSES, Kind

Targets = list[dict[str, Tensor]]
CHANNELS = 64  # of the compact detector's feature pyramid
PAPER_FRAME = 500, 350  # px; the width and height to which Cheng et al. squeeze every page
_ROI_SIDE = 7  # cells that RoIAlign pools from each proposal
_BATCH_NORM_EPS = 1e-5  # torch's default, with which the ImageNet weights were trained
_IGNORED = -1  # torchvision's label for anchors and proposals that the losses leave out


@dataclass(frozen=True)
class RcnnSettings:
    """How a Faster R-CNN samples and filters its boxes. The defaults are torchvision's."""

    rpn_foreground_iou: float = 0.7  # from which an anchor is a positive example
    rpn_background_iou: float = 0.3  # below which it is a negative one
    rpn_samples: int = 256  # anchors of a page in the RPN's loss
    rpn_positive_share: float = 0.5  # of those, at most
    rpn_nms_iou: float = 0.7  # above which the weaker of two proposals is dropped
    pre_nms_training: int = 2000  # proposals kept on each pyramid level before NMS
    pre_nms_inference: int = 1000
    post_nms_training: int = 2000  # proposals kept on a page after NMS
    post_nms_inference: int = 1000
    roi_foreground_iou: float = 0.5  # from which a proposal is a positive example, and below which a negative one
    roi_samples: int = 512  # proposals of a page in the loss of the RoI heads
    roi_positive_share: float = 0.25  # of those, at most
    score_threshold: float = 0.05  # below which a detection is not returned
    nms_iou: float = 0.5  # above which the weaker of two detections of one class is dropped
    max_detections: int = 100  # on a page
    unknown_share: float = 0.4  # of a negative example's area; with more in an `unknown` box, it is ignored


PAPER_RCNN = RcnnSettings()
# Far fewer proposals, to save time on a CPU.
COMPACT_RCNN = RcnnSettings(
    rpn_foreground_iou=0.6,
    pre_nms_training=300,
    pre_nms_inference=200,
    post_nms_training=200,
    post_nms_inference=120,
    roi_samples=96,
    roi_positive_share=0.4,
)


class PageNetwork(GeneralizedRCNN):
    """A Faster R-CNN that leaves out of training whatever lies in a target's `unknown` boxes.

    Its parts and state dict keys are those of torchvision's `FasterRCNN`, which takes no RPN or RoI heads of ours.
    """

    imagenet_name: str  # in timm

    def __init__(self, backbone: nn.Module, rpn: "_Rpn", roi_heads: "_RoiHeads") -> None:
        # The input size and the ImageNet statistics of `FasterRCNN`.
        transform = GeneralizedRCNNTransform(
            min_size=800, max_size=1333, image_mean=[0.485, 0.456, 0.406], image_std=[0.229, 0.224, 0.225]
        )
        super().__init__(backbone, rpn, roi_heads, transform)

    def prepare(self, page: Pixels, zoom: float = 1) -> Pixels:
        """An RGB or grey page as this network takes it. Boxes are in the pixels of the result."""
        raise NotImplementedError

    def run(self, pages: Sequence[Pixels], targets: Targets | None = None) -> Any:
        """Detections; or, when training, the losses and perhaps the finest features as `planes`."""
        raise NotImplementedError

    def infer(self, page: Tensor) -> list[Tensor]:
        found = self._detections(page)
        return [found["boxes"], found["labels"], found["scores"]]

    def _detections(self, page: Tensor) -> dict[str, Tensor]:
        return self.run([page.cpu().numpy()])[0]

    def box_finder(self, device: Device) -> BoxFinder:
        return BoxFinder(self.prepare, in_torch(self.to(device, memory_format=torch.channels_last).eval()))

    def start_from_imagenet(self, weights: dict[str, Tensor]) -> None:
        raise NotImplementedError


class CompactDetector(PageNetwork):
    """The default Faster R-CNN: notes and page layout on a grey page, with a backbone small enough for a CPU."""

    imagenet_name = "resnet18.a1_in1k"
    multiple = 64  # px; pages are padded to a multiple of this, so that the pyramid levels line up

    def __init__(self) -> None:
        backbone = _CompactBackbone()
        pool = MultiScaleRoIAlign(["0", "1", "2"], _ROI_SIDE, sampling_ratio=2, canonical_scale=128)
        roi_heads = _RoiHeads(pool, CHANNELS, 256, BOX_CLASSES, COMPACT_RCNN)
        anchors = AnchorGenerator(((20, 40), (80, 150), (280, 520)), ((0.13, 0.36, 1, 2.8, 8),) * 3)
        super().__init__(backbone, _Rpn(anchors, CHANNELS, COMPACT_RCNN), roi_heads)

    def prepare(self, page: Pixels, zoom: float = 1) -> Pixels:
        return compact_view(page, zoom)

    def run(self, pages: Sequence[Pixels], targets: Targets | None = None) -> Any:
        batch = as_batch(pages, self.multiple, next(self.parameters()).device)
        return self._run(ImageList(batch, [page.shape for page in pages]), targets)

    def _run(self, images: ImageList, targets: Targets | None = None) -> Any:
        device = images.tensors.device
        with autocast(device):
            features = self.backbone(images.tensors)
        with torch.autocast(device.type, enabled=False):  # bf16 cannot hold coordinates
            proposals, losses = self.rpn(images, features, targets)
            planes = {name: plane.contiguous() for name, plane in features.items()}
            detections, box_losses = self.roi_heads(planes, proposals, images.image_sizes, targets)
        return losses | box_losses | {"planes": features["0"]} if self.training else detections

    def _detections(self, page: Tensor) -> dict[str, Tensor]:
        below, beside = (self.multiple - 1 - (size - 1) % self.multiple for size in page.shape)
        batch = nn.functional.pad(page, (0, beside, 0, below))[None, :, :, None].permute(0, 3, 1, 2)
        return self._run(ImageList(batch, [page.shape]))[0]

    def start_from_imagenet(self, weights: dict[str, Tensor]) -> None:
        resnet = resnet18()
        resnet.load_state_dict(weights)
        fold_batch_norm(resnet)
        own = {name: value for name, value in resnet.state_dict().items() if not name.startswith(("layer4", "fc"))}
        own["conv1.weight"] = IMAGENET_GAIN * own["conv1.weight"].sum(1, keepdim=True)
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
        eighth = resnet["layer2"](resnet["layer1"](_max_pool(resnet["conv1"](pages).relu_())))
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
    if torch.jit.is_tracing():
        return nn.functional.max_pool2d(planes, 3, 2, 1)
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
    """The Faster R-CNN of Cheng et al. 2024: one class of note, on BGR pages squeezed to `PAPER_FRAME`."""

    imagenet_name = "resnet50.a1_in1k"

    def __init__(self) -> None:
        resnet = resnet50(norm_layer=lambda channels: FrozenBatchNorm2d(channels, eps=0.0))
        for frozen in resnet.conv1, resnet.layer1:
            frozen.requires_grad_(False)
        stages = {f"layer{k + 1}": str(k) for k in range(4)}
        backbone = BackboneWithFPN(resnet, stages, [256, 512, 1024, 2048], 256)
        anchors = AnchorGenerator(((32,), (64,), (128,), (256,), (512,)), ((0.5, 1.0, 2.0),) * 5)
        rpn = _Rpn(anchors, backbone.out_channels, PAPER_RCNN)
        pool = MultiScaleRoIAlign(list(stages.values()), _ROI_SIDE, sampling_ratio=2)
        super().__init__(backbone, rpn, _RoiHeads(pool, backbone.out_channels, 1024, 2, PAPER_RCNN))

    def prepare(self, page: Pixels, zoom: float = 1) -> Pixels:
        colour = cv2.cvtColor(page, cv2.COLOR_GRAY2BGR if page.ndim == 2 else cv2.COLOR_RGB2BGR)
        return cv2.resize(colour, PAPER_FRAME, interpolation=cv2.INTER_AREA).astype(np.float32) / 255

    def run(self, pages: Sequence[Pixels], targets: Targets | None = None) -> Any:
        device = next(self.parameters()).device
        for target in targets or []:
            notes = target["labels"] == Kind.HANDWRITTEN
            target.update(boxes=target["boxes"][notes], labels=target["labels"][notes])
            # The transform scales the page and its `boxes`, but knows nothing of `unknown`.
            target["unknown"] = target["unknown"] * self.transform.min_size[0] / PAPER_FRAME[1]
        with torch.autocast(device.type, enabled=False):
            return self([torch.from_numpy(page).permute(2, 0, 1).to(device) for page in pages], targets)

    def start_from_imagenet(self, weights: dict[str, Tensor]) -> None:
        own = {name: value for name, value in weights.items() if not name.startswith("fc")}
        # The frozen batch norms here add no epsilon, so it goes into their variances.
        own |= {name: value + _BATCH_NORM_EPS for name, value in own.items() if name.endswith("running_var")}
        self.backbone.body.load_state_dict(own)


ARCHITECTURES: dict[str, type[CompactDetector] | type[PaperDetector]] = {
    "compact": CompactDetector,
    "resnet50-fpn": PaperDetector,
}


def _ignore_unknown(labels: list[Tensor], boxes: list[Tensor], targets: Targets, min_share: float) -> None:
    """Take out of the losses the negative examples that have more than `min_share` of their area in an unknown box."""
    for label, box, target in zip(labels, boxes, targets, strict=True):
        for unknown in target["unknown"]:
            shared = (torch.minimum(box[:, 2:], unknown[2:]) - torch.maximum(box[:, :2], unknown[:2])).clamp(min=0)
            label[(label == Kind.BACKGROUND) & (shared.prod(1) > min_share * box_area(box))] = _IGNORED


class _Rpn(RegionProposalNetwork):
    """A region proposal network that does not learn unknown boxes as background."""

    def __init__(self, anchors: AnchorGenerator, channels: int, settings: RcnnSettings) -> None:
        super().__init__(
            anchors,
            RPNHead(channels, anchors.num_anchors_per_location()[0]),
            fg_iou_thresh=settings.rpn_foreground_iou,
            bg_iou_thresh=settings.rpn_background_iou,
            batch_size_per_image=settings.rpn_samples,
            positive_fraction=settings.rpn_positive_share,
            pre_nms_top_n={"training": settings.pre_nms_training, "testing": settings.pre_nms_inference},
            post_nms_top_n={"training": settings.post_nms_training, "testing": settings.post_nms_inference},
            nms_thresh=settings.rpn_nms_iou,
        )
        self._unknown_share = settings.unknown_share

    def assign_targets_to_anchors(self, anchors: list[Tensor], targets: Targets) -> tuple[list[Tensor], list[Tensor]]:
        labels, boxes = super().assign_targets_to_anchors(anchors, targets)
        _ignore_unknown(labels, anchors, targets, self._unknown_share)
        return labels, boxes


class _RoiHeads(RoIHeads):
    """A box classifier and regressor that does not learn unknown boxes as background."""

    def __init__(
        self, pool: MultiScaleRoIAlign, channels: int, hidden: int, classes: int, settings: RcnnSettings
    ) -> None:
        super().__init__(
            pool,
            TwoMLPHead(channels * _ROI_SIDE**2, hidden),
            FastRCNNPredictor(hidden, classes),
            fg_iou_thresh=settings.roi_foreground_iou,
            bg_iou_thresh=settings.roi_foreground_iou,
            batch_size_per_image=settings.roi_samples,
            positive_fraction=settings.roi_positive_share,
            bbox_reg_weights=None,
            score_thresh=settings.score_threshold,
            nms_thresh=settings.nms_iou,
            detections_per_img=settings.max_detections,
        )
        self._unknown_share = settings.unknown_share

    def select_training_samples(self, proposals: list[Tensor], targets: Targets) -> Any:
        self._targets = targets  # torchvision passes only their boxes and labels on to the method below
        return super().select_training_samples(proposals, targets)

    def assign_targets_to_proposals(
        self, proposals: list[Tensor], *truth: list[Tensor]
    ) -> tuple[list[Tensor], list[Tensor]]:
        matches, labels = super().assign_targets_to_proposals(proposals, *truth)
        _ignore_unknown(labels, proposals, self._targets, self._unknown_share)
        return matches, labels
