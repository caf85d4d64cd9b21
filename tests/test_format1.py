"""What users stored with release 0.1.0. That release wrote the files in `format1`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import requests
from format1.weights import write_weights
from helpers import assert_valid, cer, invoke, points, small_scan, snapshot

from ocrd_htrcore.imaging.lineformat import LinePlace
from ocrd_htrmix.catalog import finding as catalog
from ocrd_htrmix.catalog.loading import load_engine
from ocrd_htrmix.catalog.options import Options
from ocrd_htrmix.cli import main as htrmix
from ocrd_marginalia.book.book import Book
from ocrd_marginalia.cli import main as marginalia
from ocrd_marginalia.editing.reading import Models
from ocrd_marginalia.editing.server import Editor
from ocrd_marginalia.web.content import key_of

STORED = Path(__file__).with_name("format1")


@pytest.fixture
def result(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = Path(shutil.copytree(STORED / "result", "result"))
    for place in Path("scans"), folder / "OCR-D-IMG":
        place.mkdir()
    for number, name in enumerate(("folio-12r", "folio-12v")):
        small_scan(number).save(f"scans/{name}.png")
        shutil.copy(f"scans/{name}.png", folder / f"OCR-D-IMG/OCR-D-IMG_P_000{number + 1}.png")
    return folder


def test_a_model_reads_as_it_did(tmp_path, result, monkeypatch):
    monkeypatch.setenv("HTRMIX_PRECISION", "fp32")
    stored = catalog.find(shutil.copytree(STORED / "model", tmp_path / "model"))
    write_weights(stored.needed("weights0"))
    engine, grey = load_engine(Options("model")), np.asarray(small_scan(0))
    lines = [line for note in Book.open(result, "OCR-D-OCR").read("P_0001").notes for line in note.lines]
    inks = engine.format.cut_all(grey, [LinePlace(line.outline, line.baseline) for line in lines])
    wanted = json.loads((STORED / "readings.json").read_text())
    assert cer("".join(wanted), "".join(line.text for line in engine.read_lines([ink.ink for ink in inks]))) < 0.05
    assert catalog.mixed_model_of(stored).name == "medieval"


@pytest.mark.parametrize("group", ["OCR-D-OCR", "OCR-D-GT"])
def test_a_workspace_opens_whole_with_its_corrections_and_names(result, group):
    before = snapshot(result)
    invoke(marginalia, "export", "-m", result, "-I", group, "-o", "notes.jsonl")
    first, second = map(json.loads, Path("notes.jsonl").read_text(encoding="utf-8").splitlines())
    assert (first["page_name"], second["page_name"]) == ("folio-12r", "folio-12v")
    assert first["text"].startswith("Nota bene!\n") and first["text"].count("\n") == 1
    assert snapshot(result) == before


def test_a_corrections_file_is_taken_and_a_new_run_keeps_it(result):
    assert "Wrote 3 lines" in invoke(marginalia, "correct", STORED / "corrections.json", "-m", result).output
    assert "Nota bene!\nlire ẽcore\n" in (result / "text/folio-12r.txt").read_text(encoding="utf-8")
    assert "2 pages read, 0 failed" in invoke(marginalia, "run", "scans", "-o", result).output
    book = Book.open(result, "OCR-D-OCR")
    assert book.names == {"P_0001": "folio-12r", "P_0002": "folio-12v"}
    assert [note.text for note in book.read("P_0001").notes] == ["Nota bene!\nlire ẽcore"]
    assert json.loads(invoke(htrmix, "eval", "-m", result, "-I", "OCR-D-GT", "--json").stdout)["lines"] == 2
    assert_valid(result / "OCR-D-OCR")


def test_the_editor_opens_a_workspace_whole_and_adds_to_its_corrections(result):
    before = Book.open(result, "OCR-D-OCR").read("P_0001")
    line = before.regions[0].lines[0]
    editor = Editor(Book.open(result, "OCR-D-OCR"), "OCR-D-GT", 0, Models("auto", "auto", "cpu"))
    with editor.serving():
        assert "folio-12v" in requests.get(f"{editor.address}collection.js").text
        target = {"id": line.id, "outline": points(line.outline), "isLine": True}
        request = {"action": "check", "target": target, "text": "mine"}
        requests.post(f"{editor.address}pages/{key_of('P_0001')}", json=request).raise_for_status()
    book = Book.open(result, "OCR-D-OCR")
    assert book.read("P_0001").text == before.text.replace(line.text, "mine") and "Nota bene!" in before.text
    assert book.names == {"P_0001": "folio-12r", "P_0002": "folio-12v"}
    assert_valid(result / "OCR-D-GT")
