"""The default line finder: the baseline network, at the scale and orientation that suit each region."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from ocrd_htrcore.arrays import Floats, Pixels, Points
from ocrd_htrcore.geometry.boxes import bounds, box_outline
from ocrd_htrcore.geometry.outlines import band_around
from ocrd_htrcore.imaging.pixels import darkness
from ocrd_htrcore.networks.graphs import Inference, graph_of
from ocrd_htrcore.networks.store import StoredModel

from ..contrast import normalize_contrast, padded
from .fading import followed
from .glance import Glance
from .initials import clear_of, find_initials, joined_outline
from .maps import CELL, LIFT, MULTIPLE, USUAL_SIZE
from .ridges import Ridge, common_slope, in_reading_order, join, trace
from .seams import outlines
from .view import Block, FoundLine, View, as_one_line


@dataclass(frozen=True)
class ScaleSettings:
    """The search for the scale at which the network sees a region. A script size is about the line pitch."""

    margin: int = 48  # px of context, enough to see that a line belongs to the neighbour
    page_side: int = 900  # px; the first pass scales the page to the area of a square with this side
    good_sizes: tuple[int, int] = (17, 30)  # px of script size; outside this range the view is rescaled
    max_rescales: int = 2  # passes after the first, from one starting scale
    small_region: float = 0.03  # share of the page's area below which a region is also tried at `close_zoom`
    close_zoom: float = 2.6  # times the first scale; tiny script looks like larger script from afar
    far_zoom: float = 0.4  # times the first scale; also tried where the first pass finds no text
    max_pixels: int = 12_000_000  # of one view, which bounds the memory
    max_log_size: float = 1.5  # the predicted log of script size over `USUAL_SIZE` is clipped to plus or minus this
    text_posterior: float = 0.5  # above this, a cell counts as text
    min_text_cells: int = 4  # with fewer, the region has no script size


@dataclass(frozen=True)
class OrientationSettings:
    """When a region is turned. Uprightness is the share of its text that the network sees as upright."""

    sure_uprightness: float = 0.85  # from which no quarter turn is tried
    min_uprightness: float = 0.6  # that a turned view must exceed
    min_gain: float = 1.5  # a turned view must score more than this many times the unturned one
    smoothing: float = 0.5  # cells added to the denominator of uprightness, so that it is 0 without text
    own_share: float = 0.5  # of a ridge; with more in the region, it counts for the region's skew
    max_skew: float = 12  # degrees; a region with more is deskewed and gets another pass


@dataclass(frozen=True)
class LineSettings:
    """Which ridges become lines of a region. A line's score is the mean posterior along its ridge."""

    score_threshold: float = 0.42  # lines must score higher; a region where none does keeps its strongest
    min_length: float = 0.3  # script sizes
    max_taken_share: float = 0.7  # of a ridge; from this much in `Block.taken`, it is another region's
    own_share: float = 0.6  # of a ridge; with more inside the region, that part is kept
    min_width_share: float = 0.7  # of the region's width; the part of a longer ridge is kept if it spans more
    min_part_length: float = 2  # script sizes that such a part must exceed as well
    min_darkness: int = 45  # grey levels; a small region without ridges is one line if it has darker ink


@dataclass(frozen=True)
class LineShapeSettings:
    """The baseline that is drawn from a ridge, and the ink that the seams of its outline avoid."""

    knot_spacing: float = 2  # script sizes between the points of a baseline
    overhang: tuple[float, float] = (0.2, 0.25)  # script sizes added left and right, so the outer letters are whole
    background_window: float = 0.6  # script sizes; darkness is measured against the paper in a window of this size
    background_padding: int = 3  # px added to that window
    ink_percentile: int = 99  # of the darkness, which is scaled to 1
    min_contrast: int = 20  # grey levels; fainter ink is not scaled up any further


@dataclass(frozen=True)
class LineBoxSettings:
    """The glance: a single pass over a whole page that finds its running text."""

    score_threshold: float = 0.6  # mean posterior along the ridge
    min_length: float = 2  # script sizes
    ascent: float = 0.75  # script sizes of a box above the baseline
    descent: float = 0.3  # and below it


SCALE, ORIENTATION = ScaleSettings(), OrientationSettings()
LINES, LINE_SHAPE, LINE_BOXES = LineSettings(), LineShapeSettings(), LineBoxSettings()


@dataclass(frozen=True)
class _Prediction:
    """The result of one pass of the network over a region, at one angle and scale."""

    view: View
    angle: float
    scale: float
    mask: Pixels  # of the region in the view
    posteriors: Floats  # of a baseline, for each cell
    ridges: list[Ridge]
    uprightness: float  # the share of the text that stands upright
    size: float  # of the script in the view; 0 if there is none

    @property
    def score(self) -> float:
        """The length of baseline in the region, weighted by its cubed posterior and comparable between scales."""
        return sum(float((ridge.strength[ridge.on(self.mask)] ** 3).sum()) for ridge in self.ridges) / self.scale

    @property
    def upright_score(self) -> float:
        return self.score * self.uprightness


