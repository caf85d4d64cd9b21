"""Has kraken cut and prepare lines for its models, and finds the way back from them to the page."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.imaging.lineformat import LineFormat, LinePlace
from ocrd_htrcore.imaging.lineimage import MAX_ASPECT, LineImage, UnusableLine
from ocrd_htrcore.imaging.scan import Scan

_SHORTEST_BASELINE = 5  # px; kraken takes no shorter one


@dataclass(frozen=True)
class KrakenLine(LineImage):
    """Its `ink` is the network's input: rows by columns by channels, and black outside the outline."""

    plain: Pixels

    @property
    def strokes(self) -> Pixels:
        return self.plain


@dataclass(frozen=True)
class KrakenFormat(LineFormat):
    """Its `height` is 0, since kraken scales the lines."""

    shape: tuple[int, int, int] = 1, 48, 0  # the network's channels, height and width; 0 for any
    padding: int = 0
    boxes: bool = False  # the model was trained on boxes, so baselines do not count
    legacy: bool = False  # it was trained with the line extractor of kraken 4

    def pixels_of(self, scan: Scan) -> Pixels:
        """RGB, grey or bitonal, as stored: kraken's networks may take colour, and it warps bitonal ones otherwise."""
        if scan.is_bitonal:
            return scan.grey > 0
        return scan.colour if scan.colour_scale == 1 else scan.grey

    def cut(self, page: Pixels, outline: Points, baseline: Points | None, angle: float = 0) -> LineImage:
        return self._cut(Image.fromarray(page), LinePlace(outline, baseline, angle))

    def cut_all(self, page: Pixels, places: Sequence[LinePlace]) -> list[LineImage | UnusableLine]:
        if not places:
            return []
        image, lines = Image.fromarray(page), list[LineImage | UnusableLine]()
        for place in places:
            try:
                lines.append(self._cut(image, place))
            except UnusableLine as error:
                lines.append(error.with_traceback(None))
        return lines

    def _cut(self, page: Image.Image, place: LinePlace) -> KrakenLine:
        last = np.array(page.size) - 1
        baseline = None if self.boxes or place.baseline is None else _on_grid(place.baseline, last)
        if baseline is not None and np.linalg.norm(np.diff(baseline, axis=0), axis=1).sum() < _SHORTEST_BASELINE:
            baseline = None
        outline = _on_grid(place.outline, last + (baseline is None))  # a box ends before its last row and column
        if np.ptp(outline, axis=0).min() < 2:
            raise UnusableLine("no area on the page")
        origin, size = outline.min(0), np.ptp(outline, axis=0) + 1
        try:
            line = self._extract(page, outline, baseline, place.angle)
            if line.width > MAX_ASPECT * line.height:
                raise UnusableLine(f"more than {MAX_ASPECT} times as wide as high")
            ink, margin = self._prepare(line, baseline is None)
            # kraken does not say how it warped the line, so it gets to warp a chart of the coordinates as well.
            chart = np.asarray(self._extract(_chart(page, origin, size), outline, baseline, place.angle))
            inside = chart[..., 2] >= 254  # warping may round down
            centre = origin + _course(chart, inside, size)
        except UnusableLine:
            raise
        except Exception as error:  # kraken has no error of its own for a degenerate line
            raise UnusableLine(f"kraken cannot cut it: {error}") from None
        height, width = ink.shape[:2]
        columns = (np.arange(width) + 0.5 - margin) * len(centre) / (width - 2 * margin) - 0.5
        centre = np.column_stack([np.interp(columns, np.arange(len(centre)), axis) for axis in centre.T])
        plain = cv2.resize(_plain(line, inside), (width - 2 * margin, height), interpolation=cv2.INTER_AREA)
        down = _downwards(baseline, place.angle) * line.height / height
        return KrakenLine(ink, centre, down, np.pad(plain, ((0, 0), (margin, margin))))

    def _extract(self, image: Image.Image, outline: Points, baseline: Points | None, angle: float) -> Image.Image:
        from kraken.containers import BaselineLine, BBoxLine, Segmentation
        from kraken.lib.segmentation import extract_polygons

        if baseline is None:
            line = BBoxLine(id="line", bbox=[*outline.min(0).tolist(), *outline.max(0).tolist()])
        else:
            line = BaselineLine(id="line", baseline=baseline.tolist(), boundary=outline.tolist())
        bounds = Segmentation(
            type=line.type, imagename="", text_direction="horizontal-lr", script_detection=False, lines=[line]
        )
        cut, _ = next(extract_polygons(image, bounds, legacy=self.legacy))
        return cut.rotate(-90 * round(angle / 90), expand=True) if baseline is None else cut

    def _prepare(self, line: Image.Image, is_box: bool) -> tuple[Pixels, int]:
        """The network's input, and the blank columns at each of its ends."""
        from kraken.lib.dataset import ImageInputTransforms

        channels, height, width = self.shape
        transforms = ImageInputTransforms(1, height, width, channels, (self.padding, 0), valid_norm=is_box)
        planes = (transforms(line).numpy() * 255).round().astype(np.uint8)
        # Old networks take the rows as channels.
        return planes.transpose((0, 2, 1) if channels > 3 else (1, 2, 0)), self.padding if transforms.pad else 0


def _on_grid(points: Points, last: Points) -> Points:
    """Whole pixels within the page, and none twice in a row."""
    points = np.clip(points, 0, last).round().astype(int)
    return points[np.diff(points, axis=0, prepend=-1).any(1)]


def _chart(page: Image.Image, origin: Points, size: Points) -> Image.Image:
    """Red rises with x and green with y. Blue is full, and so shows what a mask has left."""
    width, height = size
    chart = np.full((height, width, 3), 255, np.uint8)
    chart[..., 0], chart[..., 1] = np.arange(width) * 256 // width, np.arange(height)[:, None] * 256 // height
    sheet = Image.new("RGB", page.size, None)  # kraken rounds by the place on the page, and reads only this part
    sheet.paste(Image.fromarray(chart), tuple(origin.tolist()))
    return sheet


def _course(chart: Pixels, inside: Pixels, size: Points) -> Points:
    """Where the middle of each column of a warped chart came from."""
    if not len(filled := np.flatnonzero(counts := inside.sum(0))):
        raise UnusableLine("no area on the page")
    levels = [(chart[..., k] * inside).sum(0)[filled] / counts[filled] for k in (0, 1)]
    course = np.column_stack([np.interp(np.arange(len(counts)), filled, level) for level in levels])
    return cv2.blur((course + 0.5) * size / 256, (1, int(size.max()) // 256 | 1))  # evens out the 256 steps


def _plain(line: Image.Image, inside: Pixels) -> Pixels:
    """The ink alone, with the paper and all outside the outline at 0."""
    grey = np.asarray(line.convert("L"))
    own = cv2.resize(inside.astype(np.uint8), line.size, interpolation=cv2.INTER_NEAREST)
    own = cv2.erode(own, np.ones((3, 3), np.uint8)) > 0  # the black of the mask bleeds in
    paper = np.median(grey[own]) if own.any() else 0
    return np.where(own, np.maximum(paper - grey, 0), 0).astype(np.uint8)


def _downwards(baseline: Points | None, angle: float) -> Points:
    turn = -np.pi / 2 * round(angle / 90) if baseline is None else np.arctan2(*(baseline[-1] - baseline[0])[::-1])
    return np.array([-np.sin(turn), np.cos(turn)])
