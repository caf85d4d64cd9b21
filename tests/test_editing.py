"""The editor's server: whom it serves, what it refuses, and what becomes of drawn and deleted boxes."""

import errno
import logging
import socket
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import requests
from helpers import assert_valid, invoke, make_workspace, page_xml, points, regions_xml, replace_in, snapshot

from ocrd_htrcore.geometry.boxes import bounds, box_outline
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.checked import Check, set_checked_text
from ocrd_htrcore.page.documents import read_document
from ocrd_htrcore.page.elements import lines_in
from ocrd_htrcore.page.grafting import graft_checked
from ocrd_htrcore.page.textlevels import line_text
from ocrd_htrcore.workspace.results import finish_result
from ocrd_htrcore.workspace.stamps import Stamp
from ocrd_marginalia.book.book import Book
from ocrd_marginalia.cli import main as marginalia
from ocrd_marginalia.detection.classes import Kind
from ocrd_marginalia.editing.reading import Models
from ocrd_marginalia.editing.server import Editor
from ocrd_marginalia.layout.content import Line, Region
from ocrd_marginalia.training.material import labelled_pages
from ocrd_marginalia.web.content import key_of

PAGE = f"pages/{key_of('p1')}"
EMPTY_MARGIN = 950, 1400, 1200, 1500


@pytest.fixture(scope="module")
def models():
    return Models("auto", "auto", "cpu")


@pytest.fixture
def address(read_book, models):
    editor = Editor(Book.open(read_book, "OCR-D-OCR"), "OCR-D-GT", 0, models)
    with editor.serving():
        yield editor.address


def page(group="OCR-D-OCR"):
    return Book.open(Path(), group).read("p1")


def edit(address, action, element=None, box=None, status=200, **more):
    if element:
        lines = getattr(element, "lines", [element])
        target = {"id": element.id, "outline": points(element.outline), "isLine": lines == [element]}
        more["target"] = target | {"seen": [line.text for line in lines]}
    if box is not None:
        more["corners"] = box_outline(*box).astype(int).tolist()
    answer = requests.post(address + PAGE, json={"action": action, **more})
    assert answer.status_code == status, answer.text
    return answer.json()


def test_only_its_own_pages_with_the_secret_are_served(address):
    root, before = address.rsplit("/", 2)[0], snapshot(Path())
    assert root.startswith("http://127.0.0.1:")
    line = page().notes[0].lines[0]
    request = {"action": "delete", "target": {"id": line.id, "outline": points(line.outline), "isLine": True}}
    for base, headers in [
        (f"{root}/", {}),
        (f"{address[:-2]}/", {}),
        (address, {"Origin": "http://other.example"}),
        (address, {"Origin": "null"}),
        (address, {"Host": "other.example"}),
    ]:
        assert requests.get(f"{base}collection.js", headers=headers).status_code == 403
        assert requests.post(base + PAGE, json=request, headers=headers).status_code == 403
    headers = requests.get(address).headers
    assert "frame-ancestors 'none'" in headers["content-security-policy"]
    assert headers["cross-origin-resource-policy"] == "same-origin"
    for name in "mets.xml", "..%2Fmets.xml", "pages/..%2F..%2Fscan.jpg", "docs":
        assert requests.get(address + name).status_code == 404
    assert snapshot(Path()) == before


def test_bad_requests_get_their_cause_and_change_nothing(address):
    before, line = snapshot(Path()), page().notes[0].lines[0]
    refused = partial(edit, address, status=400)
    assert "XML forbids" in refused("check", line, text="a\x00")["message"]
    assert "at most 2000" in refused("check", line, text="a" * 2001)["message"]
    assert "outside the scan" in refused("draw", box=(-50, -50, -10, -10), kind="printed")["message"]
    assert "too small" in refused("resize", line, (5, 5, 6, 6))["message"]
    assert "cannot become" in refused("retype", line, kind="printed")["message"]
    assert refused("draw", box=EMPTY_MARGIN, kind="poem") and refused("burn")
    assert requests.post(address + PAGE, data=b"{").status_code == 400
    assert requests.post(address + PAGE, data=b" " * (2**20 + 1)).status_code == 413
    assert edit(address, "undo", change="none", status=409)
    assert snapshot(Path()) == before