class LearnedLines:
    """Finds the baselines and outlines of the lines in a region or on a page, with a stored `LineNet`."""

    def __init__(self, model: StoredModel, device: str) -> None:
        self._network = graph_of(model, "weights", device) or _in_torch(model, device)

    def __call__(self, scan: Pixels, block: Block) -> tuple[list[FoundLine], float]:
        """The block's lines in reading order, and the clockwise turn that sets them upright."""
        best = self._best_orientation(scan, block)
        taken = best.view.mask(block.taken)
        lines = in_reading_order(_select_lines(best, block, taken))
        if not lines:
            is_sign = _is_small_region(block, scan) and _has_ink(best.view.grey, best.mask > taken)
            return [as_one_line(block)] if is_sign else [], block.angle
        baselines, sizes = [_baseline(line) for line in lines], [line.size for line in lines]
        initials = find_initials(best.view.grey, baselines, sizes, best.mask > taken) if block.has_initials else {}
        baselines = [clear_of(line, [*initials.values()], size) for line, size in zip(baselines, sizes, strict=True)]
        rings = outlines(_normalized_ink(best.view.grey, sizes), baselines, sizes)
        found = list(map(FoundLine, rings, baselines))
        for k, box in initials.items():
            found[k] = FoundLine(joined_outline(rings[k], baselines[k], box, sizes[k]), baselines[k], box_outline(*box))
        return [line.moved(best.view.to_page) for line in found], best.angle

    def glance(self, page: Pixels, scale: float) -> Glance:
        block = Block(shapely.box(0, 0, *page.shape[::-1]), is_region=False)
        prediction = self._predict(page, block, 0, scale)
        ridges = _confident(join(prediction.ridges, block.widest_gap), LINES.score_threshold, LINES.min_length)
        lines = _confident(ridges, LINE_BOXES.score_threshold, LINE_BOXES.min_length)
        sure = set(map(id, lines))

        def box_of(line: Ridge) -> Points:
            band = band_around(_baseline(line), LINE_BOXES.ascent * line.size, LINE_BOXES.descent * line.size)
            return bounds(prediction.view.to_page(band))

        return Glance(
            list(map(box_of, lines)),
            [box_of(ridge) for ridge in ridges if id(ridge) not in sure],
            prediction.scale,
            prediction.size / prediction.scale,
            prediction.uprightness,
            -float(np.degrees(np.arctan(common_slope(lines)))),
        )

    def _best_orientation(self, scan: Pixels, block: Block) -> _Prediction:
        best = self._best_scale(scan, block, block.angle)
        if block.may_turn and best.uprightness < ORIENTATION.sure_uprightness:
            # The network knows upright text far better than turned text, so each turn gets a pass of its own.
            turns = (self._best_scale(scan, block, block.angle + turn) for turn in (90, 180, 270))
            turned = max(turns, key=lambda other: other.upright_score)
            is_upright = turned.uprightness > ORIENTATION.min_uprightness
            if is_upright and turned.upright_score > ORIENTATION.min_gain * best.score * best.uprightness:
                best = turned
        own = [ridge for ridge in best.ridges if ridge.share_on(best.mask) > ORIENTATION.own_share]
        skew = float(np.degrees(np.arctan(common_slope(own))))
        return self._predict(scan, block, best.angle - skew, best.scale) if abs(skew) > ORIENTATION.max_skew else best

    def _best_scale(self, scan: Pixels, block: Block, angle: float) -> _Prediction:
        usual = SCALE.page_side / np.sqrt(block.page_area or scan.size)
        first = self._predict_at_good_size(scan, block, angle, usual)
        zooms = []
        if block.is_region and first.size == 0:
            zooms = [SCALE.close_zoom, SCALE.far_zoom]
        elif _is_small_region(block, scan):
            zooms = [SCALE.close_zoom]
        others = [self._predict_at_good_size(scan, block, angle, usual * zoom) for zoom in zooms]
        return max([first, *others], key=lambda prediction: prediction.score)

    def _predict_at_good_size(self, scan: Pixels, block: Block, angle: float, scale: float) -> _Prediction:
        """Zoom from `scale` until the script has a size that the network knows well."""
        prediction = self._predict(scan, block, angle, scale)
        smallest, largest = SCALE.good_sizes
        for _ in range(SCALE.max_rescales):
            if prediction.size > 0 and not smallest <= prediction.size <= largest:
                prediction = self._predict(scan, block, angle, prediction.scale * USUAL_SIZE / prediction.size)
        return prediction

    def _predict(self, scan: Pixels, block: Block, angle: float, scale: float) -> _Prediction:
        scale, margin = min(scale, np.sqrt(SCALE.max_pixels / block.area.envelope.area)), SCALE.margin
        view = View.of(scan, block.area, angle, scale, margin)
        mask = view.mask(block.area)
        own = view.grey[margin:-margin, margin:-margin]  # a pale note must not pale further beside black print
        (posteriors,), (log_sizes,), (turns,) = self._network(padded([normalize_contrast(view.grey, own)], MULTIPLE))
        sizes = USUAL_SIZE * np.exp(log_sizes.clip(-SCALE.max_log_size, SCALE.max_log_size))
        inside = mask[1 :: 2 * CELL, 1 :: 2 * CELL] > 0  # at the resolution of sizes and turns
        unpadded = np.s_[..., : inside.shape[0], : inside.shape[1]]
        turn_posteriors = turns[1:][unpadded]  # without the class "no text"
        upright, any_turn = turn_posteriors[0], turn_posteriors.sum(0)
        text = inside & (any_turn > SCALE.text_posterior)
        size = float(np.median(sizes[unpadded][text])) if text.sum() >= SCALE.min_text_cells else 0.0
        ridges = trace(posteriors, sizes, CELL)
        uprightness = float(upright[text].sum() / (any_turn[text].sum() + ORIENTATION.smoothing))
        return _Prediction(view, angle, scale, mask, posteriors, ridges, uprightness, size)


