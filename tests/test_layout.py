"""Pages as they are really scanned."""

import re
from functools import cache

import cv2
import numpy as np
import pytest
import shapely
from helpers import assert_valid, cer, make_workspace, page_xml, points, process, text_of
from hypothesis import given
from hypothesis import strategies as st
from ocrd_models.ocrd_page import parseString
from PIL import Image, ImageDraw, ImageFont

from ocrd_htrcore.geometry.boxes import bounds, box_outline
from ocrd_htrcore.geometry.outlines import as_area, project, transform
from ocrd_htrcore.imaging.picture import Picture
from ocrd_htrcore.imaging.polarity import is_light_on_dark
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.documents import blank_page
from ocrd_htrcore.page.orientation import page_angle
from ocrd_htrmix.processor import Recognize
from ocrd_marginalia.chain import Chain
from ocrd_marginalia.layout.extraction import page_of
from ocrd_marginalia.processors.segment import Segment
from ocrd_marginalia.segmentation.folds import panel_boxes
from ocrd_marginalia.synthesis.samples import sample_page

chain, drawn = cache(Chain), cache(sample_page)


def annotated(pixels, body=None, attributes=""):
    scan = Scan(np.ascontiguousarray(pixels))
    document = (
        blank_page("", scan)
        if body is None
        else parseString(page_xml(body, pixels.shape, attributes=attributes).encode(), silence=True)
    )
    chain().annotate(document.get_Page(), scan)
    return document.get_Page()


def read(*arguments):
    return page_of(annotated(*arguments), "", "")


@cache
def plain(number):
    return read(sample_page(number).grey)


def truth_of(zone):
    return "\n".join(line.text for line in zone.lines)


def assert_notes_at(page, outlines):
    assert len(page.notes) == len(outlines)
    for note, outline in zip(page.notes, outlines, strict=True):
        assert as_area(note.outline).contains(as_area(outline).centroid)


@pytest.mark.parametrize(("quarters", "angle"), [(1, 90), (2, 180), (3, -90)])
def test_a_turned_page_reads_as_the_upright_one(sample, quarters, angle):
    page = read(np.rot90(sample.grey, quarters))
    assert (plain(0).angle, page.angle, {region.angle for region in page.regions}) == (0, angle, {angle})
    assert cer(plain(0).text, page.text) < 0.005
    assert [note.passage for note in page.notes] == [note.passage for note in plain(0).notes]


@pytest.mark.parametrize("angle", [-8, 5])
def test_a_tilted_page_gets_its_skew(sample, angle):
    matrix = cv2.getRotationMatrix2D((625, 850), angle, 1) + ((0, 0, 120), (0, 0, 90))
    page = read(cv2.warpAffine(sample.grey, matrix, (1490, 1880), borderValue=222))
    assert page.angle == pytest.approx(angle, abs=0.3)
    assert_notes_at(page, [transform(zone.outline, matrix) for zone in sample.zones[1:]])
    assert cer(plain(0).text, page.text) < 0.02


def test_a_page_on_a_desk_is_found(sample):
    corners = np.float32([(380, 260), (1560, 300), (1640, 1990), (300, 1950)])
    homography = cv2.getPerspectiveTransform(np.float32(box_outline(0, 0, 1250, 1700)), corners)
    result = annotated(cv2.warpPerspective(sample.grey, homography, (2000, 2300), borderValue=70))
    found = np.reshape(re.findall(r"\d+", result.custom.split("points:")[1].split(";")[0]), (4, 2)).astype(int)
    assert np.abs(found - corners).max() < 15
    assert_notes_at(page := page_of(result, "", ""), [project(zone.outline, homography) for zone in sample.zones[1:]])
    assert cer(plain(0).text, page.text) < 0.02


def test_a_page_that_cannot_be_told_stays_and_a_given_orientation_is_kept(sample):
    word = np.full((1000, 800), 222, np.uint8)
    word[400:580, 300:345] = np.rot90(sample.grey[380:425, 950:1130])
    assert annotated(word).orientation is None
    assert annotated(sample.grey[150:500][::-1, ::-1], "", 'orientation="0"').orientation == 0


