"""Where a page's columns begin."""

from ocrd_htrcore.arrays import Points
from ocrd_htrcore.geometry.boxes import gaps
from ocrd_htrcore.geometry.outlines import upright_box

from ..layout.content import Page

_IN_COLUMNS = "paragraph", "heading", "other", "footnote", "MainZone"  # no running title, page number or catchword
_OVERLAP = 0.2  # of the narrower block's width, by which neighbouring columns may overlap


def column_starts(page: Page) -> dict[str, int]:
    """By the id of the region that begins a column, its number. Below a block of the full width, they start anew."""
    blocks = [region for region in page.regions if not region.is_note and region.kind.startswith(_IN_COLUMNS)]
    boxes = [upright_box(block.outline, page.angle) for block in blocks]
    starts, first = dict[str, int](), 0  # `first` is the block with which the latest column began
    for k in range(1, len(blocks)):
        top = k
        while top > first and _is_left_of(boxes[top - 1], boxes[k]):
            top -= 1
        if any(gaps(box, boxes[k])[1] < 0 for box in boxes[top:k]):
            starts[blocks[k].id], first = starts.setdefault(blocks[top].id, 1) + 1, k
    return starts


def _is_left_of(one: Points, other: Points) -> bool:
    return bool(one[2] - other[0] < _OVERLAP * min(one[2] - one[0], other[2] - other[0]))
