"""Takes from other tools' lines what they made of a note's ink."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import shapely
from ocrd_models.ocrd_page import PageType, TextEquivType, TextLineType, TextRegionType, WordType

from ocrd_htrcore.geometry.boxes import bounds
from ocrd_htrcore.geometry.outlines import as_area, fit_baseline, fit_outlines, only_area
from ocrd_htrcore.page.arranging import remove_region
from ocrd_htrcore.page.checked import Author, author_of, is_own_reading
from ocrd_htrcore.page.elements import area_of, baseline_of, coords, outline_of
from ocrd_htrcore.page.textlevels import line_text, preferred, rebuild_region, region_text, text_in
from ocrd_htrcore.page.xml import points_text


@dataclass(frozen=True)
class YieldSettings:
    """Which words and lines lie on a note."""

    word_share: float = 0.5  # of a word's area; with more on the note's ink, it was made of that
    line_share: float = 0.7  # the same for a line without words, which else is only trimmed
    min_trim: float = 1  # heights of such a line; if the note covers less of its length, it only touches it
    min_cover: float = 0.45  # of the note's ink; lines that cover less have missed some of it


YIELD = YieldSettings()


@dataclass(frozen=True)
class Intrusion:
    """A line that holds some of a note's ink."""

    region: TextRegionType
    line: TextLineType
    words: list[WordType] = field(default_factory=list)  # those on the note
    is_whole: bool = False  # all of the line lies on the note

    def __str__(self) -> str:
        text = " ".join(map(text_in, self.words)) if self.words else line_text(self.line)
        return f"{self.line.id} ({text!r})" if text.strip() else self.line.id


def is_protected(line: TextLineType) -> bool:
    """Checked, or perhaps transcribed by a person: engines leave a confidence, or at least words."""
    author = author_of(line)
    return author == Author.PERSON or (author == Author.UNKNOWN and not _has_words(line))


def is_foreign_reading(line: TextLineType) -> bool:
    return author_of(line) == Author.MACHINE and not is_own_reading(line)


def intrusions_on(ink: shapely.Geometry, regions: Sequence[TextRegionType], page: PageType) -> list[Intrusion]:
    found = []
    for region, line in [(home, own) for home in regions for own in home.TextLine]:
        area = area_of(line, page)
        if not (shared := area.intersection(ink).area) or is_protected(line):
            continue
        if _has_words(line):
            words = [word for word in line.Word if _share(area_of(word, page), ink) > YIELD.word_share]
            if words:
                found.append(Intrusion(region, line, words, len(words) == len(line.Word)))
        elif shared > YIELD.line_share * area.area:
            found.append(Intrusion(region, line, is_whole=True))
        elif _trimmed(line, ink, page) is not None:
            found.append(Intrusion(region, line))
    return found


def is_whole_reading(intrusions: Sequence[Intrusion], ink: shapely.Geometry, page: PageType) -> bool:
    """Whether the lines are the note's own: all of it, and nothing else."""
    cover = shapely.union_all([area_of(own.line, page) for own in intrusions]).convex_hull
    return all(own.is_whole for own in intrusions) and _share(ink, cover) > YIELD.min_cover


def give_way(intrusions: Sequence[Intrusion], ink: shapely.Geometry, page: PageType) -> None:
    """Remove the words and lines, and the regions that are then empty. What is left agrees at all levels."""
    regions = {own.region.id: (own.region, region_text(own.region)) for own in intrusions}
    for own in intrusions:
        if own.is_whole:
            own.region.TextLine = [line for line in own.region.TextLine if line is not own.line]
        elif own.words:
            _remove_words(own.line, own.words, page)
        elif (rest := _trimmed(own.line, ink, page)) is not None:
            # Nothing tells which of its letters were the note's, so the line is left to be read again.
            own.line.TextEquiv, own.line.Word = [], []
            _reshape(own.line, rest)
    for region, before in regions.values():
        is_derived = text_in(region).split() in ([], before.split())
        if not region.TextLine and not region.TextRegion and is_derived:
            remove_region(region, page)
            continue
        if region.TextEquiv and is_derived:
            rebuild_region(region, before, overwrite=False)
        if region.TextLine and not region.TextRegion and not region.AlternativeImage:
            _shrink_to(region, region.TextLine, page)


def _has_words(line: TextLineType) -> bool:
    """Outlines of words beside a text for the whole line do not tell which text is whose."""
    return bool(line.Word) and (any(map(text_in, line.Word)) or not text_in(line))


def _share(part: shapely.Geometry, other: shapely.Geometry) -> float:
    return part.intersection(other).area / part.area if part.area else 0


def _remove_words(line: TextLineType, words: Sequence[WordType], page: PageType) -> None:
    line.Word = [word for word in line.Word if all(word is not other for other in words)]
    if former := preferred(line):
        known = [float(best.conf) for best in map(preferred, line.Word) if best and best.conf is not None]
        confidence = round(float(np.mean(known)), 4) if known and former.conf is not None else former.conf
        ordered = line.Word[::-1] if line.readingDirection == "right-to-left" else line.Word
        text = " ".join(filter(None, map(text_in, ordered)))
        line.TextEquiv = [TextEquivType(index=former.index, conf=confidence, Unicode=text)]
    _reshape(line, _around(line.Word, line, page))


def _around(
    parts: Sequence[WordType | TextLineType], parent: TextLineType | TextRegionType, page: PageType
) -> shapely.Geometry:
    box = shapely.box(*bounds(np.vstack([outline_of(part) for part in parts])))
    return only_area(area_of(parent, page).intersection(box))


def _shrink_to(region: TextRegionType, lines: Sequence[TextLineType], page: PageType) -> None:
    rest = _around(lines, region, page)
    if isinstance(rest, shapely.Polygon) and (outline := fit_outlines([outline_of(region)], rest)[0]) is not None:
        region.Coords.points = points_text(outline)


def _reshape(line: TextLineType, area: shapely.Geometry) -> None:
    if (outline := fit_outlines([outline_of(line)], area)[0]) is None:
        return
    line.set_Coords(coords(outline))  # which drops the line's derived images
    if (baseline := baseline_of(line)) is not None:
        if (fitted := fit_baseline(baseline, outline)) is None:
            line.Baseline = None
        else:
            line.Baseline.points = points_text(fitted)


def _trimmed(line: TextLineType, ink: shapely.Geometry, page: PageType) -> shapely.Geometry | None:
    """The line without the end that lies on the note; None if no end does."""
    area = area_of(line, page)
    corners = shapely.get_coordinates(shapely.oriented_envelope(area))
    along, across = sorted(np.diff(corners[:3], axis=0), key=lambda side: -np.linalg.norm(side))
    length, height, middle = np.linalg.norm(along), np.linalg.norm(across), corners[:4].mean(0)
    course = shapely.LineString([middle - along / 2, middle + along / 2])
    covered = (shapely.get_coordinates(course.intersection(ink)) - middle) @ along / length**2
    if not len(covered) or np.ptp(covered) * length < YIELD.min_trim * height:
        return None
    start, end = max((-0.5, covered.min()), (covered.max(), 0.5), key=lambda span: span[1] - span[0])
    if (1 - np.ptp(covered) - (end - start)) * length > 2 * height:  # the line goes on beyond the note
        return None
    ends = middle + np.outer([start, end], along)
    return only_area(area.intersection(as_area(np.vstack([ends - across, ends[::-1] + across]))))
