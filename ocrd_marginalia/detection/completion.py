"""Makes sure that the text blocks hold all running text: the detector can miss a block or cut it short."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ocrd_htrcore.arrays import Points
from ocrd_htrcore.geometry.boxes import gaps, joined, shared_area

from .classes import Detection, Kind


@dataclass(frozen=True)
class CompletionSettings:
    """When lines outside all boxes extend a text block or make a new one."""

    covered_share: float = 0.6  # of a line's area; with more inside detected boxes, the line needs no block
    max_block_gap: float = 1.5  # line heights above or below a block within which lines extend it
    min_column_overlap: float = 0.8  # share of the lines' width that must lie in that block's column
    min_block_width: float = 0.22  # of the page's width; narrower text may be the facing page's, or a doubtful note
    new_block_score: float = 0.5  # the confidence of an added block, which no network has scored


@dataclass(frozen=True)
class RunningTextSettings:
    """When a detected note or page number is dropped as a piece of running text."""

    in_block_share: float = 0.9  # of its area that must lie in one text block
    on_lines_share: float = 0.6  # of its area that longer lines must cover
    line_width_ratio: float = 2  # a line counts as longer above this many times its width


COMPLETION, RUNNING_TEXT = CompletionSettings(), RunningTextSettings()


def complete_blocks(found: Sequence[Detection], lines: Sequence[Points], page_width: float) -> list[Detection]:
    """Grow the text blocks over the boxes of `lines` that nothing covers, and add blocks for the rest of those."""
    blocks = [item.box for item in found if item.kind == Kind.TEXT]
    marks = [item for item in found if item.kind == Kind.MARK]
    # A note with an outline comes from the pen map, which knows a gloss from the lines around it.
    result = [
        item
        for item in found
        if item.kind != Kind.MARK
        and (item.kind == Kind.TEXT or item.outline is not None or not _is_running_text(item.box, blocks, lines))
    ]
    for stack, height in _stacks([line for line in lines if not _is_covered(line, result)]):
        width = stack[2] - stack[0]
        for k, block in enumerate(result):
            across, down = gaps(stack, block.box)
            is_near = down < COMPLETION.max_block_gap * height
            is_in_column = -across > COMPLETION.min_column_overlap * width  # a negative gap is an overlap
            if block.kind == Kind.TEXT and is_near and is_in_column:
                result[k] = replace(block, box=joined(block.box, stack))
                break
        else:
            if width > COMPLETION.min_block_width * page_width:
                result.append(Detection(Kind.TEXT, stack, COMPLETION.new_block_score))
    return result + marks


def _is_running_text(box: Points, blocks: Sequence[Points], lines: Sequence[Points]) -> bool:
    """Whether a supposed note or page number is only some words of a block's longer lines."""
    area = shared_area(box, box)
    longer = [line for line in lines if line[2] - line[0] > RUNNING_TEXT.line_width_ratio * (box[2] - box[0])]
    in_block = any(shared_area(box, block) > RUNNING_TEXT.in_block_share * area for block in blocks)
    return in_block and sum(shared_area(box, line) for line in longer) > RUNNING_TEXT.on_lines_share * area


def _is_covered(line: Points, found: Sequence[Detection]) -> bool:
    return sum(shared_area(line, item.box) for item in found) > COMPLETION.covered_share * shared_area(line, line)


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
