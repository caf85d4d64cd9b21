"""Where the words of a line stand, also if nobody has outlined them."""

import math
import re
import unicodedata

import numpy as np

from ocrd_htrcore.geometry.boxes import box_outline
from ocrd_htrcore.geometry.outlines import upright, upright_box

from ..layout.content import Line, Region, Word

_MOST_SLANT = 60  # degrees between a baseline and its region; beyond that, it was drawn the other way round


def lines_of(region: Region) -> list[Line]:
    """Those with text. A region that was transcribed as a whole is cut into rows of equal height."""
    if (lines := [line for line in region.lines if line.text]) or not region.text:
        return lines
    left, top, right, bottom = upright_box(region.outline, region.angle)
    edges = np.linspace(top, bottom, len(rows := region.text.splitlines()) + 1)
    outlines = (upright(box_outline(left, edges[k], right, edges[k + 1]), -region.angle) for k in range(len(rows)))
    return [
        Line(f"{region.id}_l{k + 1}", own, None, rows[k].strip()) for k, own in enumerate(outlines) if rows[k].strip()
    ]


def angle_of(line: Line, region: Region) -> float:
    """The clockwise turn that sets the line level."""
    if line.baseline is None:
        return region.angle
    run, fall = upright(line.baseline[-1:] - line.baseline[:1], region.angle)[0]
    slant = math.degrees(math.atan2(fall, run))
    return region.angle - slant if abs(slant) < _MOST_SLANT else region.angle


def words_of(line: Line, angle: float) -> list[Word]:
    """One for each run of characters between spaces. A corrected line has no outlines; they then share it by length."""
    spans = list(re.finditer(r"\S+", line.text))
    if "".join(word.text for word in line.words) == "".join(span[0] for span in spans):
        words, own = [], iter(line.words)
        for span in spans:
            parts: list[Word] = []
            while sum(len(part.text) for part in parts) < len(span[0]) and (part := next(own, None)):
                parts.append(part)
            if "".join(part.text for part in parts) != span[0]:
                break
            confidence = min((part.confidence for part in parts if part.confidence is not None), default=None)
            words.append(Word(span[0], confidence, np.vstack([part.outline for part in parts])))
        else:
            return words
    left, top, right, bottom = upright_box(line.outline, angle)
    letters = np.cumsum([0, *(not unicodedata.combining(own) for own in line.text)])
    edges = left + (right - left) * letters / max(letters[-1], 1)
    boxes = (box_outline(edges[span.start()], top, edges[span.end()], bottom) for span in spans)
    return [Word(span[0], None, upright(box, -angle)) for span, box in zip(spans, boxes, strict=True)]