def test_a_negative_reads_as_the_positive_and_is_recorded(sample):
    page = annotated(~sample.grey)
    assert page.TextStyle.reverseVideo and page_of(page, "", "").text == plain(0).text


@given(st.integers(60, 255), st.integers(0, 200))
def test_polarity_depends_neither_on_exposure_nor_on_the_desk(paper, margin):
    grey = np.pad((drawn(0).grey[:700] * (paper / 255)).astype(np.uint8), margin, constant_values=255 - paper)
    assert not is_light_on_dark(grey) and (paper < 100 or is_light_on_dark(~grey))


@pytest.mark.parametrize("has_regions", [False, True])
def test_the_segmenter_alone_finds_orientation_and_polarity(tmp_path, sample, has_regions):
    outline = sample.zones[0].outline[:, ::-1] * (1, -1) + (0, 1250)
    body = f'<TextRegion id="r"><Coords points="{points(outline)}"/></TextRegion>' * has_regions
    root = process(make_workspace(tmp_path, ~np.rot90(sample.grey), body), Segment, "IN", "OUT", level="line")
    assert_valid(tmp_path / "OUT")
    assert (
        float(root.find("{*}Page").get("orientation")) == 90
        and root.find(".//{*}TextStyle").get("reverseVideo") == "true"
    )
    assert len(root.find(".//{*}TextRegion").findall("{*}TextLine")) == 29


@pytest.mark.parametrize(("quarters", "angle"), [(0, 0), (1, 90), (2, 180), (3, -90)])
def test_the_recogniser_alone_finds_orientation_and_polarity(tmp_path, sample, quarters, angle):
    picture, lines = Picture(~sample.grey).turned(-quarters), sample.zones[0].lines[:5]
    shapes = [f'<Coords points="{points(picture.from_scan(part.outline))}"/>' for part in (sample.zones[0], *lines)]
    body = "".join(f'<TextLine id="l{k}">{shape}</TextLine>' for k, shape in enumerate(shapes[1:]))
    make_workspace(tmp_path, picture.pixels, f'<TextRegion id="r">{shapes[0]}{body}</TextRegion>')
    root = process(tmp_path, Recognize, "IN", "OUT")
    assert_valid(tmp_path / "OUT")
    assert float(root.find("{*}Page").get("orientation", 0)) == angle
    assert cer("\n".join(line.text for line in lines), text_of(root.find(".//{*}TextRegion"))) < 0.02


def test_facing_pages_read_as_the_single_ones_with_the_notes_in_the_gutter():
    spread = np.hstack([sample_page(0).grey, sample_page(1).grey])
    spread[:, 1246:1254] //= 2
    page = read(spread)
    assert [region.is_note for region in page.regions] == [False, True, True, False, True]
    assert [note.anchor.id for note in page.notes] == [page.regions[k].id for k in (0, 0, 3)]
    assert cer(f"{plain(0).text}\n{plain(1).text}", page.text) < 0.01


@pytest.mark.parametrize("grid", [(10, 1), (5, 5)])
def test_all_lines_of_a_strip_or_a_sheet_are_found(sample, grid):
    scan = Scan(np.tile(cv2.resize(sample.grey[80:900], None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA), grid))
    scan.grey[np.arange(len(scan.grey)) % 492 > 440] = 222
    page = blank_page("", scan).get_Page()
    for annotator in chain().annotators[:2]:
        annotator.annotate(page, scan)
    found = shapely.STRtree(
        [as_area(line.outline) for region in page_of(page, "", "").regions for line in region.lines]
    )
    spots = [
        (x + 750 * column, 0.6 * (line.baseline[0, 1] - 87) + 492 * row)
        for row, column in np.ndindex(grid)
        for line in sample.zones[0].lines[:14]
        for x in (90, 400)
    ]
    hits = found.query(shapely.points(spots), "within")[0]
    assert len(hits) == len(set(hits)) >= 0.99 * len(spots)


