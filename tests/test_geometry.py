import itertools

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from ocrd_htrcore.geometry.boxes import bounds, box_outline
from ocrd_htrcore.geometry.outlines import as_area, fit_baseline, fit_outlines, only_area, transform
from ocrd_htrcore.imaging.lineformat import LineFormat, LinePlace
from ocrd_htrcore.imaging.lineimage import UnusableLine, cut_line
from ocrd_htrcore.imaging.picture import Picture
from ocrd_htrcore.imaging.pixels import rescale
from ocrd_marginalia.layout.order import reading_sequence
from ocrd_marginalia.segmentation.ridges import trace
from ocrd_marginalia.segmentation.seams import cheapest_paths
from ocrd_marginalia.segmentation.view import View

coordinate = st.floats(-30, 130).map(lambda value: round(value, 2))
outlines = st.lists(st.tuples(coordinate, coordinate), min_size=1, max_size=9).map(np.array)


@given(outlines, outlines)
def test_fitted_outlines_are_valid_page_polygons(child, parent):
    frame = as_area(parent).intersection(shapely.box(0, 0, 100, 100))
    (fitted,) = fit_outlines([child], frame)
    if fitted is None:
        assert as_area(child).intersection(only_area(frame)).buffer(-1.5).is_empty
    else:
        assert len(fitted) >= 4 and fitted.dtype.kind == "i" and fitted.min() >= 0
        assert shapely.Polygon(fitted).is_valid
        assert shapely.Polygon(fitted).within(shapely.Polygon(frame.convex_hull.exterior).buffer(1.5))


@given(outlines.filter(lambda points: len(points) > 1))
def test_fitted_baselines_stay_in_their_line(baseline):
    outline = np.array([(0, 0), (100, 0), (100, 60), (50, 30), (0, 60)])
    fitted = fit_baseline(baseline, outline)
    assert fitted is None or shapely.LineString(fitted).within(shapely.Polygon(outline).buffer(1.5))


def test_a_baseline_keeps_its_direction():
    assert fit_baseline(np.array([(90, 5), (-10, 5)]), box_outline(0, 0, 50, 9)).tolist() == [[50, 5], [0, 5]]


@given(outlines, st.none() | outlines)
def test_any_outline_is_cut_or_refused(outline, baseline):
    page = np.random.default_rng(0).integers(0, 256, (100, 100), np.uint8)
    try:
        image = cut_line(page, outline, baseline, 40)
    except UnusableLine:
        return
    assert image.ink.shape == (40, len(image.centre)) and np.isfinite(image.centre).all()


@pytest.mark.parametrize("angle", [7, -30, 90, 180, 270])
@pytest.mark.parametrize("with_baseline", [True, False])
def test_a_turned_line_is_cut_like_an_upright_one(sample, angle, with_baseline):
    line = sample.zones[0].lines[14]
    upright = cut_line(sample.grey, line.outline, line.baseline, 40).ink
    matrix = cv2.getRotationMatrix2D((620, 850), angle, 1)
    page = cv2.warpAffine(sample.grey, matrix, (1700, 1700))
    baseline = transform(line.baseline, matrix) if with_baseline else None
    turned = cut_line(page, transform(line.outline, matrix), baseline, 40, round(angle / 90) * 90).ink
    assert np.corrcoef(cv2.resize(turned, upright.shape[::-1]).ravel(), upright.ravel())[0, 1] > 0.7


def test_an_endless_line_is_refused():
    with pytest.raises(UnusableLine, match="times as wide"):
        cut_line(np.zeros((10, 9000), np.uint8), box_outline(0, 0, 8999, 5), None, 40)


@given(st.floats(-180, 180), st.floats(0.2, 3))
def test_a_view_leads_back_to_the_page(angle, scale):
    page = np.full((300, 400), 255, np.uint8)
    page[110:131, 240:261] = 0
    view = View.of(page, shapely.box(150, 60, 330, 200), angle, scale, 8)
    dark = 255.0 - view.grey
    centre = [np.average(axis, weights=dark) for axis in np.indices(dark.shape)[::-1]]
    assert view.to_page(np.array([centre]))[0] == pytest.approx((250, 120), abs=1)


@pytest.mark.parametrize("turns", range(4))
def test_boxes_turn_back(turns):
    page = np.zeros((30, 50))
    page[5:9, 11:31] = 1
    box = bounds(np.argwhere(np.rot90(page, -turns))[:, ::-1]) + (0, 0, 1, 1)
    assert bounds(Picture(page).turned(turns).on_scan(box.reshape(2, 2))).tolist() == [11, 5, 31, 9]


