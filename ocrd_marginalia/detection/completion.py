"""Makes sure that the text blocks hold all running text: the detector can miss a block or cut it short."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from ocrd_htrcore.arrays import Points
from ocrd_htrcore.geometry.boxes import gaps, joined, shared_area, shares_inside
from ocrd_htrcore.geometry.outlines import as_area

from .classes import Detection, Kind, Outlined, boxes_of


@dataclass(frozen=True)
class CompletionSettings:
    """When lines outside all boxes extend a text block or make a new one."""

    covered_share: float = 0.6  # of a line's area; with more inside detected boxes, the line needs no block
    max_block_gap: float = 1.5  # line heights above or below a block within which lines extend it
    min_column_overlap: float = 0.8  # share of the lines' width that must lie in that block's column
    min_block_width: float = 0.22  # of the page's width; narrower text may be the facing page's
    edge_gap: float = 1.5  # line heights; such text is that if it comes nearer to the left or right edge
    max_overhang: float = 0.8  # line heights by which a line may stick out of its block's outline
    held_share: float = 0.3  # of a line; a block that has less of it is not drawn out over the rest
    new_block_score: float = 0.5  # the confidence of an added block, which no network has scored


@dataclass(frozen=True)
class RunningTextSettings:
    """When a detected note or page number is dropped as a piece of running text."""

    in_block_share: float = 0.9  # of its area that must lie in one text block
    on_lines_share: float = 0.6  # of its area that longer lines must cover
    line_width_ratio: float = 2  # a line counts as longer above this many times its width


COMPLETION, RUNNING_TEXT = CompletionSettings(), RunningTextSettings()


def without_running_text(found: Sequence[Detection], lines: Sequence[Points]) -> list[Detection]:
    """Less the supposed notes and page numbers that are only some words of a block's longer lines."""
    blocks = [item.box for item in found if item.kind == Kind.TEXT]
    # A note with an outline comes from the pen map, which knows a gloss from the lines around it.
    return [
        item
        for item in found
        if item.kind in (Kind.TEXT, Kind.MARK)
        or item.outline is not None
        or not _is_running_text(item.box, blocks, lines)
    ]


def complete_blocks(found: Sequence[Detection], lines: Sequence[Points], page_width: float) -> list[Detection]:
    """Grow the text blocks over the boxes of `lines` that nothing covers, and add blocks for the rest of those."""
    marks, result = ([item for item in found if (item.kind == Kind.MARK) == wanted] for wanted in (True, False))
    for stack, height in _stacks(uncovered(lines, result)):
        width = stack[2] - stack[0]
        for k, block in enumerate(result):
            across, down = gaps(stack, block.box)
            is_near = down < COMPLETION.max_block_gap * height
            is_in_column = -across > COMPLETION.min_column_overlap * width  # a negative gap is an overlap
            if block.kind == Kind.TEXT and is_near and is_in_column:
                result[k] = replace(block, box=joined(block.box, stack))
                break
        else:
            is_at_edge = min(stack[0], page_width - stack[2]) < COMPLETION.edge_gap * height
            if width > COMPLETION.min_block_width * page_width or not is_at_edge:
                result.append(Detection(Kind.TEXT, stack, COMPLETION.new_block_score))
    return result + marks


def with_whole_lines(outlined: Sequence[Outlined], lines: Sequence[Points]) -> list[Outlined]:
    """Draw the text blocks out over the ends of lines that they cut, unless those lie in another region."""
    areas, result = [as_area(outline) for _, outline in outlined], list(outlined)
    if not areas or not len(lines):
        return result
    boxes = shapely.box(*np.transpose(lines))
    shares = shapely.area(shapely.intersection(boxes[:, None], areas)) / shapely.area(boxes)[:, None]
    for line, box, own in zip(lines, boxes, shares, strict=True):
        k, (width, height) = int(own.argmax()), line[2:] - line[:2]
        is_cut = (1 - own.sum()) * width > COMPLETION.max_overhang * height and np.count_nonzero(own > 0.02) == 1
        # A line that starts before its block has run on from the margin.
        starts_inside = line[0] > outlined[k][0].box[0] - height
        if is_cut and starts_inside and outlined[k][0].kind == Kind.TEXT and own[k] > COMPLETION.held_share:
            areas[k] = areas[k].union(box)
            if isinstance(areas[k], shapely.Polygon):
                result[k] = outlined[k][0], shapely.get_coordinates(areas[k].exterior)
    return result


def _is_running_text(box: Points, blocks: Sequence[Points], lines: Sequence[Points]) -> bool:
    area = shared_area(box, box)
    longer = [line for line in lines if line[2] - line[0] > RUNNING_TEXT.line_width_ratio * (box[2] - box[0])]
    in_block = any(shared_area(box, block) > RUNNING_TEXT.in_block_share * area for block in blocks)
    return in_block and sum(shared_area(box, line) for line in longer) > RUNNING_TEXT.on_lines_share * area


def uncovered(lines: Sequence[Points], found: Sequence[Detection]) -> list[Points]:
    covered = shares_inside(np.reshape(lines, (-1, 4)), boxes_of(found)).sum(1)
    return [line for line, share in zip(lines, covered, strict=True) if share <= COMPLETION.covered_share]


def _stacks(lines: Sequence[Points]) -> list[tuple[Points, float]]:
    """The boxes of lines that stand close above each other, each with the height of its last line."""
    stacks: list[tuple[Points, float]] = []
    for line in sorted(lines, key=lambda box: box[1]):
        box, height = line, line[3] - line[1]
        apart = []
        for other in stacks:
            across, down = gaps(line, other[0])
            if across < -height and down < height:
                box = joined(box, other[0])
            else:
                apart.append(other)
        stacks = [*apart, (box, height)]
    return stacks