@given(st.integers(1, 6), st.integers(1, 6), st.integers(0, 10**6))
def test_panels_tile_the_scan_and_cut_no_line(rows, columns, seed):
    random, size = np.random.default_rng(seed), 4
    lines = [
        np.array([20, y, random.integers(60, 120), y + size], float) + np.tile([140 * column, 200 * row], 2)
        for row, column in np.ndindex(rows, columns)
        for y in range(20, 180, size)
    ]
    boxes = [shapely.box(*box) for box in panel_boxes(np.full((200 * rows, 140 * columns), 200, np.uint8), lines, size)]
    assert sum(box.area for box in boxes) == shapely.union_all(boxes).area == 28000 * rows * columns
    assert len(shapely.STRtree(boxes).query(shapely.box(*np.transpose(lines)), "within")[0]) == len(lines)


@given(st.integers(-4, 4), st.tuples(*[st.floats(-8, 8)] * 8))
def test_a_picture_leads_back_to_the_scan(quarters, shifts):
    grey = np.zeros((90, 120), np.uint8)
    grey[40:46, 50:56] = 255
    picture = Picture(grey).turned(quarters)
    picture = picture.rectified(box_outline(0, 0, *picture.size) + np.reshape(shifts, (4, 2))).cropped(
        np.array([5, 7, 99, 99])
    )
    middle = np.argwhere(picture.pixels > 127).mean(0)[None, ::-1] + 0.5
    assert np.abs(picture.on_scan(middle) - (53, 43)).max() < 0.8
    assert abs(page_angle(picture.angle - 90 * quarters)) < 12


def typeset(blocks, size, pitch=42):
    """Blocks are (left, top, characters in each line). Returns the scan and the text of each block."""
    image, font = Image.new("L", size, 222), ImageFont.load_default(29)
    words, texts = iter(truth_of(drawn(0).zones[0]).split() * 9), []
    for left, top, lengths in blocks:
        rows = []
        for number, length in enumerate(lengths):
            rows.append(next(words))
            while len(rows[-1]) < length - 4:
                rows[-1] += " " + next(words)
            ImageDraw.Draw(image).text((left, top + number * pitch), rows[-1], 40, font, anchor="ls")
        texts.append("\n".join(rows))
    soft = cv2.GaussianBlur(cv2.erode(np.asarray(image), np.ones((1, 2), np.uint8)), (0, 0), 0.5)
    return Image.fromarray((soft + np.random.default_rng(0).normal(0, 2, soft.shape)).astype(np.uint8)), texts


@cache
def mixed_columns():
    wide = [40, 96, 50, 30, 96, 45, 90, 35]
    image, texts = typeset(
        [(100, 150, wide), (100, 540, [40] * 16), (820, 540, [40] * 16), (100, 1270, wide)], (1600, 1900)
    )
    return texts, read(np.asarray(image))


def test_full_width_text_around_two_columns_is_read_in_order():
    texts, page = mixed_columns()
    assert [len(region.lines) for region in page.regions] == [8, 16, 16, 8]
    assert all(cer(text, region.text) < 0.02 for text, region in zip(texts[1:], page.regions[1:], strict=True))


def test_a_long_line_among_short_ones_is_read_to_its_end():
    texts, page = mixed_columns()
    assert cer(texts[0], page.regions[0].text) < 0.02


