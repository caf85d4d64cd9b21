from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import area, assert_valid, cer, equiv, make_workspace, outline, process, regions_xml, text_of
from PIL import ImageFont

from ocrd_htrcore.geometry.outlines import transform
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrmix.catalog.loading import load_engine
from ocrd_htrmix.catalog.options import Options
from ocrd_htrmix.engines.interface import Passage
from ocrd_htrmix.processor import Recognize


def assert_reads(page, zone, limit=0.04):
    region = page.find(".//{*}TextRegion")
    assert cer("\n".join(line.text for line in zone.lines), text_of(region)) < limit


@pytest.mark.parametrize("level", ["line", "word", "glyph"])
def test_text_is_consistent_down_to_the_level_asked_for(tmp_path, sample, level):
    make_workspace(tmp_path, sample.grey, regions_xml(sample.zones, text=False))
    page = process(tmp_path, Recognize, "IN", "OUT", textequiv_level=level)
    assert_valid(tmp_path / "OUT")
    assert_reads(page, sample.zones[0])
    assert [page.find(f".//{{*}}{tag}") is not None for tag in ("Word", "Glyph")] == [level != "line", level == "glyph"]
    assert all(0 <= float(reading.get("conf")) <= 1 for reading in page.iter("{*}TextEquiv"))
    choices = [region.get("custom") for region in page.iter("{*}TextRegion")]
    assert choices[0] == "htrmix {model:print;}"


def test_auto_gives_handwritten_notes_beside_print_a_model_for_hands(tmp_path, sample):
    body = regions_xml(sample.zones, text=False).replace(
        '"marginalia"', '"marginalia" production="handwritten-cursive"'
    )
    page = process(make_workspace(tmp_path, sample.grey, body), Recognize, "IN", "OUT")
    choices = [region.get("custom") for region in page.iter("{*}TextRegion")]
    assert [choice == "htrmix {model:print;}" for choice in choices] == [True, False, False]


@pytest.mark.parametrize("make", [Path.mkdir, Path.touch])
def test_a_folder_or_file_named_like_a_bundled_model_does_not_hide_it(tmp_path, sample, monkeypatch, make):
    monkeypatch.chdir(make_workspace(tmp_path, sample.grey, regions_xml(sample.zones[:1], text=False)))
    make(tmp_path / "print")
    assert_reads(process(tmp_path, Recognize, "IN", "OUT", model="print"), sample.zones[0])


def test_words_and_glyphs_lie_on_their_ink(tmp_path, sample):
    make_workspace(tmp_path, sample.grey, regions_xml(sample.zones[:1], text=False))
    page = process(tmp_path, Recognize, "IN", "OUT", textequiv_level="glyph", model="print")
    font, hits = ImageFont.load_default(29), []
    for line, truth in zip(page.iter("{*}TextLine"), sample.zones[0].lines, strict=True):
        covered = cv2.fillPoly(np.zeros_like(sample.grey), [outline(word) for word in line.iter("{*}Word")], 1)
        rows = slice(*truth.outline[[0, 2], 1].astype(int))
        assert covered[rows, :940][sample.grey[rows, :940] < 110].mean() > 0.99
        if text_of(line) == truth.text:
            letters = [k for k, character in enumerate(truth.text) if character != " "]
            for glyph, k in zip(line.iter("{*}Glyph"), letters, strict=True):
                middle = 124 + (font.getlength(truth.text[:k]) + font.getlength(truth.text[: k + 1])) / 2
                hits.append(area(glyph).bounds[0] <= middle <= area(glyph).bounds[2])
    assert len(hits) > 300 and np.mean(hits) > 0.9


@pytest.mark.parametrize("angle", [4, 90, 180])
def test_turned_pages_read_alike(tmp_path, sample, angle):
    matrix = cv2.getRotationMatrix2D((850, 850), angle, 1)
    zone = sample.zones[0]
    lines = [
        replace(x, outline=transform(x.outline, matrix), baseline=transform(x.baseline, matrix)) for x in zone.lines
    ]
    body = regions_xml([replace(zone, outline=transform(zone.outline, matrix), lines=lines)], text=False)
    make_workspace(tmp_path, cv2.warpAffine(sample.grey, matrix, (1700, 1700)), body, f'orientation="{angle}"')
    assert_reads(process(tmp_path, Recognize, "IN", "OUT"), zone)
    assert_valid(tmp_path / "OUT")


def test_existing_text_stays_unless_overwritten(tmp_path, sample):
    body = regions_xml(sample.zones[1:]).replace(equiv("lire encore"), "").replace("nota bene", "MINE")
    body = body.replace("</TextRegion>", equiv("an editor's summary") + "</TextRegion>", 1)
    page = process(make_workspace(tmp_path, sample.grey, body), Recognize, "IN", "OUT")
    first, second, third = map(text_of, page.find(".//{*}TextRegion").iter("{*}TextLine"))
    assert (first, third) == ("MINE", "une autre") and cer("lire encore", second) < 0.4
    assert "an editor's summary" in [text.text for text in page.iter("{*}Unicode")]
    assert_valid(tmp_path / "OUT")
    page = process(tmp_path, Recognize, "IN", "NEW", overwrite_text=True)
    assert cer("nota bene", text_of(page.find(".//{*}TextLine"))) < 0.4


