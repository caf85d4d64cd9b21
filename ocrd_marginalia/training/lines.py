"""Trains the line finder on pages with baselines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.geometry.outlines import band_around, baseline_pitch, transform
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.networks.store import StoredModel
from ocrd_htrcore.training.checkpoints import checkpoint_file
from ocrd_htrcore.training.loop import Plan, fit

from ..catalog import LINE_FINDER
from ..contrast import as_batch, normalize_contrast
from ..layout.content import Region
from ..segmentation.maps import CELL, LIFT, MULTIPLE, USUAL_SIZE
from ..segmentation.network import LineNet
from ..segmentation.view import warp
from .pages import AnnotatedPage, iterate_pages
from .saving import save_trained
from .wear import wear

_CROP = 256, 384
_CROPS_PER_SHARD = 6
_SIZES = 11, 42  # px of script that the network learns


@dataclass(frozen=True)
class _Line:
    baseline: Points
    size: float
    is_note: bool


def train_line_finder(sources: Sequence[Source], base: StoredModel | None, plan: Plan, output: Path) -> None:
    pages = [replace(page, scan=Scan(page.grey)) for page in iterate_pages(sources, 1700, 8, _has_baselines)]
    torch.manual_seed(plan.seed)
    network = LineNet()
    if base:
        base.load_into(network)
    fit(
        network,
        LineCrops(pages),
        None,
        plan,
        checkpoint_file(output, network, (plan, [page.image.name for page in pages])),
    )
    description = {"kind": LINE_FINDER, "training": {"pages": len(pages), "steps": plan.steps}}
    purpose = f"A line finder for `ocrd-marginalia-segment -P model`, from {len(pages)} pages."
    save_trained(network, description, purpose, output)


def _has_baselines(zones: list[Region]) -> bool:
    lines = [line for zone in zones for line in zone.lines]
    return sum(line.baseline is not None for line in lines) > 0.9 * len(lines)


def _lines_of(page: AnnotatedPage) -> list[_Line]:
    lines = []
    for zone in page.zones:
        usable = [
            (
                line.baseline,
                cv2.contourArea(line.outline) / max(cv2.arcLength(line.baseline, False), 1),
                line.type.lower(),
            )
            for line in zone.lines
            if line.baseline is not None and not line.type.lower().startswith("drop")
        ]
        for is_gloss in False, True:
            group = [
                (baseline, thickness) for baseline, thickness, kind in usable if kind.startswith("interlin") == is_gloss
            ]
            if group and not zone.type.lower().startswith("drop"):
                usual = float(np.median([thickness for _, thickness in group]))
                pitch = baseline_pitch([baseline for baseline, _ in group]) if len(group) > 2 else usual
                size = float(np.clip(pitch, 0.6 * usual, 1.1 * usual)) * (0.6 if is_gloss else 1)
                lines += [_Line(baseline, size, zone.is_note) for baseline, _ in group if size > 4]
    return lines


class LineCrops:
    """The loss on random crops around lines, at random sizes and angles."""

    def __init__(self, pages: Sequence[AnnotatedPage]) -> None:
        self._pages = [(page, lines) for page in pages if (lines := _lines_of(page))]
        books, counts = np.unique([page.book for page, _ in self._pages], return_counts=True)
        share = dict(zip(books, counts**-0.3, strict=True))
        weights = [
            share[page.book] * (2.5 if any(line.is_note for line in lines) else 1) for page, lines in self._pages
        ]
        self._weights = np.array(weights) / sum(weights)

    def __call__(self, network: nn.Module, number: int, random: np.random.Generator) -> Tensor:
        device = next(network.parameters()).device
        images, *targets = zip(*(self.crop(random) for _ in range(_CROPS_PER_SHARD)), strict=True)
        ridge, weight, size, turns = (torch.from_numpy(np.stack(maps)).to(device) for maps in targets)
        found_ridge, found_size, found_turns = network(as_batch(images, MULTIPLE, device))
        overlap = (found_ridge.sigmoid() * ridge * weight).sum() * 2 + 1
        dice = 1 - overlap / (((found_ridge.sigmoid() ** 2 + ridge**2) * weight).sum() + 1)
        entropy = functional.binary_cross_entropy_with_logits(found_ridge, ridge, weight)
        text = turns > 0
        size_error = ((found_size - size).abs() * text).sum() / (text.sum() + 1)
        turn_error = (
            functional.cross_entropy(found_turns, turns.long(), reduction="none") * (text + weight[:, ::2, ::2] / 2)
        ).mean()
        return 3 * entropy + dice + 0.4 * size_error + 0.6 * turn_error

    def crop(self, random: np.random.Generator) -> tuple[Pixels, Pixels, Pixels, Pixels, Pixels]:
        page, lines = self._pages[random.choice(len(self._pages), p=self._weights)]
        notes = [line for line in lines if line.is_note]
        pool = notes if notes and random.random() < 0.55 else lines
        focus = pool[random.integers(len(pool))]
        size = np.exp(random.triangular(np.log(_SIZES[0] * 0.8), np.log(USUAL_SIZE), np.log(_SIZES[1] * 1.4)))
        angle = random.normal(0, 2.5) if random.random() < 0.85 else random.uniform(-35, 35)
        angle += 90 * random.integers(1, 4) if random.random() < 0.13 else 0
        matrix = cv2.getRotationMatrix2D((0, 0), angle, min(size / focus.size, 3.5))
        matrix[0] *= np.exp(random.normal(0, 0.12))
        share = np.clip(random.uniform(-0.2, 1.2), 0, 1)  # often an end of the line
        centre = focus.baseline[0] * share + focus.baseline[-1] * (1 - share)
        matrix[:, 2] = random.uniform(0.15, 0.85, 2) * _CROP[::-1] - matrix[:, :2] @ centre
        grey = warp(page.grey, matrix, *_CROP[::-1])
        grey = wear(_blemish(grey, [transform(line.baseline, matrix) for line in lines], size, random), random)
        strength = np.float32(random.uniform(0.6, 1.2))
        return normalize_contrast(grey, grey) * strength, *_targets(page, lines, matrix)


def _blemish(grey: Pixels, baselines: list[Points], size: float, random: np.random.Generator) -> Pixels:
    if random.random() < 0.12:  # show-through
        back = cv2.blur(np.roll(grey[:, ::-1], random.integers(_CROP[0]), 0), (3, 3)) / max(
            float(np.percentile(grey, 80)), 1
        )
        grey = (grey * np.minimum(back, 1) ** random.uniform(0.1, 0.35)).astype(np.uint8)
    if random.random() < 0.1:  # underlines and rulings
        rules = [
            (line + (0, size * random.uniform(0, 0.2))).astype(np.int32) for line in baselines if random.random() < 0.5
        ]
        ruled = cv2.polylines(grey.copy(), rules, False, (int(grey.min()),), 1, cv2.LINE_AA)
        share = random.uniform(0.3, 1)
        grey = cv2.addWeighted(ruled, share, grey, 1 - share, 0)
    return grey


def _targets(page: AnnotatedPage, lines: list[_Line], matrix: Points) -> tuple[Pixels, Pixels, Pixels, Pixels]:
    """Maps of the ridge and its weight, and at half their resolution of log size and quarter turns."""
    fine, coarse = (tuple(side // cell for side in _CROP) for cell in (CELL, 2 * CELL))
    ridge, turns, sizes = np.zeros(_CROP, np.uint8), np.zeros(coarse, np.uint8), np.zeros(coarse, np.float32)
    weight = np.full(fine, 0.3, np.float32)  # text outside all zones may just be unlabelled

    def fill(target: Pixels, outline: Points, value: float) -> None:
        cv2.fillPoly(target, [((outline + 0.5) * len(target) / _CROP[0] - 0.5).round().astype(np.int32)], (value,))

    for zone in sorted(page.zones, key=lambda zone: not zone.lines):
        if zone.outline is not None:
            is_text = zone.type.lower().startswith(
                ("main", "margin", "numb", "runn", "quire", "para", "page-n", "title", "table")
            )
            fill(weight, transform(zone.outline, matrix), 0 if is_text and not zone.lines else 1)
    scale = np.sqrt(abs(np.linalg.det(matrix[:, :2])))
    for line in lines:
        baseline, size = transform(line.baseline, matrix), line.size * scale
        if (baseline.max(0) < -size).any() or (baseline.min(0) > np.add(_CROP[::-1], size)).any():
            continue
        run, fall = baseline[-1] - baseline[0]
        turn = round(-np.degrees(np.arctan2(fall, run)) / 90) % 4
        fill(turns, band_around(baseline, 0.5 * size, 0.05 * size), 1 + turn)
        fill(sizes, band_around(baseline, 0.5 * size, 0.05 * size), np.log(size / USUAL_SIZE))
        if turn:
            fill(weight, band_around(baseline, 0.8 * size, 0.4 * size), 0)
        else:
            course = ((baseline - (0, LIFT * size)) * 8).astype(np.int32)
            cv2.polylines(ridge, [course], False, (255,), int(np.clip(round(size / 5.5), 2, 7)), shift=3)
    soft = cv2.GaussianBlur(cv2.resize(ridge, fine[::-1], interpolation=cv2.INTER_AREA), (1, 3), 0.6)
    return soft.astype(np.float32) / 255, weight, sizes, turns
