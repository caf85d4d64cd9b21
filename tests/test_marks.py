import csv
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely
from helpers import area, assert_valid, equiv, invoke, make_workspace, notes_of, points, process, regions_xml
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from ocrd_htrcore.geometry.boxes import box_outline
from ocrd_htrcore.geometry.outlines import transform
from ocrd_marginalia.api import Reader
from ocrd_marginalia.book.book import Book
from ocrd_marginalia.cli import main as marginalia
from ocrd_marginalia.detection.classes import Detection, Kind
from ocrd_marginalia.detection.stages import DetectorStages
from ocrd_marginalia.layout.marking import is_beside, is_underlined
from ocrd_marginalia.processors.detect import Detect
from ocrd_marginalia.synthesis.pen import draw
from ocrd_marginalia.synthesis.samples import sample_page

ROWS = "in principio erat verbum", "et verbum erat apud", "deum et deus erat"
MARKS = {"under": (195, 137, 405, 143), "brace": (520, 150, 530, 240), "folio": (560, 10, 590, 40)}


def marked_page_xml():
    """Words of 90 x 40 px in a grid, and three marks."""
    lines = ""
    for row, text in enumerate(ROWS):
        top = 100 + 50 * row
        words = "".join(
            f'<Word id="w{row}{k}"><Coords points="{points(box_outline(100, top, 190, top + 40) + (100 * k, 0))}"/>'
            f"{equiv(word)}</Word>"
            for k, word in enumerate(text.split())
        )
        lines += (
            f'<TextLine id="l{row}"><Coords points="{points(box_outline(100, top, 490, top + 40))}"/>'
            f'<Baseline points="100,{top + 30} 490,{top + 30}"/>{words}{equiv(text)}</TextLine>'
        )
    marks = "".join(
        f'<GraphicRegion id="{name}" type="handwritten-annotation"><Coords points="{points(box_outline(*box))}"/>'
        "</GraphicRegion>"
        for name, box in MARKS.items()
    )
    block = points(box_outline(90, 90, 500, 250))
    return f'<TextRegion id="r" type="paragraph"><Coords points="{block}"/>{lines}</TextRegion>{marks}'


@pytest.fixture
def marked_book(tmp_path):
    return make_workspace(tmp_path, np.full((300, 600), 220, np.uint8), marked_page_xml())


def exported(folder, name):
    invoke(marginalia, "export", "-m", folder, "-I", "IN", "-o", folder / name)
    return (folder / name).read_bytes()


def test_a_mark_knows_the_words_under_which_or_the_lines_beside_which_it_stands(marked_book):
    page = Book.open(marked_book, "IN").read("p1")
    assert [mark.passage for mark in page.marks] == ["principio erat", "\n".join(ROWS[1:]), ""]
    assert [word.text for word in page.marks[0].words] == ["principio", "erat"]
    assert [mark.anchor and mark.anchor.id for mark in page.marks] == ["r", "r", None]
    assert page.notes == [] and page.text == "\n".join(ROWS) + "\n"


def test_all_exports_have_the_marks(marked_book):
    rows = list(csv.DictReader(exported(marked_book, "a.csv").decode("utf-8-sig").splitlines(keepends=True)))
    assert [(row["id"], row["kind"], row["text"]) for row in rows] == [(name, "mark", "") for name in MARKS]
    assert rows[0]["passage"] == json.loads(exported(marked_book, "a.jsonl").splitlines()[0])["passage"]
    tei = etree.fromstring(exported(marked_book, "a.xml"))
    under, brace, folio = tei.findall(".//{*}note[@type='mark']")
    assert (under.findtext("{*}quote"), under.getprevious().tail) == ("principio erat", ROWS[0])
    assert brace.getprevious().tail == ROWS[1] and len(folio) == 0
    assert {target[1:] for target in tei.xpath("//@facs")} == set(tei.xpath("//@xml:id"))
    annotations = json.loads(exported(marked_book, "a.json"))["items"][0]["annotations"][0]["items"]
    assert [annotation["motivation"] for annotation in annotations] == [["commenting", "highlighting"]] * 3
    assert annotations[0]["body"]["value"] == "principio erat" and "body" not in annotations[2]