def test_a_port_in_use_and_a_read_only_workspace_get_one_line(read_book, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = invoke(marginalia, "edit", "--port", port, fails=True).output
    assert said == f"Error: port {port}: is in use; choose another with --port\n"

    def refuse(**_):  # permissions would not stop root
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(tempfile, "NamedTemporaryFile", refuse)
    (said,) = invoke(marginalia, "edit", fails=True).output.splitlines()
    assert f"{read_book}: cannot write there: Read-only file system" in said


def test_ground_truth_that_was_made_apart_is_not_overwritten(read_book, models):
    replace_in("mets.xml", 'USE="IN"', 'USE="OCR-D-GT"')
    before = Path("in.xml").read_bytes()
    assert "in.xml: is ground truth of its own" in invoke(marginalia, "edit", fails=True).output
    editor = Editor(Book.open(read_book, "OCR-D-OCR"), "MINE", 0, models)
    with editor.serving():
        for line in page().notes[0].lines[:2]:
            edit(editor.address, "check", line, text="mine")
        assert page().notes[0].text.startswith("mine\nmine\n")
    assert Path("in.xml").read_bytes() == before


def test_a_transcription_that_is_edited_in_place_stays_ground_truth(tmp_path, monkeypatch, sample, models):
    monkeypatch.chdir(make_workspace(tmp_path, sample.grey, regions_xml(sample.zones)))
    editor = Editor(Book.open(tmp_path, "IN"), "IN", 0, models)
    with editor.serving():
        edit(editor.address, "check", page("IN").notes[0].lines[0], text="mine")
    assert "mine" in page("IN").text and all(line.is_checked for own in page("IN").regions for line in own.lines)


def test_what_another_person_has_checked_is_not_deleted_unseen(address):
    note = page().notes[0]
    edit(address, "check", note.lines[0], text="theirs")
    for action, element in ("delete", note), ("delete", note.lines[0]), ("read", note.lines[0]):
        assert "corrected elsewhere" in edit(address, action, element, status=409)["message"]
    assert page().notes[0].lines[0].text == "theirs"


def test_a_checked_line_outlives_a_smaller_box(address):
    edit(address, "check", page().notes[0].lines[2], text="mine")
    note = page().notes[0]
    edit(address, "resize", note, bounds(note.lines[0].outline))
    assert [len(own.lines) for own in page().notes] == [1, 2, 1] and page().notes[2].text == "mine"
    assert_valid(Path("OCR-D-GT"))


def test_a_note_drawn_over_the_end_of_a_line_takes_that_ink_from_it(address):
    line = page().regions[0].lines[3]
    left, top, _, bottom = bounds(line.words[-2].outline)
    edit(address, "draw", box=(left - 4, top, bounds(line.outline)[2] + 20, bottom), kind="printed")
    words = line.text.split()
    assert page().regions[0].lines[3].text.split() == words[:-2] and " ".join(words[-2:]) in page().notes[0].text
    assert_valid(Path("OCR-D-GT"))


def test_a_new_reading_keeps_the_boxes_and_reads_their_unchecked_lines_again(address, models):
    first, second = page().notes
    edit(address, "resize", first, bounds(first.outline) + (-15, -15, 15, 15))
    edit(address, "check", page().notes[0].lines[0], text="mine")
    edit(address, "delete", second)
    edit(address, "delete", page().regions[0].lines[0])
    edited, (copy,) = page(), Path("OCR-D-GT").glob("*.xml")
    (reading,) = Path("OCR-D-OCR").glob("*.xml")
    read = partial(replace(models.recognizer, model="print").annotate, scan=Scan.read(Path("scan.png")))
    document = read_document(reading)
    finish_result(document, reading, Stamp(settings="new"), [copy], logging.getLogger(), read=read)
    assert_valid(reading.parent)
    for _ in "with its copy", "without":
        (note,) = page().notes
        assert note.outline.tolist() == edited.notes[0].outline.tolist() and note.lines[0].text == "mine"
        assert {line.confidence for line in note.lines[1:]}.isdisjoint(old.confidence for old in edited.notes[0].lines)
        assert all(line.text for line in note.lines) and page().regions[0].text == edited.regions[0].text
        copy.unlink(missing_ok=True)


def test_drawn_and_deleted_boxes_teach_the_detector(address):
    first, second = page().notes
    edit(address, "retype", first, kind="printed")
    edit(address, "delete", second)
    edit(address, "draw", box=EMPTY_MARGIN, kind="handwritten")
    edit(address, "draw", box=(20, 20, 80, 80), kind="mark")
    (lesson,) = labelled_pages([Source(Path("mets.xml"), "OCR-D-GT")], [], [], None)
    taught = {own.kind: own.box * 1700 / 1600 for own in lesson.objects if own.kind != Kind.TEXT}
    wanted = {Kind.PRINTED: bounds(first.outline), Kind.BACKGROUND: bounds(second.outline)}
    wanted |= {Kind.HANDWRITTEN: EMPTY_MARGIN, Kind.MARK: (20, 20, 80, 80)}
    assert taught == {kind: pytest.approx(box, abs=2) for kind, box in wanted.items()}


def test_a_copy_of_an_earlier_reading_is_kept_when_it_is_replaced(address):
    edit(address, "check", page().notes[0].lines[0], text="one")
    (copy,), (reading,) = Path("OCR-D-GT").glob("*.xml"), Path("OCR-D-OCR").glob("*.xml")
    former = copy.read_bytes()
    finish_result(read_document(reading), reading, Stamp(settings="new"), [copy], logging.getLogger())
    for line in page().notes[0].lines[1:]:
        edit(address, "check", line, text="more")
    assert [file.read_bytes() for file in Path("OCR-D-GT/.former").iterdir()] == [former]


@pytest.mark.parametrize("turns", [0, 1, 2])
def test_a_note_is_drawn_and_read_on_a_bare_page_whichever_way_it_lies(tmp_path, monkeypatch, sample, models, turns):
    grey, box = sample.grey[350:550, 900:], (30, 10, 330, 190)
    corners = box_outline(*box)
    for _ in range(turns):
        grey, corners = np.rot90(grey), np.column_stack([corners[:, 1], grey.shape[1] - corners[:, 0]])
    monkeypatch.chdir(make_workspace(tmp_path, grey, attributes=f'orientation="{90 * turns}"'))
    editor = Editor(Book.open(tmp_path, "IN"), "OCR-D-GT", 0, models)
    with editor.serving():
        change = edit(editor.address, "draw", box=bounds(corners), kind="handwritten")["change"]
        assert page("IN").notes[0].text.startswith("nota bene\n") and len(page("IN").notes[0].lines) == 3
        edit(editor.address, "undo", change=change)
    assert not page("IN").regions
    assert_valid(Path("OCR-D-GT"))


def test_a_checked_line_does_not_swallow_a_gloss_that_lay_within_it_all_along(tmp_path):
    def reading(main_text):
        main, gloss = box_outline(10, 10, 200, 30), box_outline(150, 10, 200, 30)
        zones = [
            Region("paragraph", main, [Line("main", main, main[:2], main_text)]),
            Region("marginalia", gloss, [Line("gloss", gloss, gloss[:2], "gloss")]),
        ]
        (file := tmp_path / "page.xml").write_text(page_xml(regions_xml(zones), (100, 300)))
        return read_document(file).get_Page()

    source, target = reading("old"), reading("new")
    set_checked_text(source.TextRegion[0].TextLine[0], "mine", Check("1"))
    graft_checked(source, target)
    assert list(map(line_text, lines_in(target))) == ["mine", "gloss"]