def test_a_gloss_that_touches_its_column_is_read_once_and_apart(sample):
    grey, (block, note, _) = sample.grey.copy(), sample.zones
    left, top, right, bottom = bounds(note.outline).astype(int)
    start = 118 - (right - left) + 100
    grey = np.pad(grey, ((0, 0), (100, 0)), constant_values=222)
    grey[top - 4 : bottom - 4, start : start + right - left] = sample.grey[top:bottom, left:right]
    gloss, column = box_outline(start, top - 4, 218, bottom - 4), box_outline(start, 180, 1000, 700)
    body = "".join(
        f'<TextRegion id="{kind}" type="{kind}"><Coords points="{points(outline)}"/></TextRegion>'
        for kind, outline in (("paragraph", column), ("marginalia", gloss))
    )
    scan, page = Scan(grey), parseString(page_xml(body, grey.shape).encode(), silence=True).get_Page()
    for annotator in chain().annotators[1:]:
        annotator.annotate(page, scan)
    main, beside = page_of(page, "", "").regions
    assert len(beside.lines) == 3 and min(line.outline[:, 0].min() for line in main.lines) > 200
    assert [line.text.split()[0] for line in main.lines] == [line.text.split()[0] for line in block.lines[:12]]


def with_initial():
    image, _ = typeset([(100, 66, [54] * 3), (100, 276, [54] * 10)], (1100, 900))
    draw = ImageDraw.Draw(image)
    for top, text in (192, "nea repondit alors que le roi et ses gens"), (234, "ne voulaient pas rester dans la ville"):
        draw.text((170, top), text, 40, ImageFont.load_default(29), anchor="ls")
    draw.text((96, 234), "E", 40, ImageFont.load_default(92), anchor="ls", stroke_width=2)
    return np.asarray(image)


def test_an_initial_joins_its_word():
    lines = [line for region in read(with_initial()).regions for line in region.lines]
    assert lines[3].text.startswith("Enea repondit") and lines[4].text.startswith("ne voul")
    assert lines[3].words[0].outline[:, 0].min() < 110


def test_an_initial_that_is_a_region_joins_its_word_in_the_text():
    def region(name, kind, *lines):
        shapes = [(f'<Coords points="{points(box_outline(*box))}"/>', text) for box, text in lines]
        inner = (
            f'<TextLine id="{name}{k}">{shape}<TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextLine>'
            for k, (shape, text) in enumerate(shapes)
        )
        return f'<TextRegion id="{name}" type="{kind}">{shapes[0][0]}{"".join(inner)}</TextRegion>'

    lines = ((10, 10, 300, 40), "fine"), ((70, 40, 300, 70), "nea rispose"), ((70, 70, 300, 100), "a Dido")
    body = region("p", "paragraph", *lines) + region("i", "drop-capital", ((10, 40, 65, 100), "E"))
    page = parseString(page_xml(body, (200, 400)).encode(), silence=True).get_Page()
    assert page_of(page, "", "").text == "fine\nEnea rispose\na Dido\n"


@pytest.mark.parametrize("listed", ["", "above below", "above table below"])
@pytest.mark.parametrize("has_cells", [False, True])
def test_a_table_is_read_at_its_place(sample, listed, has_cells):
    def element(tag, name, first, last, inner=""):
        outline = points(box_outline(110, 190 + 42 * first, 910, 190 + 42 * last))
        return f'<{tag} id="{name}"><Coords points="{outline}"/>{inner}</{tag}>'

    references = "".join(f'<RegionRefIndexed index="{k}" regionRef="{name}"/>' for k, name in enumerate(listed.split()))
    order = f'<ReadingOrder><OrderedGroup id="o">{references}</OrderedGroup></ReadingOrder>' * bool(listed)
    cells = (element("TextRegion", "c1", 1, 3) + element("TextRegion", "c2", 3, 5)) * has_cells
    body = (
        order
        + element("TextRegion", "above", 0, 1)
        + element("TextRegion", "below", 5, 6)
        + element("TableRegion", "table", 1, 5, cells)
    )
    scan, page = Scan(sample.grey), parseString(page_xml(body, sample.grey.shape).encode(), silence=True).get_Page()
    for annotator in chain().annotators[1:]:
        annotator.annotate(page, scan)
    wanted = " ".join(line.text for line in sample.zones[0].lines[:6])
    assert cer(wanted, " ".join(page_of(page, "", "").text.split())) < 0.02
    if listed and not has_cells:
        assert [own.id for own in page.get_AllRegions(["Text"], "reading-order-only")] == [
            "above",
            "table_text1",
            "below",
        ]