@given(st.integers(20, 80), st.integers(0, 3), st.floats(0.05, 0.3), st.floats(-180, 180), st.booleans())
def test_underlining_belongs_to_the_line_above_it_however_the_page_is_turned(pitch, row, drop, angle, has_baselines):
    def turned(outline):
        return transform(np.array(outline, float), cv2.getRotationMatrix2D((0, 0), angle, 1))

    y = (row + 0.75 + drop) * pitch
    stroke, brace = turned(box_outline(90, y - 1, 210, y + 1)), turned(box_outline(400, row * pitch, 405, y))
    for k in range(4):
        baseline = turned([(0, (k + 0.75) * pitch), (300, (k + 0.75) * pitch)]) if has_baselines else None
        words = [turned(box_outline(left, k * pitch, left + 95, (k + 1) * pitch)) for left in (0, 100, 200)]
        assert [is_underlined(word, baseline, stroke, angle) for word in words] == [False, k == row, False]
        assert is_beside(brace, words[0], angle) == (k == row)


@pytest.fixture(scope="module")
def underlined():
    """A page without notes, the line that is underlined in red, and the boxes of that stroke and of a cross."""
    page, random = sample_page(2), np.random.default_rng(0)
    line = page.zones[0].lines[9]
    x = np.linspace(*line.baseline[:, 0], 14)
    stroke = np.column_stack([x, line.baseline[0, 1] + 8 + random.normal(0, 1.3, len(x))])
    cross = [np.array([(950, 900), (963, 917), (978, 932.0)]), np.array([(979, 898), (963, 914), (951, 933.0)])]
    scan, boxes = np.dstack([page.grey] * 3), []
    for strokes in [stroke], cross:
        ink, (left, top) = draw(strokes, 3, random)
        part = scan[int(top) :, int(left) :][: ink.shape[0], : ink.shape[1]]
        part[:] = part * (1 - ink[..., None] / 255 * np.array([0.3, 0.8, 0.85]))
        boxes.append(shapely.box(left, top, left + ink.shape[1], top + ink.shape[0]))
    return scan, line, boxes


def test_underlining_and_a_cross_become_graphic_regions_once(tmp_path, underlined):
    scan, _, boxes = underlined
    make_workspace(tmp_path, scan, regions_xml(sample_page(2).zones))
    for source, target in ("IN", "ONCE"), ("ONCE", "TWICE"):
        page = process(tmp_path, Detect, source, target)
        assert_valid(tmp_path / target)
        marks = page.findall(".//{*}GraphicRegion[@type='handwritten-annotation']")
        assert [[area(mark).intersects(box) for box in boxes] for mark in marks] == [[True, False], [False, True]]
        assert notes_of(page) == [] and len(list(page.iter("{*}RegionRefIndexed"))) == 1


def test_a_stroke_that_runs_on_into_the_margin_is_a_crease(tmp_path, monkeypatch):
    underline, stroke_in_the_margin = (300, 345, 800, 360), (950, 800, 1150, 815)
    creases = (500, 600, 1050, 615), (20, 1020, 400, 1035)
    marks = [Detection(Kind.MARK, np.array(box, float)) for box in (underline, stroke_in_the_margin, *creases)]
    marks = [replace(mark, outline=box_outline(*mark.box)) for mark in marks]
    monkeypatch.setattr(DetectorStages, "detect", lambda *_: marks)
    page = process(make_workspace(tmp_path, sample_page(2).grey), Detect, "IMG", "OUT")
    kept = [area(mark).bounds for mark in page.iter("{*}GraphicRegion")]
    assert np.allclose(sorted(kept), [underline, stroke_in_the_margin], atol=6)


def test_the_api_gives_the_marked_words_and_reads_no_mark(underlined):
    scan, line, _ = underlined
    page = Reader().read(scan)
    assert len(page.marks) == 2 and sum(len(region.lines) for region in page.regions) == 29
    (marked,) = page.marks[0].lines
    assert abs(marked.baseline[0, 1] - line.baseline[0, 1]) < 8 and page.marks[0].passage == marked.text
