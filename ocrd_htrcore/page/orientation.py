"""Recording the clockwise turn that sets a page upright."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from ocrd_models.ocrd_page import PageType, TextLineType

from .elements import baseline_of, lines_in, regions_and_lines


@dataclass(frozen=True)
class OrientationSettings:
    """When a page gets an `@orientation`."""

    min_skew: float = 1  # degrees; the lines of a straight page differ by about as much among themselves
    tolerance: float = 10  # degrees; lines that differ less run the same way
    min_agreement: float = 0.7  # share of the baselines' length that must run the same way
    min_length: float = 1  # of those baselines together, in shorter sides of the page; one note does not turn a page


ORIENTATION = OrientationSettings()


def page_angle(angle: float) -> float:
    """PAGE wants more than -180 and at most 180 degrees."""
    rounded = round(float(angle), 1)
    return round(180 - (180 - rounded) % 360, 1)


def without_slight_skew(angle: float) -> float:
    quarters = 90 * round(angle / 90)
    return page_angle(quarters if abs(angle - quarters) < ORIENTATION.min_skew else angle)


def record_orientation(page: PageType, angle: float) -> None:
    """Not on a page with derived images of its parts, which OCR-D would then take as cut from the turned page."""
    angle = without_slight_skew(angle)
    if angle != page_angle(page.orientation or 0) and not any(
        part.AlternativeImage for part in regions_and_lines(page)
    ):
        page.orientation = angle


def orient_by_baselines(page: PageType) -> None:
    """Give a page that has no orientation that of most of its baselines."""
    angle, length = common_direction(lines_in(page))
    if page.orientation is None and length > ORIENTATION.min_length * min(page.imageWidth, page.imageHeight):
        record_orientation(page, angle)


def common_direction(lines: Sequence[TextLineType]) -> tuple[float, float]:
    """The clockwise turn that levels most of the baselines, and the length of those. Both are 0 if they disagree."""
    steps = [complex(*(points[-1] - points[0])) for line in lines if (points := baseline_of(line)) is not None]
    if not any(steps):
        return 0, 0
    runs = np.array(steps)
    agrees = np.abs(np.angle(runs[:, None] * runs.conj(), deg=True)) < ORIENTATION.tolerance
    total = runs[agrees[(agrees @ np.abs(runs)).argmax()]].sum()
    is_common = abs(total) >= ORIENTATION.min_agreement * np.abs(runs).sum()
    return (-float(np.angle(total, deg=True)), float(abs(total))) if is_common else (0, 0)