def _in_torch(model: StoredModel, device: str) -> Inference:
    from ocrd_htrcore.networks.inference import stored_in_torch

    from .network import LineNet

    return stored_in_torch(LineNet(), model, device)


def _select_lines(prediction: _Prediction, block: Block, taken: Pixels) -> list[Ridge]:
    pieces = [piece for ridge in prediction.ridges if (piece := _own_part(ridge, prediction.mask))]
    pieces = [_with_faint_ends(piece, prediction) for piece in pieces]
    lines = join([free for piece in pieces if (free := _free_part(piece, taken))], block.widest_gap)
    confident = _confident(lines, LINES.score_threshold, LINES.min_length)
    if lines and not confident and block.is_region:  # a region is known to hold text; a page may be blank
        return [sorted(lines, key=lambda line: line.strength.sum())[-1]]
    return confident


def _with_faint_ends(ridge: Ridge, prediction: _Prediction) -> Ridge:
    longer = followed(ridge, prediction.posteriors, CELL, prediction.view.grey)
    return ridge if longer is ridge else _own_part(longer, prediction.mask) or ridge


def _confident(lines: list[Ridge], score_threshold: float, min_length: float) -> list[Ridge]:
    return [line for line in lines if line.strength.mean() > score_threshold and line.length > min_length * line.size]


def _is_small_region(block: Block, scan: Pixels) -> bool:
    return block.is_region and block.area.area < SCALE.small_region * (block.page_area or scan.size)


def _has_ink(grey: Pixels, where: Pixels) -> bool:
    return bool(darkness(grey, USUAL_SIZE)[where].max(initial=0) > LINES.min_darkness)


def _normalized_ink(grey: Pixels, sizes: list[float]) -> Pixels:
    """0 on paper and about 1 on the darkest ink."""
    window = int(np.median(sizes) * LINE_SHAPE.background_window) + LINE_SHAPE.background_padding
    ink = darkness(grey, window).astype(np.float32)
    ink /= max(float(np.percentile(ink[::2, ::2], LINE_SHAPE.ink_percentile)), LINE_SHAPE.min_contrast)
    return ink


def _own_part(ridge: Ridge, mask: Pixels) -> Ridge | None:
    """The stretch within the region, unless the ridge only reaches in from outside."""
    inside = np.flatnonzero(ridge.on(mask))
    if len(inside) < 2:
        return None
    own = ridge.part(slice(inside[0], inside[-1] + 1))
    region_width = np.count_nonzero(mask[int(np.clip(own.y.mean(), 0, len(mask) - 1))])
    is_mostly_inside = len(inside) > LINES.own_share * len(ridge.x)
    spans_region = len(inside) * CELL > max(LINES.min_width_share * region_width, LINES.min_part_length * ridge.size)
    return own if is_mostly_inside or spans_region else None


def _free_part(ridge: Ridge, taken: Pixels) -> Ridge | None:
    """Less the ends that run on into the lines of another region, as into a gloss beside the column."""
    is_taken = ridge.on(taken)
    free = np.flatnonzero(~is_taken)
    if len(free) < 2 or is_taken[free[0] : free[-1] + 1].mean() >= LINES.max_taken_share:
        return None
    own = ridge.part(slice(free[0], free[-1] + 1))
    return own if is_taken.mean() < LINES.max_taken_share or own.length > LINES.min_part_length * ridge.size else None


def _baseline(ridge: Ridge) -> Points:
    """Smoothed, and a little longer than the ridge so that the first and last letters are whole."""
    knots = np.linspace(ridge.x[0], ridge.x[-1], max(2, round(ridge.length / ridge.size / LINE_SHAPE.knot_spacing) + 1))
    x = np.arange(ridge.x[0], ridge.x[-1] + 1, CELL)
    window = int(ridge.size) | 1  # odd, so that it is centred
    y = cv2.blur(ridge.height_at(x)[None], (window, 1), borderType=cv2.BORDER_REFLECT)[0]
    points = np.column_stack([knots, np.interp(knots, x, y) + LIFT * ridge.size])
    left, right = LINE_SHAPE.overhang
    points[[0, -1], 0] += np.array([-left, right]) * ridge.size
    return points
