"""The forms in which the page networks see a scan."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import cv2
import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels
from ocrd_htrcore.runtime.devices import Device

if TYPE_CHECKING:
    import torch

PAPER, INK_SPAN = 64, 128
"""In a balanced page, the value of paper and how far above it the darkest ink lies."""

IMAGENET_GAIN = -3
"""Scales ImageNet's first filters. Here ink is positive and spans about 1; there light is, and spans about 4."""


@dataclass(frozen=True)
class ContrastSettings:
    """How the levels of paper and ink are estimated in a grey image. The networks were trained with these values."""

    sample_side: int = 200  # px; the shorter edge is subsampled to about this
    darkest_one_in: int = 200  # pixels; this darkest fraction sets the level of ink
    paper_percentile: int = 70  # of the grey levels
    min_relative_contrast: float = 0.4  # of the paper's level, so that the grain of a blank page does not become ink
    min_contrast: int = 20  # grey levels; the same for a very dark image
    output_range: tuple[float, float] = (-0.5, 1.5)  # where paper is 0 and ink is 1


@dataclass(frozen=True)
class BalanceSettings:
    """The same for the white balance of a colour page, whose pixels are ranked by their green channel."""

    sample_side: int = 100  # px; the shorter edge is subsampled to about this
    paper_percentiles: tuple[int, int] = (60, 80)  # the mean colour between these is the paper's
    min_paper: int = 20  # levels in each channel, so that a black page is not divided by zero
    min_absorption: float = 0.5  # share of the light that the darkest ink is assumed to take, at least


CONTRAST, BALANCE = ContrastSettings(), BalanceSettings()


def normalize_contrast(grey: Pixels, reference: Pixels) -> Pixels:
    """`grey` as floats: about 0 on the paper of `reference` and 1 on its darkest ink."""
    step = max(1, min(reference.shape) // CONTRAST.sample_side)
    ranked = np.sort(reference[::step, ::step], None, "stable")  # for bytes, far quicker than `np.percentile`
    black = ranked[len(ranked) // CONTRAST.darkest_one_in].item()
    paper = ranked[len(ranked) * CONTRAST.paper_percentile // 100].item()
    contrast = max(paper - black, CONTRAST.min_relative_contrast * paper, CONTRAST.min_contrast)
    table = np.clip((paper - np.arange(256)) / contrast, *CONTRAST.output_range)
    return cv2.LUT(grey, table.astype(np.float32))


def padded(images: Sequence[Floats], multiple: int) -> Floats:
    """Float images in one batch, padded with paper to a multiple of `multiple` px."""
    height, width = (-(-max(image.shape[k] for image in images) // multiple) * multiple for k in (0, 1))
    batch = np.zeros((len(images), height, width, 1), np.float32)
    for slot, image in zip(batch, images, strict=True):
        slot[: image.shape[0], : image.shape[1], 0] = image
    return batch.transpose(0, 3, 1, 2)


def as_batch(images: Sequence[Floats], multiple: int, device: Device) -> "torch.Tensor":
    import torch

    return torch.from_numpy(padded(images, multiple)).to(device)


def balance_table(pixels: Pixels) -> Pixels:
    """The `cv2.LUT` table that gives the paper of an RGB page no colour and its darkest ink a fixed value."""
    step = max(1, min(pixels.shape[:2]) // BALANCE.sample_side)
    colours = pixels[::step, ::step].reshape(-1, 3)
    ranked = colours[np.argsort(colours[:, 1], kind="stable")]
    first, last = (len(ranked) * percentile // 100 for percentile in BALANCE.paper_percentiles)
    paper = np.maximum(ranked[first : last + 1].mean(0), BALANCE.min_paper)
    depth = max(1 - ranked[len(ranked) // CONTRAST.darkest_one_in, 1] / paper[1], BALANCE.min_absorption)
    absorbed = 1 - np.arange(256)[:, None, None] / paper
    return np.clip(PAPER + INK_SPAN * absorbed / depth, 0, 255).round().astype(np.uint8)


def balanced_planes(images: "torch.Tensor") -> "torch.Tensor":
    """A batch of balanced images, channels last, as a network takes it: paper is 0 and the darkest ink 1."""
    return images.permute(0, 3, 1, 2).float().sub_(PAPER).div_(INK_SPAN)
