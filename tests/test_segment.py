import cv2
import numpy as np
import pytest
import shapely
from helpers import area, assert_valid, invoke, make_workspace, points, process, regions_xml, text_of

from ocrd_htrcore.geometry.outlines import transform
from ocrd_marginalia.cli import main as marginalia
from ocrd_marginalia.processors.segment import Segment
from ocrd_marginalia.segmentation.projection import project_words


def assert_lines(found, wanted, matrix=None):
    """Each line holds a track through its own small letters, and none through another's."""
    tracks = [np.linspace(*line.baseline, 10)[[2, -3]] - (0, 7) for line in wanted]
    tracks = [shapely.LineString(track if matrix is None else transform(track, matrix)) for track in tracks]
    assert [[k for k, track in enumerate(tracks) if area(line).contains(track)] for line in found] == [
        [k] for k in range(len(wanted))
    ]


@pytest.mark.parametrize("method", ["baselines", "projection"])
def test_regions_get_lines_with_baselines_and_words(tmp_path, sample, method):
    make_workspace(tmp_path, sample.grey, regions_xml(sample.zones, lines=False))
    page = process(tmp_path, Segment, "IN", "OUT", method=method)
    assert_valid(tmp_path / "OUT")
    for region, zone in zip(page.iter("{*}TextRegion"), sample.zones, strict=True):
        assert_lines(region.findall("{*}TextLine"), zone.lines)
    lines = list(page.iter("{*}TextLine"))
    assert all(line.find("{*}Baseline") is not None for line in lines)
    wanted = sum(len(line.text.split()) for zone in sample.zones for line in zone.lines)
    assert len(list(page.iter("{*}Word"))) == pytest.approx(wanted, rel=0.3 if method == "projection" else 0.15)


def test_projection_splits_at_gaps_wider_than_the_mean_and_ignores_the_margin():
    row = np.array([255 * (mark == "#") for mark in "." * 30 + "##.##.##.##.....##.##"], np.uint8)
    assert project_words(np.tile(row, (5, 1))) == [(29, 42), (45, 52)]
    assert project_words(np.zeros((5, 9), np.uint8)) == []


@pytest.mark.parametrize("angle", [20, 90, 180, 270])
def test_turned_text_is_found_and_its_orientation_written(tmp_path, sample, angle):
    zone, matrix = sample.zones[0], cv2.getRotationMatrix2D((500, 800), angle, 0.8) + ((0, 0, 300), (0, 0, 0))
    scan = cv2.warpAffine(sample.grey, matrix, (1600, 1600), borderValue=222)
    body = f'<TextRegion id="r"><Coords points="{points(transform(zone.outline, matrix))}"/></TextRegion>'
    page = process(make_workspace(tmp_path, scan, body), Segment, "IN", "OUT", level="line")
    assert_valid(tmp_path / "OUT")
    assert_lines(list(page.iter("{*}TextLine")), zone.lines, matrix)
    assert float(page.find(".//{*}TextRegion").get("orientation")) % 360 == pytest.approx(angle, abs=2)
    assert page.find(".//{*}Word") is None


def test_a_page_without_regions_gets_them(tmp_path, sample):
    page = process(make_workspace(tmp_path, sample.grey), Segment, "IMG", "OUT", level="line")
    assert_valid(tmp_path / "OUT")
    assert_lines(list(page.iter("{*}TextLine")), [line for zone in sample.zones for line in zone.lines])


def test_existing_lines_stay_unless_overwritten(tmp_path, sample):
    make_workspace(tmp_path, sample.grey, regions_xml(sample.zones[1:2]))
    kept = process(tmp_path, Segment, "IN", "KEPT")
    assert [(line.get("id"), text_of(line)) for line in kept.iter("{*}TextLine")] == [
        (x.id, x.text) for x in sample.zones[1].lines
    ]
    assert_valid(tmp_path / "KEPT")
    new = process(tmp_path, Segment, "IN", "NEW", overwrite_lines=True)
    assert [text_of(line) for line in new.iter("{*}TextLine")] == [None] * 3


def test_a_region_without_area_costs_only_itself(tmp_path, sample):
    body = '<TextRegion id="dot"><Coords points="5,5"/></TextRegion>' + regions_xml(sample.zones[1:2], lines=False)
    page = process(make_workspace(tmp_path, sample.grey, body), Segment, "IN", "OUT")
    assert_lines(list(page.iter("{*}TextLine")), sample.zones[1].lines)


def test_adapted_line_and_word_models_are_usable(tmp_path, sample):
    make_workspace(tmp_path, sample.grey, regions_xml(sample.zones))
    for part in "lines", "words":
        invoke(marginalia, f"train-{part}", tmp_path / "in.xml", "--steps", 3, "-o", tmp_path / part)
    models = {"model": str(tmp_path / "lines"), "word_model": str(tmp_path / "words")}
    page = process(tmp_path, Segment, "IN", "OUT", overwrite_lines=True, **models)
    assert_lines(page.find(".//{*}TextRegion").findall("{*}TextLine"), sample.zones[0].lines)


def stained(grey):
    hole = cv2.ellipse(np.zeros(grey.shape, np.uint8), (330, 330), (60, 70), 0, 0, 360, 1, -1)
    return np.where(hole, 200, grey).astype(np.uint8)


def with_superscripts(grey):
    small = cv2.resize(grey[200:226, 124:170], None, fx=0.45, fy=0.45, interpolation=cv2.INTER_AREA)
    marked = grey.copy()
    for y in range(231, 450, 42):
        slot = marked[y : y + len(small), 300 : 300 + small.shape[1]]
        np.minimum(slot, small, out=slot)
    return marked


def underlined(grey):
    return cv2.polylines(grey.copy(), [np.array([(120, y), (800, y + 1)]) for y in range(224, 500, 42)], False, 60, 2)


def with_show_through(grey):
    return (grey * (np.roll(grey[:, ::-1], (20, -330), (0, 1)) / 225).clip(0, 1) ** 0.12).astype(np.uint8)


@pytest.mark.parametrize("wear", [stained, with_superscripts, underlined, with_show_through])
def test_lines_stay_whole_and_apart_on_a_worn_page(tmp_path, sample, wear):
    make_workspace(tmp_path, wear(sample.grey), regions_xml(sample.zones[:1], lines=False))
    assert_lines(list(process(tmp_path, Segment, "IN", "OUT", level="line").iter("{*}TextLine")), sample.zones[0].lines)


def test_a_tall_heading_is_one_line_among_small_ones(tmp_path, sample):
    scan = sample.grey.copy()
    scan[80:185, 120:795] = cv2.resize(scan[190:232, 120:390], (675, 105))
    body = '<TextRegion id="r"><Coords points="110,70 900,70 900,1408 110,1408"/></TextRegion>'
    heading, *lines = process(make_workspace(tmp_path, scan, body), Segment, "IN", "OUT").iter("{*}TextLine")
    assert area(heading).contains(shapely.box(150, 120, 700, 152))
    assert_lines(lines, sample.zones[0].lines)


def test_print_that_reaches_into_a_notes_box_makes_no_line_there(tmp_path, sample):
    body = '<TextRegion id="r" type="marginalia"><Coords points="760,370 1150,370 1150,520 760,520"/></TextRegion>'
    page = process(make_workspace(tmp_path, sample.grey, body), Segment, "IN", "OUT", level="line")
    assert_lines(list(page.iter("{*}TextLine")), sample.zones[1].lines)
    assert min(area(line).bounds[0] for line in page.iter("{*}TextLine")) > 900
