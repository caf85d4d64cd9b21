"""A page as plain data: for the Python API, the report, the exports and the page models' training."""

from dataclasses import dataclass, field

from ocrd_htrcore.arrays import Points
from ocrd_htrcore.geometry.outlines import upright_box
from ocrd_htrcore.page.elements import names_a_note, names_an_initial

_INITIAL_GAP = 1.5  # line heights between an initial and its line, at most


@dataclass(frozen=True, eq=False)
class Word:
    """A word, or a punctuation mark that stands alone."""

    text: str
    confidence: float | None
    outline: Points


@dataclass(frozen=True, eq=False)
class Line:
    """A line of text."""

    id: str
    outline: Points
    baseline: Points | None
    text: str = ""
    type: str = ""  # an editor's label, such as InterlinearLine
    confidence: float | None = None
    doubtful: list[int] = field(default_factory=list)  # positions in `text`
    words: list[Word] = field(default_factory=list)
    is_checked: bool = False  # by a person


@dataclass(frozen=True, eq=False)
class Region:
    """A text block or a note. In ground truth, also a picture, a stamp or the like."""

    type: str  # a PAGE region type or an editor's label
    outline: Points
    lines: list[Line] = field(default_factory=list)
    production: str = ""  # as in PAGE
    angle: float = 0  # the clockwise turn that sets it upright
    id: str = ""
    text: str = ""
    confidence: float | None = None  # of the text
    detection_confidence: float | None = None
    anchor: "Region | None" = None  # the region that a note stands beside
    beside: tuple[Line, ...] = ()  # the anchor's lines at the height of the note

    @property
    def is_note(self) -> bool:
        return names_a_note(self.type)

    @property
    def kind(self) -> str:
        """For a note "handwritten", "printed" or, if that is unknown, "note"; else its type."""
        if not self.is_note:
            return self.type or "paragraph"
        return next((kind for kind in ("handwritten", "printed") if self.production.startswith(kind)), "note")

    @property
    def passage(self) -> str:
        return "\n".join(line.text for line in self.beside) if self.beside or not self.anchor else self.anchor.text


@dataclass(frozen=True, eq=False)
class Mark:
    """A trace of the pen that is no writing: underlining, a cross, a brace, a manicule, a folio number."""

    id: str
    detection_confidence: float | None
    outline: Points
    anchor: Region | None = None  # the region that it marks
    lines: tuple[Line, ...] = ()  # those that it underlines or stands beside
    words: tuple[Word, ...] = ()  # those that it underlines; beside the text, all of its lines'
    passage: str = ""  # their text


@dataclass(frozen=True, eq=False)
class Page:
    """All that is on one scan. Outlines are in its pixels."""

    id: str
    name: str  # the scan's file name, or the page's label in the METS
    image: str
    width: int
    height: int
    angle: float
    regions: list[Region]  # those with text, in reading order
    marks: list[Mark] = field(default_factory=list)

    @property
    def notes(self) -> list[Region]:
        return [region for region in self.regions if region.is_note]

    @property
    def text(self) -> str:
        """An initial that is a region of its own stands before the line that it begins."""
        texts = {region: region.text for region in self.regions}
        for initial in (region for region in self.regions if region.text and names_an_initial(region.type)):
            if begun := _begun_by(initial, self.regions):
                region, number = begun
                rows = texts[region].split("\n")
                rows[number] = initial.text + rows[number]
                texts[region], texts[initial] = "\n".join(rows), ""
        return "\n".join(f"{text}\n" for text in texts.values() if text)


def _begun_by(initial: Region, regions: list[Region]) -> tuple[Region, int] | None:
    """The topmost line that starts just beside an initial, as its region and its number among the lines with text."""
    if not len(initial.outline):
        return None
    left, top, right, bottom = upright_box(initial.outline, initial.angle)
    beside = []
    for region in (region for region in regions if not region.is_note and not names_an_initial(region.type)):
        for number, line in enumerate(line for line in region.lines if line.text):
            if len(line.outline):
                start, upper, _, lower = upright_box(line.outline, initial.angle)
                if top < (upper + lower) / 2 < bottom and (left + right) / 2 < start < right + _INITIAL_GAP * (
                    lower - upper
                ):
                    beside.append((upper, region, number))
    return min(beside, key=lambda own: own[0])[1:] if beside else None