def test_a_bad_line_costs_only_itself(tmp_path, sample, caplog):
    bad = '<TextLine id="flat"><Coords points="5,5 90,5"/></TextLine></TextRegion>'
    body = regions_xml(sample.zones[:1], text=False).replace("</TextRegion>", bad)
    assert_reads(process(make_workspace(tmp_path, sample.grey, body), Recognize, "IN", "OUT"), sample.zones[0])
    assert "skipping line flat" in caplog.text


def test_a_reading_does_not_depend_on_its_batch(sample):
    engine = load_engine(Options("cursive", language="fr"))  # else the neighbours help to tell it
    inks = [engine.format.cut(sample.grey, x.outline, x.baseline).ink for z in sample.zones for x in z.lines]
    assert [r.text for r in engine.read_lines(inks)] == [engine.read_lines([ink])[0].text for ink in inks]


def choices_on(page):
    return [region.get("custom") for region in page.iter("{*}TextRegion")]


@pytest.mark.parametrize(
    ("parameters", "recorded"),
    [
        ({"model": "hands"}, "model:hands;language:fr;"),
        ({"model": "hands", "language": "es"}, "model:hands;language:es"),
        ({"model": "medieval"}, "model:medieval;language:fr-medieval;"),
        ({"model": "kurrent"}, "model:kurrent;language:de"),
        ({"model": "kurrent", "language": "it-medieval"}, "model:kurrent;language:it-medieval;"),
    ],
)
def test_the_language_is_told_from_the_text_unless_it_is_fixed(tmp_path, sample, parameters, recorded):
    make_workspace(tmp_path, sample.grey, regions_xml(sample.zones[:1], text=False))
    page = process(tmp_path, Recognize, "IN", "OUT", **parameters)
    assert recorded in choices_on(page)[0]
    assert ("v" in text_of(page.find(".//{*}TextRegion"))) != ("-medieval" in choices_on(page)[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (Options(language="xx"), "unknown language xx: model hands has de, "),
        (Options("print", language="de"), "no lang"),
    ],
)
def test_a_language_that_the_model_lacks_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        options.check()


def test_a_note_is_read_in_the_light_of_the_text_beside_it(tmp_path, sample):
    main, blurred = sample.zones[0], cv2.GaussianBlur(sample.grey, (0, 0), 2.2)
    truth, errors = "\n".join(line.text for line in main.lines), []
    note = regions_xml([replace(main, type="marginalia")], text=False)
    quoted = regions_xml([main]).replace('id="', 'id="main-')
    for name, body in ("alone", note), ("quoting", note + quoted):
        page = process(make_workspace(tmp_path / name, blurred, body), Recognize, "IN", "OUT", model="cursive")
        errors.append(cer(truth, text_of(page.find(".//{*}TextRegion"))))
    assert errors[1] < 0.9 * errors[0]


def test_doubtful_words_have_whole_rivals_only_on_request(sample):
    engine, blurred = load_engine(Options("cursive")), cv2.GaussianBlur(sample.grey, (0, 0), 2.2)
    inks = [engine.format.cut(blurred, x.outline, x.baseline).ink for x in sample.zones[0].lines[:8]]
    (_, plain), (_, readings) = engine.read([Passage(inks), Passage(inks, wants_rivals=True)])
    assert [r.text for r in plain] == [r.text for r in readings] and not any(r.rivals for r in plain)
    rivals = [
        (word, glyphs) for r in readings for word, own in zip(r.words(), r.rivals, strict=True) for _, glyphs in own
    ]
    assert any(len(word) != len(rival) for word, rival in rivals)
    assert all(word[0].column - 40 < rival[0].column < word[-1].column + 40 for word, rival in rivals)


def test_the_users_own_text_steers_the_reading(tmp_path, sample):
    (tmp_path / "own.txt").write_text("\n".join(line.text for line in sample.zones[0].lines), encoding="utf-8")
    blurred = cv2.GaussianBlur(sample.grey, (0, 0), 1.8)
    make_workspace(tmp_path, blurred, regions_xml(sample.zones[:1], text=False))
    truth, errors = (tmp_path / "own.txt").read_text(encoding="utf-8"), []
    for group, text in ("PLAIN", ""), ("STEERED", str(tmp_path / "own.txt")):
        page = process(tmp_path, Recognize, "IN", group, model="gothic", language_text=text)
        errors.append(cer(truth, text_of(page.find(".//{*}TextRegion"))))
    assert errors[1] < 0.9 * errors[0]


def test_text_behind_an_empty_first_reading_stays(tmp_path, sample):
    body = regions_xml(sample.zones[1:2]).replace(
        "<TextEquiv>", '<TextEquiv index="0"><Unicode/></TextEquiv><TextEquiv index="1">'
    )
    page = process(make_workspace(tmp_path, sample.grey, body.replace("nota bene", "MINE")), Recognize, "IN", "OUT")
    assert "MINE" in [text.text for text in page.iter("{*}Unicode")]
