"""What the front end may ask for, and the answer when the page is no longer as it was seen."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

MOST_CHARACTERS = 2000  # of a line
RegionKind = Literal["handwritten", "printed", "paragraph", "heading", "header", "page-number", "catch-word", "mark"]
LineKind = Literal["DefaultLine", "HeadingLine", "InterlinearLine", "DropCapitalLine"]  # SegmOnto's
Coordinate = Annotated[int, Field(ge=-(10**7), le=10**7)]
Corners = Annotated[list[tuple[Coordinate, Coordinate]], Field(min_length=4, max_length=4)]


class Conflict(Exception):
    """Somebody else has changed what the request is about. `theirs` is their text, if it is about a line's text."""

    def __init__(self, message: str, theirs: str | None = None) -> None:
        super().__init__(message)
        self.theirs = theirs


class Target(BaseModel):
    """A region or line, as the sender saw it. The outline tells it, since a new reading may give it another id."""

    id: str
    outline: Annotated[str, StringConstraints(pattern=r"^[0-9]{1,7},[0-9]{1,7}( [0-9]{1,7},[0-9]{1,7})*$")]
    isLine: bool
    seen: list[str] = []  # the checked texts in it that the sender knows of


class Check(BaseModel):
    """Give a line this text, as a person's."""

    action: Literal["check"]
    target: Target
    text: Annotated[str, StringConstraints(max_length=MOST_CHARACTERS)]
    continues: str | None = None  # an earlier change of this text, with which it is undone as one


class Draw(BaseModel):
    """Add a region or a line."""

    action: Literal["draw"]
    kind: RegionKind | LineKind
    corners: Corners


class Resize(BaseModel):
    """Give a region or a line another box."""

    action: Literal["resize"]
    target: Target
    corners: Corners


class Retype(BaseModel):
    """Say what a region or a line is."""

    action: Literal["retype"]
    target: Target
    kind: RegionKind | LineKind


class Discard(BaseModel):
    """Delete a region or a line; or withdraw a line's text, and have the machine read it."""

    action: Literal["delete", "read"]
    target: Target


class Undo(BaseModel):
    """Take back a change. The answer names the change that does it again."""

    action: Literal["undo"]
    change: str


Edit = Check | Draw | Resize | Retype | Discard
