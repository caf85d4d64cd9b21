"""The default line finder: the baseline network, at the scale and orientation that suit each region."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely
import torch

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.geometry.boxes import bounds
from ocrd_htrcore.geometry.outlines import band_around
from ocrd_htrcore.imaging.pixels import darkness
from ocrd_htrcore.networks.inference import prepare_for_inference
from ocrd_htrcore.networks.store import StoredModel
from ocrd_htrcore.runtime.devices import autocast

from ..contrast import as_batch, normalize_contrast
from .network import CELL, LIFT, MULTIPLE, USUAL_SIZE, LineNet
from .ridges import Ridge, common_slope, in_reading_order, join, trace
from .seams import outlines
from .view import Block, FoundLine, View, as_one_line

_MARGIN = 48  # px of context, enough to see that a line belongs to the neighbour
_FIRST_SIDE = 900  # px; the first look scales the page to a square of this area
_GOOD_SIZES = 17, 30
_SMALL = 0.03  # share of the page
_MOST_PIXELS = 12_000_000  # of one view
_SURELY_UPRIGHT = 0.85
_INK = 45
_CERTAIN = 0.42  # mean strength of a line's ridge


@dataclass(frozen=True)
class _Look:
    view: View
    angle: float
    scale: float
    mask: Pixels
    ridges: list[Ridge]
    uprightness: float  # the share of the text that stands upright
    size: float  # of the script in the view; 0 if there is none

    @property
    def clarity(self) -> float:
        """How much sure baseline the region has, in pixels of the page."""
        return sum(float((ridge.strength[ridge.on(self.mask)] ** 3).sum()) for ridge in self.ridges) / self.scale


class LearnedLines:
    def __init__(self, model: StoredModel, device: torch.device) -> None:
        network = LineNet()
        model.load_into(network)
        self._network, self._device = prepare_for_inference(network, device), device

    def __call__(self, scan: Pixels, block: Block) -> tuple[list[FoundLine], float]:
        """The block's lines in reading order, and the clockwise turn that sets them upright."""
        look = self._best_look(scan, block)
        taken = look.view.mask(block.taken)
        pieces = [piece for ridge in look.ridges if (piece := _own_part(ridge, look.mask))]
        lines = join([piece for piece in pieces if piece.share_on(taken) < 0.7], block.widest_gap)
        sure = [line for line in lines if line.strength.mean() > _CERTAIN and line.length > 0.3 * line.size]
        lines = in_reading_order(sure or sorted(lines, key=lambda line: line.strength.sum())[-1:][: block.is_region])
        if not lines:
            is_inked = block.is_region and darkness(look.view.grey, USUAL_SIZE)[look.mask > taken].max(initial=0) > _INK
            return [as_one_line(block)] if is_inked and block.area.area < _SMALL * scan.size else [], block.angle
        ink = darkness(look.view.grey, int(np.median([line.size for line in lines]) * 0.6) + 3).astype(np.float32)
        ink /= max(float(np.percentile(ink[::2, ::2], 99)), 20)
        baselines = [_baseline(line) for line in lines]
        rings = outlines(ink, baselines, [line.size for line in lines])
        return [FoundLine(*map(look.view.to_page, pair)) for pair in zip(rings, baselines, strict=True)], look.angle

    def line_boxes(self, scan: Pixels) -> list[Points]:
        """The boxes of the sure lines on an upright page, from one quick look."""
        page = Block(shapely.box(0, 0, *scan.shape[::-1]), is_region=False)
        look = self._look(scan, page, 0, 0.85 * _FIRST_SIDE / np.sqrt(scan.size))
        lines = [
            line
            for line in join(look.ridges, page.widest_gap)
            if line.strength.mean() > 0.6 and line.length > 2 * line.size
        ]
        bands = (band_around(_baseline(line), 0.75 * line.size, 0.3 * line.size) for line in lines)
        return [bounds(look.view.to_page(band)) for band in bands]

    def _best_look(self, scan: Pixels, block: Block) -> _Look:
        look = self._clearest_look(scan, block, block.angle)
        if block.may_turn and look.uprightness < _SURELY_UPRIGHT:
            # The network knows upright text far better than turned text, so each turn gets a look of its own.
            turned = (self._clearest_look(scan, block, block.angle + turn) for turn in (90, 180, 270))
            best = max(turned, key=lambda other: other.clarity * other.uprightness)
            if best.uprightness > 0.6 and best.clarity * best.uprightness > 1.5 * look.clarity * look.uprightness:
                look = best
        slant = float(np.degrees(np.arctan(common_slope([r for r in look.ridges if r.share_on(look.mask) > 0.5]))))
        return self._look(scan, block, look.angle - slant, look.scale) if abs(slant) > 12 else look

    def _clearest_look(self, scan: Pixels, block: Block, angle: float) -> _Look:
        usual = _FIRST_SIDE / np.sqrt(scan.size)
        looks = [self._settled_look(scan, block, angle, usual)]
        if block.is_region and (block.area.area < _SMALL * scan.size or not looks[0].size):
            # Tiny script looks like larger script from afar, so a small region also gets a close look.
            zooms = [2.6] if looks[0].size else [2.6, 0.4]
            looks += [self._settled_look(scan, block, angle, usual * zoom) for zoom in zooms]
        return max(looks, key=lambda look: look.clarity)

    def _settled_look(self, scan: Pixels, block: Block, angle: float, scale: float) -> _Look:
        """Zoom from `scale` until the script has a size that the network knows well."""
        look = self._look(scan, block, angle, scale)
        for _ in range(2):
            if look.size and not _GOOD_SIZES[0] <= look.size <= _GOOD_SIZES[1]:
                look = self._look(scan, block, look.angle, look.scale * USUAL_SIZE / look.size)
        return look

    @torch.no_grad()
    def _look(self, scan: Pixels, block: Block, angle: float, scale: float) -> _Look:
        scale = min(scale, np.sqrt(_MOST_PIXELS / block.area.envelope.area))
        view = View.of(scan, block.area, angle, scale, _MARGIN)
        mask = view.mask(block.area)
        own = view.grey[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]  # a pale note must not pale further beside black print
        batch = as_batch([normalize_contrast(view.grey, own)], MULTIPLE, self._device)
        with autocast(self._device):
            ridge, size, turns = self._network(batch)
        sizes = USUAL_SIZE * size[0].clamp(-1.5, 1.5).exp().cpu().numpy()
        inside = mask[1 :: 2 * CELL, 1 :: 2 * CELL] > 0
        unpadded = np.s_[..., : inside.shape[0], : inside.shape[1]]
        votes = turns[0].softmax(0)[1:].cpu().numpy()[unpadded]
        text = inside & ((any_turn := votes.sum(0)) > 0.5)
        usual = float(np.median(sizes[unpadded][text])) if text.sum() > 3 else 0.0
        ridges = trace(ridge[0].sigmoid().cpu().numpy(), sizes, CELL)
        uprightness = float(votes[0][text].sum() / (any_turn[text].sum() + 0.5))
        return _Look(view, angle, scale, mask, ridges, uprightness, usual)


def _own_part(ridge: Ridge, mask: Pixels) -> Ridge | None:
    """The stretch within the region, unless the ridge only reaches in from outside."""
    inside = np.flatnonzero(ridge.on(mask))
    if len(inside) < 2:
        return None
    own = ridge.part(slice(inside[0], inside[-1] + 1))
    room = np.count_nonzero(mask[int(np.clip(own.y.mean(), 0, len(mask) - 1))])
    return own if len(inside) > 0.6 * len(ridge.x) or len(inside) * CELL > max(0.7 * room, 2 * ridge.size) else None


def _baseline(ridge: Ridge) -> Points:
    """Smoothed, and a little longer than the ridge so that the first and last letters are whole."""
    knots = np.linspace(ridge.x[0], ridge.x[-1], max(2, round(ridge.length / ridge.size / 2) + 1))
    x = np.arange(ridge.x[0], ridge.x[-1] + 1, CELL)
    y = cv2.blur(ridge.height_at(x)[None], (int(ridge.size) | 1, 1), borderType=cv2.BORDER_REFLECT)[0]
    points = np.column_stack([knots, np.interp(knots, x, y) + LIFT * ridge.size])
    points[[0, -1], 0] += np.array([-0.2, 0.25]) * ridge.size
    return points
