"""What the detector tells apart, and how ground truth names it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from ocrd_htrcore.arrays import Points


class Kind(IntEnum):
    """The classes of objects on a page. Those from `BACKGROUND` to `CATCHWORD` are the labels of the Faster R-CNN."""

    UNKNOWN = -1  # in ground truth: trained neither as an object nor as background
    BACKGROUND = 0
    HANDWRITTEN = 1
    PRINTED = 2
    TEXT = 3
    PAGE_NUMBER = 4
    HEADER = 5
    CATCHWORD = 6
    MARK = 7  # a trace of the pen that is no writing


NOTES = Kind.HANDWRITTEN, Kind.PRINTED  # marginalia of either production
PEN = Kind.HANDWRITTEN, Kind.MARK  # what a reader added with a pen
BOX_CLASSES = Kind.CATCHWORD + 1

# PAGE region types and SegmOnto zones, in lower case and without separators.
_KINDS = {
    "main|paragraph|heading|footnote|caption|titlepage|tocentry|credit|textblock": Kind.TEXT,
    "numbering|pagenumber": Kind.PAGE_NUMBER,
    "runningtitle|header": Kind.HEADER,
    "quiremark|catchword|signaturemark": Kind.CATCHWORD,
    "handwrittenannotation|penmark": Kind.MARK,
    "dropcapital|stamp|seal|graphic|decoration|illustration|image": Kind.BACKGROUND,
    "music|damage|digiti[sz]ation|separator|noise": Kind.BACKGROUND,
}
# The remaining types and zones. They are no notes, but may look like anything.
_OTHER_LABELS = re.compile(
    "(footer|endnote|other|floating|listlabel|text|body|column|title|table|custom|form|figure|picture|formula|maths"
    "|chart|map|linedrawing|advert|chem|unknown|initial)(zone.*|region|line)?"
)


@dataclass(frozen=True)
class Detection:
    """An object on a page, detected or from ground truth."""

    kind: Kind
    box: Points  # left, top, right, bottom
    confidence: float = 1.0
    outline: Points | None = None  # where more is known than the box
    in_manuscript: bool = False  # a note on a page that is handwritten throughout

    def moved(self, scale: float | Points = 1, shift: Points | tuple[float, float] = (0, 0)) -> "Detection":
        """Scaled, then shifted. A negative scale mirrors it."""
        corners = self.box.reshape(2, 2) * scale + shift
        outline = None if self.outline is None else self.outline * scale + shift
        return replace(self, box=np.sort(corners, axis=0).ravel(), outline=outline)


Outlined = tuple[Detection, Points]


def boxes_of(found: Sequence[Detection]) -> Points:
    return np.reshape([item.box for item in found], (-1, 4))


def kind_named(name: str) -> Kind:
    """For everything but notes, whose kind depends on their production."""
    name = re.sub("[^a-z]", "", name.lower())
    return next((kind for pattern, kind in _KINDS.items() if re.match(pattern, name)), Kind.UNKNOWN)


def is_known_kind(name: str) -> bool:
    return kind_named(name) != Kind.UNKNOWN or bool(_OTHER_LABELS.fullmatch(re.sub("[^a-z]", "", name.lower())))
