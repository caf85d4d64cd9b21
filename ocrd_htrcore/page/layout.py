"""What a ground truth file says about its page, whichever format it came in."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Points


@dataclass
class Line:
    id: str
    outline: Points | None
    baseline: Points | None
    text: str = ""
    kind: str = ""
    machine_read: bool = False  # the text is a recogniser's and nobody changed it


@dataclass
class Zone:
    kind: str  # a PAGE region type or a SegmOnto label
    outline: Points | None
    lines: list[Line] = field(default_factory=list)
    production: str = ""
    angle: float = 0


@dataclass
class Layout:
    file: Path
    image_name: str
    size: tuple[float, float]  # width and height in the units of the coordinates
    zones: list[Zone]

    @property
    def lines(self) -> list[Line]:
        return [line for zone in self.zones for line in zone.lines]


def parse_points(text: str | None) -> Points | None:
    """Read "x,y x,y" or "x y x y"."""
    numbers = np.array((text or "").replace(",", " ").split(), float)
    return numbers.reshape(-1, 2) if len(numbers) >= 2 and len(numbers) % 2 == 0 else None


def page_points(element: Any) -> Points | None:
    """Of a Coords or Baseline element. Before 2013, PAGE had a child for each point."""
    if element is None:
        return None
    children = (f"{point.get('x')},{point.get('y')}" for point in element.iterfind("{*}Point"))
    return parse_points(element.get("points") or " ".join(children))
