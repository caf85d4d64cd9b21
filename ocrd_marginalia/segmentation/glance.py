"""What one quick pass of the line finder tells of a whole page."""

from collections.abc import Callable
from dataclasses import dataclass

from ocrd_htrcore.arrays import Pixels, Points

GLANCE_SIDE = 765  # px; by default a page is scaled to the area of a square with this side


@dataclass(frozen=True)
class Glance:
    """Lengths are in the pixels of the page."""

    lines: list[Points]  # the boxes of the confident lines that stand upright
    scraps: list[Points]  # those of all else that may be writing
    scale: float  # at which the network saw the page
    size: float  # of the script, about its line pitch; 0 if there is none
    uprightness: float  # the share of the text that stands upright
    skew: float  # the clockwise turn in degrees that levels the lines

    @property
    def length(self) -> float:
        """Of all lines together, in script sizes."""
        return sum(float(line[2] - line[0]) for line in self.lines) / self.size if self.size else 0


Glancing = Callable[[Pixels, float], Glance]
"""Takes a grey page and the scale at which to look at it."""
