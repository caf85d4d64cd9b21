"""Between other OCR-D tools. `make test-neighbours` installs them and sets NEIGHBOURS to their bin folder."""

import json
import os
from pathlib import Path

import pytest
from helpers import launch, make_workspace, notes_of, page_errors, regions_xml, text_of
from lxml import etree

NEIGHBOURS = os.environ.get("NEIGHBOURS")


@pytest.mark.skipif(not NEIGHBOURS, reason="the other tools are not installed")
def test_after_tesseract_and_before_alto_and_dinglehopper(tmp_path, sample):
    def step(tool, source, target, *options):
        program = tool if "marginalia" in tool or "htrmix" in tool else Path(NEIGHBOURS, tool)
        done = launch(program, "-I", source, "-O", target, *options, cwd=tmp_path)
        assert done.returncode == 0, done.stderr

    # Cropping has left the margin out, so Tesseract does not see the notes.
    border = '<Border><Coords points="50,50 930,50 930,1650 50,1650"/></Border>'
    make_workspace(tmp_path, sample.grey, border)
    step(
        "ocrd-tesserocr-recognize",
        "IN",
        "PRINT",
        "-P",
        "segmentation_level",
        "region",
        "-P",
        "textequiv_level",
        "word",
        "-P",
        "model",
        "fra",
    )
    step("ocrd-marginalia-detect", "PRINT", "A")
    step("ocrd-marginalia-segment", "A", "B")
    step("ocrd-htrmix-recognize", "B", "OCR")
    before, after = (next(tmp_path.glob(f"{group}/*.xml")) for group in ("PRINT", "OCR"))
    printed, result = etree.parse(before), etree.parse(after)
    kept = {line.get("id"): etree.tostring(line, with_tail=False) for line in result.iter("{*}TextLine")}
    lines = list(printed.iter("{*}TextLine"))
    assert len(lines) >= 29 and all(kept[line.get("id")] == etree.tostring(line, with_tail=False) for line in lines)
    assert len(notes_of(result)) == 2 and "nota" in text_of(notes_of(result)[0])
    assert len(page_errors(after)) <= len(page_errors(before))

    step("ocrd-page2alto-transform", "OCR", "ALTO")
    words = [word.get("CONTENT") for word in etree.parse(next(tmp_path.glob("ALTO/*.xml"))).iter("{*}String")]
    assert "nota" in words and "relieur" in words

    (tmp_path / "in.xml").write_text((tmp_path / "in.xml").read_text().replace(border, regions_xml(sample.zones)))
    step("ocrd-dinglehopper", "IN,OCR", "SCORE", "-P", "textequiv_level", "line")
    assert json.loads(next(tmp_path.glob("SCORE/*.json")).read_text())["cer"] < 0.03
