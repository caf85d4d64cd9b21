import csv
import json
import re
from xml.sax.saxutils import escape

import cv2
import numpy as np
import pikepdf
import pypdfium2
import pytest
from helpers import cer, equiv, invoke, make_workspace, points, regions_xml, snapshot
from lxml import etree
from ocrd_validators import XsdMetsValidator
from PIL import Image

from ocrd_htrcore.geometry.boxes import bounds, box_outline
from ocrd_htrcore.geometry.outlines import transform
from ocrd_htrcore.page.documents import read_document
from ocrd_htrcore.page.xml import parse_points
from ocrd_htrcore.runtime.errors import InputError
from ocrd_marginalia.api import Reader
from ocrd_marginalia.cli import main as marginalia
from ocrd_marginalia.layout.extraction import page_of

HOSTILE = '=1+1 <b>&"ü'


@pytest.fixture
def export(tmp_path, sample):
    make_workspace(tmp_path, sample.grey, regions_xml(sample.zones).replace("nota bene", escape(HOSTILE)))

    def run(name, *options, fails=False):
        result = invoke(marginalia, "export", "-m", tmp_path, "-I", "IN", "-o", tmp_path / name, *options, fails=fails)
        return result.output if fails else (tmp_path / name).read_bytes()

    return run


def test_tables_have_each_note_with_its_passage_and_no_formula(export, sample):
    records = [json.loads(line) for line in export("notes.jsonl").splitlines()]
    rows = list(csv.DictReader(export("notes.CSV").decode("utf-8-sig").splitlines(keepends=True)))
    assert [record["text"] for record in records] == [f"{HOSTILE}\nlire encore\nune autre", "voir le titre\ndu livre"]
    assert [row["text"] for row in rows] == ["'" + records[0]["text"], records[1]["text"]]
    for record, row, zone in zip(records, rows, sample.zones[1:], strict=True):
        top, bottom = zone.outline[[0, 2], 1]
        beside = [line.text for line in sample.zones[0].lines if top <= line.outline[:, 1].mean() <= bottom]
        assert beside and row["passage"] == record["passage"] == "\n".join(beside)
        assert np.allclose(record["outline"], zone.outline, atol=0.5) and record["page"] == "p1"


def test_tei_puts_notes_in_the_margin_of_their_line(export):
    root = etree.fromstring(export("book.xml"))
    first, _ = notes = root.findall(".//{*}ab/{*}note")
    assert first[0].tail.strip() == HOSTILE and {note.get("place") for note in notes} == {"margin right"}
    assert first.getprevious().tail == json.loads(export("notes.jsonl").splitlines()[0])["passage"].split("\n")[0]
    assert {target[1:] for target in root.xpath("//@facs")} == set(root.xpath("//@xml:id"))


def test_iiif_annotates_the_canvas_of_the_scan(export):
    manifest = json.loads(export("my book.json", "--base-url", "https://example.org/book"))
    (canvas,) = manifest["items"]
    assert manifest["id"] == "https://example.org/book/my%20book.json"
    assert canvas["items"][0]["items"][0]["body"]["id"] == "https://example.org/book/scan.png"
    first, _ = canvas["annotations"][0]["items"]
    assert first["body"]["value"].startswith(HOSTILE) and first["target"]["source"] == canvas["id"]


def test_bad_exports_are_named_and_change_nothing(export, tmp_path):
    before = snapshot(tmp_path)
    assert "extension must be one of" in export("notes.doc", fails=True)
    assert all("belongs to the workspace" in export(name, fails=True) for name in ("mets.xml", "in.xml"))
    assert snapshot(tmp_path) == before
    (tmp_path / "in.xml").write_text("<")
    assert "no page of group IN could be read" in export("notes.csv", fails=True)


