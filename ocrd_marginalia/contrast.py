"""The form in which both page networks see a scan."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np

from ocrd_htrmix.arrays import Pixels

if TYPE_CHECKING:
    import torch


def normalize_contrast(grey: Pixels, reference: Pixels) -> Pixels:
    """`grey` as floats: about 0 on the paper of `reference` and 1 on its darkest ink."""
    step = max(1, min(reference.shape) // 200)
    ranked = np.sort(reference[::step, ::step], None, "stable")  # for bytes, far quicker than `np.percentile`
    black, paper = ranked[len(ranked) // 200].item(), ranked[len(ranked) * 7 // 10].item()
    table = np.clip((paper - np.arange(256)) / max(paper - black, 0.4 * paper, 20), -0.5, 1.5)
    return cv2.LUT(grey, table.astype(np.float32))


def as_batch(images: Sequence[Pixels], multiple: int, device: "torch.device") -> "torch.Tensor":
    """Float images in one tensor, padded with paper to a multiple of `multiple` px."""
    import torch

    height, width = (-(-max(image.shape[k] for image in images) // multiple) * multiple for k in (0, 1))
    batch = np.zeros((len(images), height, width, 1), np.float32)
    for slot, image in zip(batch, images, strict=True):
        slot[: image.shape[0], : image.shape[1], 0] = image
    return torch.from_numpy(batch).to(device).permute(0, 3, 1, 2)
