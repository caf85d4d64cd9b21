"""A page as the front end gets it: all of it for its own view, and a summary for the overview and the search."""

import hashlib
from typing import Any

import numpy as np

from ocrd_htrcore.page.xml import points_text

from ..layout.content import Line, Mark, Page, Region

Data = dict[str, Any]


def key_of(page_id: str) -> str:
    """Safe in file names and addresses, whatever the id is."""
    return hashlib.sha256(page_id.encode()).hexdigest()[:12]


def page_data(page: Page) -> Data:
    return {
        "key": key_of(page.id),
        "size": (page.width, page.height),
        "angle": page.angle,
        "regions": list(map(_region, page.regions)),
        "marks": list(map(_mark, page.marks)),
    }


def line_data(line: Line, angle: float) -> Data:
    """`angle` is that of its region. A baseline knows better."""
    if line.baseline is not None and (course := line.baseline[-1] - line.baseline[0]).any():
        angle = round(-float(np.degrees(np.arctan2(course[1], course[0]))), 1)
    return {
        "id": line.id,
        "type": line.type,
        "text": line.text,
        "isChecked": line.is_checked,
        "doubtful": line.doubtful,
        "angle": angle,
        "outline": points_text(line.outline),
        "words": [points_text(word.outline) for word in line.words],
    }


def summary_of(page: Page) -> Data:
    """`texts` has the lines of each region. `doubts` has, for each unchecked line, its place and how sure it is."""
    marked = {line.id for mark in page.marks for line in mark.lines}
    lines = [(k, row, line) for k, region in enumerate(page.regions) for row, line in enumerate(region.lines)]
    return {
        "counts": {
            "notes": len(page.notes),
            "handwritten": sum(note.kind == "handwritten" for note in page.notes),
            "marks": len(page.marks),
            "checked": sum(line.is_checked for *_, line in lines),
        },
        "texts": [
            {
                "id": region.id,
                "kind": region.kind if region.is_note else "",
                "lines": [line.text for line in region.lines] if _is_read_by_line(region) else [region.text],
                "marked": [row for row, line in enumerate(region.lines) if line.id in marked],
            }
            for region in page.regions
        ],
        "doubts": [
            (k, row, line.confidence, line.doubtful)
            for k, row, line in lines
            if line.text and line.confidence is not None and not line.is_checked
        ],
    }


def _is_read_by_line(region: Region) -> bool:
    return not region.text or any(line.text for line in region.lines)


def _region(region: Region) -> Data:
    return {
        "id": region.id,
        "kind": region.kind,
        "isNote": region.is_note,
        "outline": points_text(region.outline),
        "angle": region.angle,
        "confidence": region.confidence,
        "passage": region.passage,
        "wholeText": "" if _is_read_by_line(region) else region.text,
        "lines": [line_data(line, region.angle) for line in region.lines],
    }


def _mark(mark: Mark) -> Data:
    words = [points_text(word.outline) for word in mark.words]
    return {"id": mark.id, "outline": points_text(mark.outline), "passage": mark.passage, "words": words}
