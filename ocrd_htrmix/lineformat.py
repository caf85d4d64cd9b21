"""The form in which a model takes its lines."""

from dataclasses import dataclass

from .arrays import Pixels, Points
from .centring import Centring, centred, cut_masked
from .lineimage import LineImage, cut_line


@dataclass(frozen=True)
class LineFormat:
    height: int  # 0 for an engine that normalises its lines itself
    centring: Centring = ()  # set for Calamari's normalisation instead of ours

    def cut(self, page: Pixels, outline: Points, baseline: Points | None, angle: float = 0) -> LineImage:
        if self.height and not self.centring:
            return cut_line(page, outline, baseline, self.height, angle)
        line = cut_masked(page, outline, angle)
        return centred(line, self.height, self.centring) if self.height else line