def test_the_api_reads_files_images_and_arrays_alike(tmp_path, sample):
    Image.fromarray(sample.grey).save(tmp_path / "leaf.png")
    reader = Reader()
    pages = [reader.read(image) for image in (tmp_path / "leaf.png", Image.open(tmp_path / "leaf.png"), sample.grey)]
    assert len({page.text for page in pages}) == 1 and list(tmp_path.iterdir()) == [tmp_path / "leaf.png"]
    for note, zone in zip(pages[0].notes, sample.zones[1:], strict=True):
        assert len(note.lines) == len(zone.lines) and note.passage in note.anchor.text
        assert cer("\n".join(line.text for line in zone.lines), note.text) < 0.4
    for image, message in (tmp_path / "gone.png", "gone.png: cannot read"), (np.zeros((0, 5)), "shape"):
        with pytest.raises(InputError, match=message):
            reader.read(image)


def block(name, left, top, right, bottom):
    outline = points(box_outline(left, top, right, bottom))
    line = f'<TextLine id="{name}_l"><Coords points="{outline}"/>{equiv(name)}</TextLine>'
    return f'<TextRegion id="{name}"><Coords points="{outline}"/>{line}</TextRegion>'


def turned(body, degrees):
    """The outlines of a page of 900 x 900 px, turned counterclockwise about its middle."""
    matrix = cv2.getRotationMatrix2D((450, 450), degrees, 1)
    return re.sub('(?<=points=")[^"]*', lambda own: points(transform(parse_points(own[0]), matrix)), body)


@pytest.mark.parametrize("angle", [0, 20, 90, 180])
def test_tei_marks_the_columns_and_gives_each_line_its_zone(tmp_path, angle):
    blocks = {
        "title": (200, 200, 700, 240),
        "a": (200, 260, 440, 380),
        "b": (200, 400, 440, 500),
        "c": (435, 260, 700, 500),
        "wide": (200, 520, 700, 560),
        "d": (200, 580, 340, 680),
        "e": (360, 580, 500, 680),
        "f": (520, 580, 700, 680),
    }
    body = turned("".join(block(name, *box) for name, box in blocks.items()), angle)
    make_workspace(tmp_path, np.zeros((900, 900), np.uint8), body, f'orientation="{angle}"')
    invoke(marginalia, "export", "-m", tmp_path, "-I", "IN", "-o", tmp_path / "a.tei")
    root = etree.parse(tmp_path / "a.tei").getroot()
    parts = [own.get("n") or own.tail for own in root.iter("{*}cb", "{*}lb")]
    assert " ".join(parts) == "title 1 a b 2 c wide 1 d 2 e 3 f"
    zones = [root.xpath("id($name)", name=own.get("facs")[1:])[0] for own in root.iter("{*}lb")]
    assert [zone.get("points") for zone in zones] == re.findall('points="(.*?)"', body)[1::2]
    assert {zone.getparent().get("rotate", "0") for zone in zones} == {str(-angle % 360)}


SIGNS = "ꝯsiliũ", "q̃ꝫ", "moͤgen\uf1ac𐆖"
SPANS = (220, 382), (409, 463), (490, 680)  # of their ink


def signs_page(folder, angle, page_angle=0, has_words=True, mode="L"):
    """Three black boxes, as the words of one line."""
    boxes = [box_outline(left, 420, right, 470) for left, right in SPANS]
    words = [f'<Word id="w{k}"><Coords points="{points(box)}"/>{equiv(SIGNS[k])}</Word>' for k, box in enumerate(boxes)]
    coords = f'<Coords points="{points(box_outline(220, 420, 680, 470))}"/>'
    line = f'<TextLine id="l">{coords}{"".join(words) * has_words}{equiv(" ".join(SIGNS))}</TextLine>'
    body = (
        f'<TextRegion id="r" type="marginalia" production="printed" orientation="{angle}">{coords}{line}</TextRegion>'
    )
    body += f'<NoiseRegion id="n">{coords}</NoiseRegion><SeparatorRegion id="s">{coords}</SeparatorRegion>'
    grey = np.full((900, 900), 255, np.uint8)
    cv2.fillPoly(grey, [box.astype(np.int32) for box in boxes], 0)
    image = Image.fromarray(grey).rotate(angle, fillcolor=255)
    make_workspace(folder, grey, turned(body, angle), f'orientation="{page_angle}"')
    image.convert(mode).save(folder / "scan.png")
    return np.asarray(image)


