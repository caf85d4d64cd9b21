import csv
import json
from xml.sax.saxutils import escape

import numpy as np
import pytest
from helpers import cer, invoke, make_workspace, regions_xml, snapshot
from lxml import etree
from PIL import Image

from ocrd_htrcore.runtime.errors import InputError
from ocrd_marginalia.api import Reader
from ocrd_marginalia.cli import main as marginalia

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
