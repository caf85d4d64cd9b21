"""The one loop that cuts a page's lines out of its scan, for reading and for training alike."""

from collections.abc import Callable
from contextlib import suppress

from ocrd_models.ocrd_page import PageType, TextLineType, TextRegionType

from ..arrays import Points
from ..geometry.outlines import as_area, fit_outlines
from ..imaging.initial import with_initial
from ..imaging.lineformat import LineFormat, LinePlace
from ..imaging.lineimage import LineImage, UnusableLine
from ..imaging.picture import Picture
from ..imaging.scan import Scan
from .elements import baseline_of, get_custom, outline_of, set_custom, text_regions_in, type_of
from .panels import panel_number, panels_of
from .polarity import dark_on_light
from .xml import parse_points, points_text

_INITIAL = "initial"  # the tag in a line's `@custom`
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
    panels = panels_of(page)
    hands = [(type_of(region), region.production, panel_number(outline_of(region), panels)) for region, _ in regions]
    # Other projects' models cut their lines in their own ways, which have no place for an initial.
    is_ours = type(form) is LineFormat and form.height and not form.centring
    # Turning the page first loses nothing, and a line then reads exactly as on an upright scan.
    quarters = round((page.orientation or 0) / 90) if is_ours else 0
    picture = Picture(form.pixels_of(dark_on_light(page, scan))).turned(quarters)
    shapes = [_shapes_of(line, picture) for _, line in found]
    places = [
        LinePlace(outline, baseline, regions[k][1] - 90 * quarters, k, hands[k])
        for (k, _), (outline, baseline, _) in zip(found, shapes, strict=True)
    ]
    cuts: dict[int, list[CutLine]] = {}
    for (k, line), (_, _, initial), image in zip(found, shapes, form.cut_all(picture.pixels, places), strict=True):
        if isinstance(image, UnusableLine):
            skip(line, image)
            continue
        if is_ours:
            image = image if initial is None else with_initial(image, picture.pixels, initial)
            image = LineImage(image.ink, picture.on_scan(image.centre), picture.homography[:2, :2] @ image.down)
        cuts.setdefault(k, []).append((line, image))
    return [(regions[k][0], lines) for k, lines in cuts.items()]


def _shapes_of(line: TextLineType, picture: Picture) -> tuple[Points, Points | None, Points | None]:
    """In the picture: its outline without the initial, its baseline, and the corners of its initial."""
    baseline, initial = (
        None if own is None else picture.from_scan(own) for own in (baseline_of(line), initial_of(line))
    )
    return _without(picture.from_scan(outline_of(line)), initial), baseline, initial


def set_initial(line: TextLineType, corners: Points) -> None:
    """Note which part of a line is a large initial, by its corners from the top left."""
    set_custom(line, _INITIAL, {"points": points_text(corners.round().astype(int))})


def initial_of(line: TextLineType) -> Points | None:
    """None also if the line has been redrawn without it."""
    with suppress(ValueError):
        corners = parse_points(get_custom(line, _INITIAL).get("points"))
        if corners is not None and len(corners) == 4 and as_area(corners).intersection(as_area(outline_of(line))).area:
            return corners
    return None


def _without(outline: Points, initial: Points | None) -> Points:
    if initial is None:
        return outline
    rest = fit_outlines([outline], as_area(outline).difference(as_area(initial).buffer(2, join_style="mitre")))[0]
    return outline if rest is None else rest
