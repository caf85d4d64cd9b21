"""The forms in which the page networks see a scan."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np

from ocrd_htrcore.arrays import Pixels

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


PAPER, INK_SPAN = 64, 128
"""In a balanced page, the value of paper and how far above it the darkest ink lies."""


def balance_table(pixels: Pixels) -> Pixels:
    """The `cv2.LUT` table that gives the paper of an RGB page no colour and its darkest ink a fixed value."""
    step = max(1, min(pixels.shape[:2]) // 100)
    colours = pixels[::step, ::step].reshape(-1, 3)
    ranked = colours[np.argsort(colours[:, 1], kind="stable")]
    paper = np.maximum(ranked[len(ranked) * 6 // 10 : len(ranked) * 8 // 10 + 1].mean(0), 20)
    depth = max(1 - ranked[len(ranked) // 200, 1] / paper[1], 0.5)
    absorbed = 1 - np.arange(256)[:, None, None] / paper
    return np.clip(PAPER + INK_SPAN * absorbed / depth, 0, 255).round().astype(np.uint8)


def balanced_planes(images: "torch.Tensor") -> "torch.Tensor":
    """A batch of balanced images, channels last, as a network takes it: paper is 0 and the darkest ink 1."""
    return images.permute(0, 3, 1, 2).float().sub_(PAPER).div_(INK_SPAN)