@pytest.mark.parametrize(
    ("angle", "page_angle", "has_words", "mode"),
    [
        (0, 0, True, "RGB"),
        (0, 0, False, "1"),
        (25, 0, True, "L"),
        (-90, 0, True, "L"),
        (95, 95, True, "L"),
        (180, 180, False, "L"),
    ],
)
def test_a_pdf_reader_finds_each_word_on_its_ink(tmp_path, angle, page_angle, has_words, mode):
    grey = signs_page(tmp_path, angle, page_angle, has_words, mode)
    invoke(marginalia, "export", "-m", tmp_path, "-I", "IN", "-o", tmp_path / "a.pdf")
    with pikepdf.open(tmp_path / "a.pdf") as pdf:
        assert pdf.check_pdf_syntax() == [] and pdf.pages[0].label == "scan"
    page = pypdfium2.PdfDocument(tmp_path / "a.pdf")[0]
    shown = np.asarray(page.render(300 / 72 * 0.9999).to_pil().convert("L"))
    assert np.abs(shown.astype(int) - np.rot90(grey, -round(page_angle / 90))).mean() < 1
    text = page.get_textpage()
    assert text.get_text_range().split() == list(SIGNS)
    for word, (left, right) in zip(SIGNS, SPANS, strict=True):
        start, count = text.search(word[:5]).get_next()
        boxes = np.array([text.get_charbox(start + k) for k in range(count)]) * 300 / 72
        middles = (boxes[:, :2] + boxes[:, 2:]) / 2 * (1, -1) + (0, 900)
        x, y = transform(middles, cv2.getRotationMatrix2D((450, 450), -angle, 1)).T
        assert np.allclose(y, 445, atol=4) and (np.diff(x) > 0).all()
        assert left < x[0] < left + 20 and x[-1] < right


def test_a_folder_of_scans_is_published_with_its_images_and_tagged_alto(tmp_path):
    signs_page(tmp_path / "book", -90)
    options = "--format", "alto", "-o", tmp_path / "web", "--base-url", "https://example.org/b"
    invoke(marginalia, "export", "-m", tmp_path / "book", "-I", "IN", *options)
    assert XsdMetsValidator.validate(tmp_path / "web/mets.xml").errors == []
    mets = etree.parse(tmp_path / "web/mets.xml")
    files = [tmp_path / own.replace("https://example.org/b", "web") for own in mets.xpath("//@*[local-name()='href']")]
    text, image = sorted(files, reverse=True)
    assert Image.open(image).format == "JPEG" and mets.findtext(".//{*}title") and mets.xpath("//@ORDER") == ["1"]
    alto = etree.parse(text).getroot()
    assert etree.QName(alto).namespace.endswith("ns-v2#") and alto.find(".//{*}GraphicalElement") is not None
    assert alto.xpath("//@LABEL") == ["marginalia", "printed"] and tuple(alto.xpath("//@CONTENT")) == SIGNS
    (before,), (after,) = (
        page_of(read_document(own).get_Page(), "", "").notes for own in (tmp_path / "book/in.xml", text)
    )
    assert (after.kind, after.angle, after.text) == ("printed", -90, before.text)
    for one, other in zip(before.lines[0].words, after.lines[0].words, strict=True):
        assert np.array_equal(bounds(one.outline), bounds(other.outline))


def test_an_export_never_replaces_the_pdf_that_was_read(tmp_path):
    Image.new("L", (90, 90), 230).save(tmp_path / "book.pdf")
    invoke(marginalia, "run", tmp_path / "book.pdf", "-o", tmp_path / "out")
    before = snapshot(tmp_path)
    refused = invoke(marginalia, "export", "-m", tmp_path / "out", "-o", tmp_path / "book.pdf", fails=True)
    assert "is the input" in refused.output and snapshot(tmp_path) == before
