import numpy as np
import pytest
import shapely
from helpers import area, assert_valid, invoke, make_workspace, notes_of, overlap, process, regions_xml, text_of
from ocrd import Resolver
from PIL import Image, ImageDraw, ImageFont

from ocrd_htrcore.page.documents import read_document
from ocrd_marginalia.cli import main as marginalia
from ocrd_marginalia.processors.detect import Detect
from ocrd_marginalia.synthesis.samples import sample_page


def order_of(page):
    references = sorted(page.iter("{*}RegionRefIndexed"), key=lambda reference: int(reference.get("index")))
    assert len({reference.get("index") for reference in references}) == len(references)
    return [reference.get("regionRef") for reference in references]


def assert_finds(page, outlines):
    assert len(notes_of(page)) == len(outlines)
    for found, wanted in zip(notes_of(page), outlines, strict=True):
        assert overlap(area(found).envelope, shapely.Polygon(wanted)) > 0.5


def test_a_bare_scan_gets_text_blocks_and_linked_notes(tmp_path, sample):
    page = process(make_workspace(tmp_path, sample.grey), Detect, "IMG", "OUT")
    assert_valid(tmp_path / "OUT")
    assert_finds(page, [zone.outline for zone in sample.zones[1:]])
    (block,) = page.findall(".//{*}TextRegion[@type='paragraph']")
    assert overlap(area(block), shapely.Polygon(sample.zones[0].outline)) > 0.85
    for note in notes_of(page):
        assert note.get("production") == "handwritten-cursive" and 0.5 < float(note.find("{*}Coords").get("conf")) <= 1
    assert order_of(page) == [region.get("id") for region in page.iter("{*}TextRegion")]
    assert [target.get("regionRef") for target in page.iter("{*}TargetRegionRef")] == [block.get("id")] * 2


def test_notes_outside_the_border_join_an_existing_layout(tmp_path, sample):
    body = (
        '<Border><Coords points="50,50 940,50 940,1600 50,1600"/></Border><ReadingOrder><OrderedGroup id="o">'
        '<RegionRefIndexed index="3" regionRef="r0"/><RegionRefIndexed index="7" regionRef="note1"/></OrderedGroup>'
        f'</ReadingOrder>{regions_xml(sample.zones[:1])}<TextRegion id="note1" type="footer">'
        '<Coords points="100,1500 300,1500 300,1550 100,1550"/></TextRegion>'
    )
    page = process(make_workspace(tmp_path, sample.grey, body), Detect, "IN", "OUT")
    assert_valid(tmp_path / "OUT")
    assert_finds(page, [zone.outline for zone in sample.zones[1:]])
    assert order_of(page) == ["r0", "note2", "note3", "note1"]
    assert [text_of(line) for line in page.iter("{*}TextLine")] == [line.text for line in sample.zones[0].lines]


def test_a_region_that_is_a_note_is_retyped_and_a_second_run_adds_nothing(tmp_path, sample):
    make_workspace(tmp_path, sample.grey, regions_xml(sample.zones[:2]).replace("marginalia", "paragraph"))
    for source, target in ("IN", "ONCE"), ("ONCE", "TWICE"):
        page = process(tmp_path, Detect, source, target)
        assert sorted(note.get("id") for note in notes_of(page)) == ["note1", "r1"]
        assert len(list(page.iter("{*}Relation"))) == 2
        assert text_of(page.find(".//{*}TextRegion[@id='r1']/{*}TextLine")) == "nota bene"
        assert_valid(tmp_path / target)


def test_coordinates_on_a_turned_page_are_those_of_the_scan(tmp_path, sample):
    make_workspace(tmp_path, np.rot90(sample.grey), attributes='orientation="90"')
    turned = [zone.outline[:, ::-1] * (1, -1) + (0, sample.grey.shape[1]) for zone in sample.zones[1:]]
    assert_finds(process(tmp_path, Detect, "IN", "OUT"), turned)


@pytest.mark.parametrize("shape", [(1400, 1000), (1, 1), (3, 4000)])
def test_a_blank_page_has_no_notes(tmp_path, shape):
    page = process(make_workspace(tmp_path, np.full(shape, 230, np.uint8)), Detect, "IMG", "OUT")
    assert notes_of(page) == []
    assert_valid(tmp_path / "OUT")


def test_a_page_number_a_running_title_and_the_facing_page_are_no_notes(tmp_path):
    plain = sample_page(2).grey
    scan = np.hstack([plain[:, :1100], np.full((len(plain), 6), 90, np.uint8), plain[:, 70:170]])
    picture = Image.fromarray(scan)
    for place, text in ((130, 110), "128"), ((360, 110), "DE LA LECTURE"), ((780, 1425), "que"):
        ImageDraw.Draw(picture).text(place, text, 40, ImageFont.load_default(29))
    assert notes_of(process(make_workspace(tmp_path, np.asarray(picture)), Detect, "IMG", "OUT")) == []


@pytest.mark.parametrize("by_run", [False, True])
def test_the_next_step_finds_a_binarised_image_within_the_wider_border(tmp_path, sample, by_run):
    border = '<Border><Coords points="50,50 940,50 940,1600 50,1600"/></Border>'
    body = f'<AlternativeImage filename="b.png" comments="cropped,binarized"/>{border}'
    folder = make_workspace(tmp_path / "book", sample.grey, body)
    if by_run:
        invoke(marginalia, "run", folder, "-I", "IN", "-o", folder := tmp_path / "result")
    else:
        process(folder, Detect, "IN", "OCR-D-OCR")
    page = read_document(next(folder.glob("OCR-D-OCR/*.xml"))).get_Page()
    workspace = Resolver().workspace_from_url(str(folder / "mets.xml"))
    assert len(workspace.mets.find_all_files(fileGrp="OCR-D-OCR", mimetype="image/png")) == 1
    image, _, _ = workspace.image_from_page(page, "p1", feature_selector="binarized,cropped")
    assert 1000 < image.width < 1200 and image.height == 1550
