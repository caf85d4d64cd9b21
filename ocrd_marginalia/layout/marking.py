"""Which words and lines a pen mark points at."""

from dataclasses import replace

import numpy as np
import shapely
from ocrd_models.ocrd_page import GraphicRegionType, PageType

from ocrd_htrcore.arrays import Points
from ocrd_htrcore.geometry.boxes import bounds, gaps
from ocrd_htrcore.geometry.outlines import upright
from ocrd_htrcore.page.elements import regions_in

from .content import Line, Mark, Region, Word

MARK_TYPE = "handwritten-annotation"  # of a GraphicRegion, as in OCR-D's ground truth
# Underlining or a stroke through a word lies so far above or below its baseline, in heights of the word's outline.
_ABOVE, _BELOW = 0.25, 0.45
_DESCENT = 0.25  # of that height, for a word without a baseline
_LEAST_SHARE = 0.5  # of a word's width


def is_underlined(word: Points, baseline: Points | None, mark: Points, angle: float) -> bool:
    """Whether `mark` runs along the foot of `word`, on a page that a clockwise turn by `angle` sets upright."""
    if not len(word):
        return False
    (left, top, right, bottom), mark = bounds(upright(word, angle)), upright(mark, angle)
    height, middle = bottom - top, (left + right) / 2
    if min(right, mark[:, 0].max()) - max(left, mark[:, 0].min()) < _LEAST_SHARE * (right - left):
        return False
    foot = bottom - _DESCENT * height
    if baseline is not None:
        course = upright(baseline, angle)
        foot = np.interp(middle, *course[np.argsort(course[:, 0])].T)
    strip = shapely.box(left, foot - _ABOVE * height, right, foot + _BELOW * height)
    return bool(strip.intersects(shapely.MultiPoint(mark).convex_hull))


def is_beside(mark: Points, line: Points, angle: float) -> bool:
    """Whether the middle of one lies within the height of the other."""
    (_, top, _, bottom), (_, line_top, _, line_bottom) = (bounds(upright(own, angle)) for own in (mark, line))
    return bool(top <= (line_top + line_bottom) / 2 <= bottom or line_top <= (top + bottom) / 2 < line_bottom)


def with_marked_words(mark: Mark, regions: list[Region]) -> Mark:
    nearest_first = sorted(
        (region for region in regions if len(region.outline)), key=lambda region: _distance(mark, region)
    )
    for region in nearest_first:
        if marked := _underlined(mark, region):
            return _marking(mark, region, marked)
    for region in (region for region in nearest_first if not region.is_note):
        if lines := [
            line for line in region.lines if len(line.outline) and is_beside(mark.outline, line.outline, region.angle)
        ]:
            return _marking(mark, region, [(line, _words_of(line)) for line in lines])
    return mark


def _words_of(line: Line) -> list[Word]:
    """A corrected line has no words any more, and so counts as one."""
    return line.words if any(word.text for word in line.words) else [Word(line.text, line.confidence, line.outline)]


def _underlined(mark: Mark, region: Region) -> list[tuple[Line, list[Word]]]:
    words = (
        (
            line,
            [
                word
                for word in _words_of(line)
                if is_underlined(word.outline, line.baseline, mark.outline, region.angle)
            ],
        )
        for line in region.lines
        if not len(line.outline) or _is_near(mark.outline, line.outline)
    )
    return [pair for pair in words if pair[1]]


def _is_near(mark: Points, line: Points) -> bool:
    """Spares the closer look at each word of all other lines."""
    box = bounds(line)
    return bool(np.max(gaps(bounds(mark), box)) <= (box[2:] - box[:2]).min())


def _marking(mark: Mark, region: Region, marked: list[tuple[Line, list[Word]]]) -> Mark:
    texts = (line.text if len(own) == len(line.words) else " ".join(word.text for word in own) for line, own in marked)
    lines, words = tuple(line for line, _ in marked), tuple(word for _, own in marked for word in own)
    return replace(mark, anchor=region, lines=lines, words=words, passage="\n".join(filter(None, texts)))


def _distance(mark: Mark, region: Region) -> float:
    return float(np.maximum(gaps(bounds(mark.outline), bounds(region.outline)), 0).sum())


def marks_in(page: PageType) -> list[GraphicRegionType]:
    regions = (region for region, _ in regions_in(page))
    return [region for region in regions if isinstance(region, GraphicRegionType) and region.type_ == MARK_TYPE]
