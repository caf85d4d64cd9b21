"""What a survey keeps of a page."""

from dataclasses import dataclass, field

from ocrd_htrcore.workspace.stamps import Stamp

NOTE, MARK = "handwritten", "mark"
CROPS = "crops"  # the folder of their pictures


@dataclass(frozen=True)
class Find:
    """A handwritten note or a pen mark. Boxes are left, top, right and bottom, as shares of the whole."""

    kind: str
    score: float
    box: list[float]  # on the page
    crop: str  # its picture, from the survey's folder
    box_in_crop: list[float]
    likeness: str  # a few dozen pixels of its ink, by which it is compared with others


@dataclass(frozen=True)
class Outcome:
    """Of one page."""

    finds: list[Find] = field(default_factory=list)
    stamp: Stamp = Stamp()
    error: str = ""
