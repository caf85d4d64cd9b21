"""From a scan to the upright pages on it: turned, cut from the desk, deskewed and parted."""

from dataclasses import dataclass

import cv2
import numpy as np

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.geometry.boxes import bounds, box_outline, joined
from ocrd_htrcore.geometry.outlines import upright
from ocrd_htrcore.imaging.picture import Picture
from ocrd_htrcore.imaging.pixels import darkness, rescale

from .folds import panel_boxes
from .glance import GLANCE_SIDE, Glance, Glancing
from .sheet import find_sheet


@dataclass(frozen=True)
class TurnSettings:
    """When a page is turned. Upright training pages have an uprightness of 0.78 or more, and turned ones about 0."""

    max_uprightness: float = 0.5  # from which a page stays as it stands without a look at the other turns
    min_uprightness: float = 0.65  # of the turned page, which may have a gloss that runs another way
    min_length: float = 15  # script sizes of its lines; a word or two do not tell
    min_gain: float = 2  # over the length of the lines that the page has as it stands
    min_skew: float = 2  # degrees from which a page is resampled; the networks do not mind less
    min_skew_length: float = 40  # script sizes of lines, so that one slanted note does not tilt the page


@dataclass(frozen=True)
class ZoomSettings:
    """The search for a scale at which the line finder sees small script. Sizes are in px of its view."""

    min_size: float = 13  # below which it is sure of few lines
    wanted_size: float = 17
    step: float = 2.5  # of the scale, while the size is unknown
    max_scale: float = 1.3  # beyond which there is no more to see
    min_length: float = 200  # script sizes of lines that a closer look must find; fewer are the labels of a plate
    min_ink: float = 0.01  # share of the pixels; an emptier page is not searched for tiny script
    ink: tuple[int, int] = (9, 25)  # the window and the darkness of what counts as ink


TURN, ZOOM = TurnSettings(), ZoomSettings()


@dataclass(frozen=True)
class UprightPage:
    """A page as the networks want it."""

    picture: Picture
    glance: Glance  # at that picture

    @property
    def angle(self) -> float:
        """The clockwise turn from the scan that levels its lines."""
        return self.picture.angle + _skew(self.glance)


def upright_pages(picture: Picture, glancing: Glancing, may_turn: bool) -> list[UprightPage]:
    """In reading order. A plain page takes one pass of the network, which the detector needs anyway."""
    return _parted(_straightened(_turned(picture, glancing, may_turn), glancing), glancing, is_whole=True)


def _parted(page: UprightPage, glancing: Glancing, is_whole: bool) -> list[UprightPage]:
    """Each part gets a look of its own, which may show that it is several pages too."""
    boxes = panel_boxes(page.picture.grey, page.glance.lines, page.glance.size, is_whole)
    if len(boxes) == 1:
        return [page if is_whole else _straightened(page, glancing)]
    parts = (_looked_at(page.picture.cropped(box), glancing) for box in boxes)
    return [own for part in parts for own in _parted(part, glancing, is_whole=False)]


def _usual_scale(grey: Pixels) -> float:
    return GLANCE_SIDE / float(np.sqrt(grey.size))


def _looked_at(picture: Picture, glancing: Glancing, size: float = 0) -> UprightPage:
    """At the usual scale, or closer if the script is too small for that. `size` is the script's, if it is known."""
    scale = _usual_scale(picture.grey)
    scale = ZOOM.wanted_size / size if 0 < size * scale < ZOOM.min_size else scale
    return UprightPage(picture, _closer(picture.grey, glancing(picture.grey, scale), glancing))


def _turned(picture: Picture, glancing: Glancing, may_turn: bool) -> UprightPage:
    """If no turn shows lines, the script may be too small: then the inkiest part is tried from ever closer."""
    scale = _usual_scale(picture.grey)
    quarters, glance = _best_turn(picture, glancing, scale, may_turn)
    sample, page = picture, UprightPage(picture.turned(quarters), glance)
    while glance.length < TURN.min_length:
        scale *= ZOOM.step
        if scale > ZOOM.max_scale or (box := _inkiest_box(sample.grey, GLANCE_SIDE / scale)) is None:
            return page
        sample = sample.cropped(box)
        quarters, glance = _best_turn(sample, glancing, scale, may_turn)
    if sample is picture:
        return page
    close = _looked_at(picture.turned(quarters), glancing, glance.size)
    return close if close.glance.length >= ZOOM.min_length else page


def _best_turn(picture: Picture, glancing: Glancing, scale: float, may_turn: bool) -> tuple[int, Glance]:
    """The clockwise quarter turns that set it upright, and a glance at it then."""
    first = glancing(picture.grey, scale)
    if may_turn and first.size and first.uprightness < TURN.max_uprightness:
        # The network knows upright text far better than turned text, so each turn gets a pass of its own.
        turned = ((k, picture.turned(k).grey) for k in (1, 2, 3))
        others = {k: _closer(grey, glancing(grey, scale), glancing) for k, grey in turned}
        k = max(others, key=lambda k: others[k].length * others[k].uprightness)
        needed = max(TURN.min_length, TURN.min_gain * first.length * first.uprightness)
        if others[k].uprightness >= TURN.min_uprightness and others[k].length > needed:
            return k, others[k]
    return 0, _closer(picture.grey, first, glancing)


def _closer(grey: Pixels, glance: Glance, glancing: Glancing) -> Glance:
    """Another glance, if this one shows upright script that is too small."""
    is_small = 0 < glance.size * glance.scale < ZOOM.min_size and glance.uprightness >= TURN.max_uprightness
    return glancing(grey, ZOOM.wanted_size / glance.size) if is_small else glance


def _ink(grey: Pixels) -> tuple[Pixels, float]:
    """A small mask of the ink, and its scale."""
    scale, (window, least) = min(1, _usual_scale(grey)), ZOOM.ink
    return (darkness(rescale(grey, scale), window) > least).astype(np.uint8), scale


def _inkiest_box(grey: Pixels, side: float) -> Points | None:
    ink, scale = _ink(grey)
    if ink.mean() < ZOOM.min_ink:
        return None
    window = max(1, int(side * scale))
    density = cv2.boxFilter(ink, cv2.CV_32F, (window, window), borderType=cv2.BORDER_CONSTANT)
    middle = (np.array(cv2.minMaxLoc(density)[3]) + 0.5) / scale
    return np.concatenate([middle - side / 2, middle + side / 2])


def _skew(glance: Glance) -> float:
    return glance.skew if glance.length >= TURN.min_skew_length else 0


def _straightened(page: UprightPage, glancing: Glancing) -> UprightPage:
    picture, size = page.picture, page.glance.size
    if (corners := find_sheet(picture.pixels, page.glance)) is not None:
        page = _looked_at(picture.rectified(corners), glancing, size)
    if abs(skew := _skew(page.glance)) < TURN.min_skew:
        return page
    return _looked_at(page.picture.rectified(_levelled_frame(page.picture, skew)), glancing, size)


def _levelled_frame(picture: Picture, skew: float) -> Points:
    """The picture's own frame, tilted with its lines and grown to hold the ink in its corners."""
    ink, scale = _ink(picture.grey)
    middle, box = picture.size / 2, np.concatenate([-picture.size / 2, picture.size / 2])
    if ink.any():
        box = joined(box, bounds(upright((np.argwhere(ink)[:, ::-1] + 0.5) / scale - middle, skew)))
    return upright(box_outline(*box), -skew) + middle
