"""The one loop that cuts a page's lines out of its scan, for reading and for training alike."""

from collections.abc import Callable

from ocrd_models.ocrd_page import PageType, TextLineType, TextRegionType

from ..imaging.lineformat import LineFormat, LinePlace
from ..imaging.lineimage import LineImage, UnusableLine
from ..imaging.scan import Scan
from .elements import baseline_of, outline_of, text_regions_in, type_of

CutLine = tuple[TextLineType, LineImage]


def cut_lines(
    page: PageType,
    scan: Scan,
    wanted: Callable[[TextRegionType, TextLineType], bool],
    form: LineFormat,
    skip: Callable[[TextLineType, UnusableLine], None],
) -> list[tuple[TextRegionType, list[CutLine]]]:
    """The regions that have wanted lines, each with those and their images. `skip` hears of any that cannot be cut."""
    regions = text_regions_in(page)
    found = [(k, line) for k, (region, _) in enumerate(regions) for line in region.TextLine if wanted(region, line)]
    hands = [(type_of(region), region.production) for region, _ in regions]
    places = [LinePlace(outline_of(line), baseline_of(line), regions[k][1], k, hands[k]) for k, line in found]
    cuts: dict[int, list[CutLine]] = {}
    for (k, line), image in zip(found, form.cut_all(form.pixels_of(scan), places), strict=True):
        if isinstance(image, UnusableLine):
            skip(line, image)
        else:
            cuts.setdefault(k, []).append((line, image))
    return [(regions[k][0], lines) for k, lines in cuts.items()]