@given(st.permutations(range(5)))
def test_a_heading_comes_before_its_columns(shuffle):
    boxes = np.array([(0, 0, 200, 20), (0, 30, 95, 90), (0, 100, 95, 200), (105, 30, 200, 90), (105, 100, 200, 200)])
    assert [shuffle[k] for k in reading_sequence(list(boxes[list(shuffle)]))] == [0, 1, 2, 3, 4]


@given(st.integers(0, 10**6))
def test_seams_are_the_cheapest_paths(seed):
    random = np.random.default_rng(seed)
    costs = [random.random((4, 4)).astype(np.float32), random.random((4, 3)).astype(np.float32)]

    def price(cost, path):
        return cost[path, range(len(path))].sum() + np.array([0, 0.02, 0.06, np.inf])[np.abs(np.diff(path))].sum()

    for cost, path in zip(costs, cheapest_paths(costs), strict=True):
        cheapest = min(price(cost, other) for other in itertools.product(range(4), repeat=cost.shape[1]))
        assert price(cost, path) == pytest.approx(cheapest, abs=1e-5)


@given(st.integers(1, 27), st.integers(0, 22), st.integers(0, 22))
def test_an_outline_that_takes_in_the_next_lines_does_not_shrink_the_script(sample, number, above, below):
    line = sample.zones[0].lines[number]
    loose = line.outline + [(0, -above), (0, -above), (0, below), (0, below)]
    heights = [np.hypot(*cut_line(sample.grey, outline, line.baseline, 40).down) for outline in (line.outline, loose)]
    assert heights[1] < 1.25 * heights[0]


@given(st.lists(st.tuples(st.integers(2, 30), st.integers(5, 30), st.integers(10, 40)), max_size=5))
def test_each_stroke_of_the_baseline_map_becomes_one_ridge(strokes):
    probability, sizes = np.zeros((64, 64), np.float32), np.zeros((32, 32), np.float32)
    for k, (start, length, size) in enumerate(strokes):
        probability[12 * k + 6, start : start + length], sizes[6 * k : 6 * k + 6] = 1, size
    for k, (ridge, (start, length, size)) in enumerate(zip(trace(probability, sizes, 1), strokes, strict=True)):
        assert set(ridge.y) == {12 * k + 6} and ridge.size == size and set(np.diff(ridge.x)) == {1}
        assert ridge.x[[0, -1]] == pytest.approx([start, start + length - 1], abs=1)


@given(st.floats(0.1, 1), st.integers(100, 400), st.integers(100, 300))
def test_shrinking_keeps_the_place_and_the_amount_of_ink(scale, left, top):
    page = np.zeros((480, 640), np.uint8)
    page[top : top + 90, left : left + 120] = 255
    small = rescale(page, scale)
    zoom, moments = np.divide(small.shape[::-1], (640, 480)), cv2.moments(small)
    assert small.mean() == pytest.approx(page.mean(), rel=0.02)
    middle = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
    assert middle == pytest.approx(zoom * (left + 60, top + 45), abs=0.2)


def words_of_one_hand():
    """Short lines whose letters differ much in height, on one page."""
    font, page, places = ImageFont.load_default(40), Image.new("L", (900, 600), 255), []
    for k, text in enumerate(["quod legitur in libro primo de anima", "mem", "Thlyp", "uana", "Hyg", "eas"]):
        ImageDraw.Draw(page).text((20, 60 + 90 * k), text, 0, font, "ls")
        right, base = 24 + font.getlength(text), 60 + 90 * k
        places.append(LinePlace(box_outline(16, base - 38, right, base + 14), np.array([(16, base), (right, base)])))
    return np.asarray(page), places


def test_the_words_of_one_hand_get_one_scale():
    page, places = words_of_one_hand()
    by_line, by_hand = (
        [np.hypot(*x.down) for x in LineFormat(40, (), by).cut_all(page, places)] for by in ("line", "hand")
    )
    assert max(by_line) / min(by_line) > 1.3 and max(by_hand) / min(by_hand) < 1.12


@given(st.permutations(range(7)))
def test_the_scale_of_a_hand_depends_neither_on_order_nor_on_unusable_lines(order):
    page, places = words_of_one_hand()
    form, flat = LineFormat(40, scaling="hand"), LinePlace(box_outline(5, 5, 90, 5), None)
    shuffled = form.cut_all(page, [[*places, flat][k] for k in order])
    assert isinstance(shuffled[order.index(6)], UnusableLine)
    for k, image in enumerate(form.cut_all(page, places)):
        assert np.array_equal(image.ink, shuffled[order.index(k)].ink)
