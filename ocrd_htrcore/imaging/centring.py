"""Cuts and normalises a line as Calamari does. Its models are sensitive to each rounding here."""

import cv2
import numpy as np

from ..arrays import Floats, Pixels, Points
from ..geometry.outlines import transform
from .lineimage import MAX_ASPECT, LineImage, UnusableLine

Centring = tuple[float, ...]
"""Half the height in mean distances from the centre line; and two smoothing widths, in line heights."""

USUAL_CENTRING = 4, 1.0, 0.3


def cut_masked(page: Pixels, outline: Points, angle: float) -> LineImage:
    """The box around the outline, turned clockwise by `angle` and inverted; outside the outline, its palest grey."""
    turn = cv2.getRotationMatrix2D((0, 0), -angle, 1)
    corners = transform(np.clip(outline, 0, page.shape[::-1]), turn).round().astype(np.int32)
    left, top, width, height = cv2.boundingRect(corners)
    turn[:, 2] = -left, -top
    if angle % 360:
        grey = cv2.warpAffine(page, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)
    else:
        grey = page[top : top + height, left : left + width]
    if min(grey.shape) < 2:
        raise UnusableLine("no area on the page")
    _check_aspect(*grey.shape)
    inside = cv2.fillPoly(np.zeros_like(grey), [corners - (left, top)], (1,))
    back = cv2.invertAffineTransform(turn)
    middle = np.column_stack([np.arange(grey.shape[1]), np.full(grey.shape[1], len(grey) / 2)])
    return LineImage(255 - np.where(inside, grey, grey.max()), transform(middle, back), back[:, 1])


def centred(line: LineImage, height: int, centring: Centring) -> LineImage:
    """Straightened along the blurred ink, and scaled by the spread of everything that is not the palest grey."""
    grey = 255 - line.ink
    if len(grey) > int(1.5 * height):
        grey = _to_height(grey, int(1.5 * height))
    if grey.min() < grey.max():
        middle, reach = _centre_line(grey, centring)
        _check_aspect(2 * reach, grey.shape[1])
        framed = np.pad(grey, ((reach, reach), (0, 0)), constant_values=grey.max())
        grey = np.take_along_axis(framed, middle + np.arange(2 * reach)[:, None], 0)
    grey = _to_height(grey, height)
    levels = np.arange(256, dtype=np.float32) / 255
    table = ((1 - levels / levels[max(grey.max(), 1)]).clip(0).astype(float) * 255).astype(np.uint8)
    columns = ((np.arange(grey.shape[1]) + 0.5) * len(line.centre) / grey.shape[1]).astype(int)
    return LineImage(table[grey], line.centre[columns], line.down * len(line.ink) / height)


def _centre_line(grey: Pixels, centring: Centring) -> tuple[Floats, int]:
    spread, along, wobble = centring
    height, width = grey.shape
    ink = (grey / 255).astype(np.float32)
    ink = ink.max() - ink
    ink /= ink.max()
    # A quicker blur rounds otherwise, which moves the crest in one line out of eight.
    cloud = cv2.GaussianBlur(ink, (0, 0), along * height, sigmaY=height / 2, borderType=cv2.BORDER_CONSTANT)
    cloud += 0.001 * cv2.blur(cloud, (width, height // 2), borderType=cv2.BORDER_CONSTANT)
    kernel = cv2.getGaussianKernel(int(8 * height * wobble + 1), height * wobble)
    crest = cloud.argmax(0).astype(np.uint16)[:, None]
    middle = cv2.filter2D(crest, -1, kernel, borderType=cv2.BORDER_REFLECT)[:, 0].astype(int)
    distance = np.abs(np.arange(height)[:, None] - middle)[ink > 0].mean()
    return middle, int(1 + spread * distance)


def _to_height(grey: Pixels, height: int) -> Pixels:
    size = max(1, round(height / len(grey) * grey.shape[1])), height
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA if height < len(grey) else cv2.INTER_LINEAR)


def _check_aspect(height: int, width: int) -> None:
    if width > MAX_ASPECT * height:
        raise UnusableLine(f"more than {MAX_ASPECT} times as wide as high")
