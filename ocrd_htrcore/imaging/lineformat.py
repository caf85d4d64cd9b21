"""The form in which a model takes its lines."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ..arrays import Pixels, Points
from .centring import Centring, centred, cut_masked
from .handscale import draw_at_scale_of_hand
from .lineimage import LineImage, TracedLine, UnusableLine, cut_line
from .pixels import binarised
from .scan import Scan

BY_LINE, BY_HAND = "line", "hand"
Result = TypeVar("Result")


@dataclass(frozen=True)
class LinePlace:
    """Where a line lies on its page, and which others may be in the same hand."""

    outline: Points
    baseline: Points | None
    angle: float = 0
    region: Hashable = None
    kind: Hashable = None  # of its region


@dataclass(frozen=True)
class LineFormat:
    """How lines are cut and normalised for a model."""

    height: int  # 0 for an engine that normalises its lines itself
    centring: Centring = ()  # set for Calamari's normalisation instead of ours
    scaling: str = BY_LINE  # in ours, whose ink sets the scale
    is_bitonal: bool = False  # the model knows binarised lines only

    def pixels_of(self, scan: Scan) -> Pixels:
        """The page that `cut` and `cut_all` take."""
        return binarised(scan.grey) if self.is_bitonal and not scan.is_bitonal else scan.grey

    def cut(self, page: Pixels, outline: Points, baseline: Points | None, angle: float = 0) -> LineImage:
        """A line that has no neighbours."""
        if not self.height or self.centring:
            line = cut_masked(page, outline, angle)
            return centred(line, self.height, self.centring) if self.height else line
        if self.scaling == BY_LINE:
            return cut_line(page, outline, baseline, self.height, angle)
        return draw_at_scale_of_hand([TracedLine(page, outline, baseline, angle)], [None], [None], self.height)[0]

    def cut_all(self, page: Pixels, places: Sequence[LinePlace]) -> list[LineImage | UnusableLine]:
        """The lines of one page; in place of one that cannot be cut, the reason."""
        if self.scaling == BY_LINE:
            return [_attempt(self.cut, page, place) for place in places]
        traced = [_attempt(TracedLine, page, place) for place in places]
        usable = [(line, place) for line, place in zip(traced, places, strict=True) if isinstance(line, TracedLine)]
        regions, kinds = [place.region for _, place in usable], [place.kind for _, place in usable]
        images = iter(draw_at_scale_of_hand([line for line, _ in usable], regions, kinds, self.height))
        return [next(images) if isinstance(line, TracedLine) else line for line in traced]


def _attempt(
    cut: Callable[[Pixels, Points, Points | None, float], Result], page: Pixels, place: LinePlace
) -> Result | UnusableLine:
    try:
        return cut(page, place.outline, place.baseline, place.angle)
    except UnusableLine as error:
        return error.with_traceback(None)
