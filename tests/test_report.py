"""The static report, in a real browser."""

import json
import random
import shutil
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import pytest
from browsing import HOSTILE, PHONE, browser, expect, faults_of_access, new_tab, on_screen, tab, touch  # noqa: F401
from helpers import equiv, invoke, make_workspace, page_xml, points, regions_xml, replace_in, snapshot
from ocrd import Resolver
from ocrd_utils import MIMETYPE_PAGE
from PIL import Image
from rapidfuzz.distance import OSA
from test_marks import marked_page_xml

from ocrd_htrcore.geometry.boxes import box_outline
from ocrd_htrmix.catalog.finding import bundled_model
from ocrd_marginalia.book.book import Book
from ocrd_marginalia.book.record import Record, RecordedPage
from ocrd_marginalia.cli import main as marginalia
from ocrd_marginalia.web.content import key_of
from ocrd_marginalia.web.report import write_report

# ruff: noqa: F811

SHELFMARK = "Paris_BnF_latin_16657_btv1b8452769g_folio-"
MAIN_TEXT = ["in principio erat uerbum", "bonũ ꝯsiliũ ꝑ dñm", "sie moͤgen prin-", "cipes paterfamilias"]


def region_xml(name, attributes, left, top, texts):
    lines = "".join(
        f'<TextLine id="{name}l{k}"><Coords points="{points(box_outline(left, y, left + 190, y + 20))}"/>'
        f"{equiv(text)}</TextLine>"
        for k, (y, text) in enumerate(zip(range(top, 600, 20), texts, strict=False))
    )
    shape = points(box_outline(left, top, left + 190, top + 20 * len(texts)))
    return f'<TextRegion id="{name}" {attributes}><Coords points="{shape}"/>{lines}</TextRegion>'


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Forty pages. Those from 2 to 4 have a printed note, two handwritten ones, and pen marks."""
    folder = tmp_path_factory.mktemp("library") / "result"
    workspace, long_text = Resolver().workspace_from_nothing(str(folder)), region_xml("t", "", 10, 10, ["aa"] * 28)
    written = 'type="marginalia" production="handwritten-cursive"'
    bodies = {
        1: region_xml("t", 'type="paragraph"', 10, 10, MAIN_TEXT),
        2: region_xml("n", 'type="marginalia" production="printed"', 300, 10, ["Cicero de officiis"]),
        3: long_text
        + region_xml("a", written, 300, 10, ["pater", "noster"])
        + region_xml("b", written, 300, 500, ["Cicero"]),
        4: marked_page_xml(),
    }
    Image.new("L", (600, 600), 200).save(folder / "scan.png")
    for number in range(1, 41):
        (folder / f"{number}.xml").write_text(page_xml(bodies.get(number, ""), (600, 600)), encoding="utf-8")
        names = {"ID": f"f{number}", "pageId": f"p{number}", "local_filename": f"{number}.xml"}
        workspace.mets.add_file("OCR-D-OCR", mimetype=MIMETYPE_PAGE, **names)
        workspace.mets.update_physical_page_attributes(f"p{number}", LABEL=f"{SHELFMARK}{number}r")
    workspace.save_mets()
    invoke(marginalia, "report", "-m", folder, "-o", folder / "site")
    return folder


def open_report(tab, folder, *options):
    invoke(marginalia, "report", "-m", folder, "-o", folder / "site", *options)
    tab.goto((folder / "site/index.html").as_uri())


def visit(tab, folder, page=None, rest=""):
    tab.goto((folder / "site/index.html").as_uri() + (f"#page/{key_of(page)}" if page else "") + rest)
    tab.wait_for_selector(".scan" if page else ".card")


def search(tab, query):
    """The marked words of each hit."""
    tab.fill("#query", query)
    tab.wait_for_function("query => document.title.startsWith(`${query} ·`)", arg=query)
    return [" ".join(hit.locator("mark").all_inner_texts()) for hit in tab.locator(".hit").all()]


def scan_width(tab):
    return on_screen(tab, 600, 0)[0] - on_screen(tab, 0, 0)[0]


def test_a_page_shows_its_text_and_notes_with_zoom_and_overlays(tab, read_book):
    open_report(tab, read_book)
    assert tab.inner_text(".card b") == "2 notes"
    tab.click(".card")
    tab.wait_for_selector("article")
    page = Book.open(read_book, "OCR-D-OCR").read("p1")
    assert tab.locator("article .lines").all_inner_texts() == [region.text for region in page.regions]
    assert tab.locator("blockquote").all_inner_texts() == [note.passage for note in page.notes]
    doubts = [line.text[place] for region in page.regions for line in region.lines for place in line.doubtful]
    assert doubts and "".join(tab.locator(".doubtful").all_text_contents()) == "".join(doubts)
    assert not tab.locator("polygon.word").first.is_visible() and not tab.locator("textarea").count()
    tab.click("text=Show")
    tab.get_by_label("words").check()
    width = tab.locator("polygon.word").first.bounding_box()["width"]
    tab.keyboard.press("+")
    assert tab.locator("polygon.word").first.bounding_box()["width"] > 1.3 * width
    assert faults_of_access(tab) == []


def test_pen_marks_are_counted_outlined_and_shown_with_their_words(tab, library):
    visit(tab, library)
    tab.select_option("#filter", label="Pen marks")
    expect(tab.locator(".card b")).to_have_text(["3 marks"])
    assert "3 pen marks on 1 page" in tab.inner_text(".totals") and faults_of_access(tab) == []
    tab.click(".card")
    assert tab.inner_text("blockquote") == "principio erat" and tab.locator("article.mark .crop").count() == 3
    tab.locator("polygon.mark").nth(1).click()
    assert tab.inner_text("article.selected blockquote").startswith("et verbum")
    tab.click("text=Show")
    tab.get_by_label("marks", exact=True).uncheck()
    assert not tab.locator("polygon.mark").first.is_visible()


def test_search_forgives_an_error_and_marks_the_word_on_the_scan(tab, read_book):
    open_report(tab, read_book)
    lines = Book.open(read_book, "OCR-D-OCR").read("p1").notes[0].lines
    word = max((word for line in lines for word in line.words), key=lambda word: len(word.text))
    assert search(tab, "zzzzzz") == [] and tab.inner_text(".totals") == "0 passages found"
    tab.select_option("#filter", label="All notes")
    assert search(tab, (word.text[:2] + "x" + word.text[3:]).upper())[0] == word.text
    expect(tab.locator(".hit .crop").first).to_be_visible()
    assert faults_of_access(tab) == []
    tab.click(".hit")
    assert tab.get_attribute("polygon.found", "points") == points(word.outline)


def test_search_covers_main_text_swaps_and_abbreviations_and_ranks_whole_words_first(tab, library):
    visit(tab, library)
    assert search(tab, "Cicreo") == ["Cicero", "Cicero"]
    assert search(tab, "pater") == ["pater", "paterfamilias"]
    assert search(tab, "principes")[0] == "prin- cipes"
    assert search(tab, "noster pater") == ["pater noster"]
    for query, found in {"consilium": "ꝯsiliũ", "ꝯsiliũ": "ꝯsiliũ", "bonu": "bonũ", "mögen": "moͤgen"}.items():
        assert search(tab, query) == [found] and "differs" not in tab.inner_text(".hit")
    assert search(tab, "per dominum") == ["ꝑ dñm"]
    assert len(search(tab, "verbum")) == 3
    for name, count in {"Pen marks": 2, "Handwritten notes": 0}.items():
        tab.select_option("#filter", label=name)
        expect(tab.locator(".hit")).to_have_count(count)
    assert search(tab, "Cicero") == ["Cicero"] and "folio-3r" in tab.inner_text(".hit")


def test_the_matcher_counts_errors_as_the_edit_distance_does(tab, library):
    visit(tab, library)
    chance = random.Random(0)
    cases = [["".join(chance.choices("abc", k=size)) for size in (length, 40)] for length in [*range(1, 33)] * 3]
    cases += [[term, f"c{term[:2]}{term[3]}{term[2]}{term[4:]}"] for term, _ in cases if len(term) > 3]
    found = tab.evaluate(
        """(cases) => cases.map(([term, text]) => {
            const ends = [];
            scanLetters(patternOf(term), [...text].map(codeOf), (end, errors) => ends.push([end, errors]));
            return ends;
        })""",
        cases,
    )
    for (term, text), ends in zip(cases, found, strict=True):
        errors = [min(OSA.distance(term, text[k:end]) for k in range(end + 1)) for end in range(len(text) + 1)]
        assert ends == [[end, own] for end, own in enumerate(errors) if own <= len(term) // 4]


def test_pages_can_be_filtered_and_found_by_a_name_whose_end_shows(tab, library):
    visit(tab, library)
    tab.select_option("#filter", label="Handwritten notes")
    tab.reload()
    expect(tab.locator(".card b")).to_have_text(["2 notes"])
    assert tab.input_value("#filter") == "handwritten"
    end, card = tab.locator(".card .name > :last-child"), tab.locator(".card").bounding_box()
    assert end.inner_text().endswith("folio-3r")
    assert card["x"] < end.bounding_box()["x"] < card["x"] + card["width"] - end.bounding_box()["width"]
    tab.select_option("#filter", label="All pages")
    search(tab, "Folio-17")
    tab.keyboard.press("Enter")
    tab.keyboard.press("Enter")
    expect(tab).to_have_title(f"{SHELFMARK}17r · {Book.open(library, 'OCR-D-OCR').title}")


def test_a_collection_is_named_after_its_catalogue_entry_or_its_input(tab, library, tmp_path):
    folder = Path(shutil.copytree(library, tmp_path / "result"))
    assert Book.open(folder, "OCR-D-OCR").title == f"{SHELFMARK}1r – {SHELFMARK}40r"
    for sources, title in (["../Cod. 7/1.jpg", "../Cod. 7/2.jpg"], "Cod. 7"), (["../a/Psalter.pdf"] * 2, "Psalter"):
        Record([RecordedPage(f"p{k}", "", f"p{k}", source) for k, source in enumerate(sources, 1)]).save(folder)
        assert Book.open(folder, "OCR-D-OCR").title == title
    titles = (
        '<mods:titleInfo type="alternative"><mods:title>Offices</mods:title></mods:titleInfo>'
        "<mods:titleInfo><mods:nonSort>De</mods:nonSort><mods:title>officiis</mods:title></mods:titleInfo>"
    )
    replace_in(folder / "mets.xml", "</mods:mods>", f"{titles}</mods:mods>")
    open_report(tab, folder)
    expect(tab).to_have_title("De officiis")
    open_report(tab, folder, "--title", "My Cicero")
    expect(tab.locator("#title")).to_have_text("My Cicero")


def test_a_chosen_note_has_its_own_address_which_shows_its_reading(tab, new_tab, library):
    visit(tab, library, "p3", "/a")
    tab.keyboard.press("0")
    tab.mouse.click(*on_screen(tab, 400, 510))
    other = new_tab()
    other.goto(tab.url)
    expect(other.locator("article.selected .reading")).to_have_text("Cicero")
    expect(other.locator("article.selected .reading")).to_be_in_viewport(ratio=1)
    strokes = other.locator("polygon.note").evaluate_all("all => all.map((own) => getComputedStyle(own).stroke)")
    assert strokes[0] != strokes[1]


def test_notes_are_reached_by_keyboard_and_their_readings_can_be_selected(tab, library):
    visit(tab, library, "p3")
    for _ in range(20):
        if tab.evaluate("document.activeElement.innerText") != "Handwritten note":
            tab.keyboard.press("Tab")
    assert tab.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    tab.keyboard.press("Enter")
    assert tab.url.endswith("/a")
    for _ in range(3):
        tab.keyboard.press("ArrowDown")
    assert tab.url.endswith("/b")
    box = tab.locator("article.selected .reading").bounding_box()
    tab.mouse.move(box["x"] + 1, box["y"] + 12)
    tab.mouse.down()
    tab.mouse.move(box["x"] + 200, box["y"] + 12, steps=3)
    tab.mouse.up()
    assert tab.evaluate("getSelection().toString()").strip() == "Cicero"


def test_a_phone_has_the_whole_width_a_way_back_and_a_pinch_that_holds(new_tab, library):
    phone = new_tab(**PHONE)
    visit(phone, library, "p3")
    scan = phone.locator(".scan").bounding_box()
    assert scan["width"] == 390 and scan["height"] > 200 and phone.evaluate("document.body.scrollWidth") == 390
    before, (x, y) = scan_width(phone), on_screen(phone, 300, 300)
    touch(phone, ((x - 30, y), (x - 90, y)), ((x + 30, y), (x + 90, y)))
    assert scan_width(phone) == pytest.approx(3 * before, rel=0.05)
    assert on_screen(phone, 300, 300) == pytest.approx([x, y], abs=5)
    for _ in range(5):
        touch(phone, ((10, y), (380, y)))
    assert on_screen(phone, 0, 0)[0] <= 196
    assert phone.locator("#home").bounding_box()["width"] >= 32
    phone.tap("#home")
    expect(phone.locator(".card")).to_have_count(40)
    assert phone.evaluate("document.documentElement.scrollWidth") == 390


def test_a_trackpad_zooms_by_as_much_as_it_is_moved(tab, library):
    visit(tab, library, "p1")
    before = scan_width(tab)
    tab.mouse.move(*on_screen(tab, 300, 300))
    for _ in range(20):
        tab.mouse.wheel(0, -4)
    tab.wait_for_timeout(100)
    assert 1.1 < scan_width(tab) / before < 1.3


def test_back_keeps_the_scroll_position(tab, library):
    visit(tab, library)
    tab.locator(".card").last.scroll_into_view_if_needed()
    top = tab.evaluate("scrollY")
    tab.locator(".card").last.click()
    tab.wait_for_selector(".scan")
    tab.go_back()
    tab.wait_for_selector(".card")
    assert top > 500 and tab.evaluate("scrollY") == top


def test_a_page_that_fails_to_load_says_so_and_the_arrows_go_on(new_tab, library, tmp_path):
    shutil.copytree(library / "site", tmp_path / "site")
    data = (file := tmp_path / f"site/pages/{key_of('p2')}.js").rename(tmp_path / "away")
    visit(tab := new_tab(may_fail=True), tmp_path, "p1")
    tab.keyboard.press("ArrowRight")
    expect(tab.locator(".failure")).to_contain_text("could not be loaded")
    tab.keyboard.press("ArrowRight")
    expect(tab.locator("article.note")).to_have_count(2)
    tab.keyboard.press("ArrowLeft")
    tab.wait_for_selector(".failure")
    data.rename(file)
    tab.click("text=Try again")
    expect(tab.locator(".reading")).to_have_text("Cicero de officiis")


def test_abbreviation_signs_come_from_the_reports_own_font(tab, library):
    """Raised letters and one syllabic sign are left to the system, whose usual fonts have them."""
    visit(tab, library, "p1")
    signs = "".join(f"o{own}" for own in bundled_model("hands")["alphabet"] if own not in "ᗅᵃᵈᵉᵐᵒᵗ")
    tab.locator(".reading").first.evaluate("(node, text) => node.append(text)", f"moͤgen {signs}")
    tab.evaluate("document.fonts.ready.then(() => document.body.offsetHeight)")
    session = tab.context.new_cdp_session(tab)
    root = session.send("DOM.getDocument")["root"]["nodeId"]
    session.send("CSS.enable")
    node = session.send("DOM.querySelector", {"nodeId": root, "selector": ".reading"})
    assert [font["isCustomFont"] for font in session.send("CSS.getPlatformFontsForNode", node)["fonts"]] == [True]
    assert "Open Font License" in (library / "site/cardo-licence.txt").read_text()


@pytest.mark.parametrize("angle", [90, 180, -90, 30])
def test_a_turned_page_shows_upright(tab, tmp_path, angle):
    grey = np.full((300, 600), 255, np.uint8)
    grey[:, 500:] = 0
    make_workspace(tmp_path, grey, region_xml("t", "", 10, 10, ["a"]), f'orientation="{angle}"')
    open_report(tab, tmp_path, "-I", "IN")
    tab.click(".card")
    tab.wait_for_selector(".scan")
    wanted = np.exp(1j * np.radians(angle))
    along = complex(*np.subtract(on_screen(tab, 600, 0), on_screen(tab, 0, 0)))
    dark = np.asarray(Image.open(next(tmp_path.glob("site/pages/*-small.jpg")))) < 100
    towards_dark = complex(*(np.argwhere(dark).mean(0) - np.divide(dark.shape, 2))[::-1])
    assert [along / abs(along), towards_dark / abs(towards_dark)] == pytest.approx([wanted, wanted], abs=0.03)
    assert on_screen(tab, 300, 150)[0] == pytest.approx(tab.locator(".scan").bounding_box()["width"] / 2, abs=1)


def test_text_stays_text(tab, tmp_path, sample):
    make_workspace(tmp_path, sample.grey, regions_xml(sample.zones).replace("nota bene", escape(HOSTILE)))
    replace_in(tmp_path / "mets.xml", 'ID="p1"', f'ID="p1" LABEL="{escape(HOSTILE)}"')
    open_report(tab, tmp_path, "-I", "IN", "--title", HOSTILE)
    assert tab.text_content(".card .name") == tab.inner_text("h1") == HOSTILE
    tab.click(".card")
    assert tab.inner_text("article.note .reading") == HOSTILE
    search(tab, "onerror")
    assert HOSTILE in tab.inner_text(".hit .reading") and not tab.locator("img[src=x]").count()
    search(tab, f"{HOSTILE}?%")
    assert not tab.locator("img[src=x]").count()


def test_later_corrections_add_to_earlier_ones_and_stale_ones_change_nothing(read_book):
    first, second, _ = Book.open(read_book, "OCR-D-OCR").read("p1").notes[0].lines

    def correct(original, fails=False, **changes):
        outline = " ".join(f"{x},{y}" for x, y in original.outline)
        entry = {"page": "p1", "line": original.id, "outline": outline} | changes
        Path("../corrections.json").write_text(json.dumps({"corrections": [entry]}))
        return invoke(marginalia, "correct", "../corrections.json", fails=fails).output

    correct(first, text="one")
    correct(second, text="two")
    assert Book.open(read_book, "OCR-D-GT").read("p1").notes[0].text.startswith("one\ntwo\n")
    before = snapshot(read_book)
    assert "has changed since" in correct(first, True, text="x", outline="1,1 2,2")
    assert "page p9 is not in" in correct(first, True, text="x", page="p9")
    assert "XML forbids" in correct(first, True, text="\x00")
    assert "not a file of corrections" in correct(first, True)
    assert "is no report" in invoke(marginalia, "report", "-o", ".", fails=True).output
    assert snapshot(read_book) == before


def test_a_report_stays_whole_while_it_is_renewed_and_keeps_no_page_that_is_gone(library, tmp_path, monkeypatch):
    folder = Path(shutil.copytree(library, tmp_path / "result"))
    pages = folder / "site/pages"
    shown = {file for file in pages.iterdir() if file.suffix != ".json"}
    with monkeypatch.context() as patch:
        patch.setattr(Book, "map", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            write_report(Book.open(folder, "OCR-D-OCR"), folder / "site")
    assert shown <= set(pages.iterdir())
    (pages / "gone.jpg").touch()
    (folder / "2.xml").write_text("<cut")
    assert write_report(Book.open(folder, "OCR-D-OCR"), folder / "site") == 1
    kept = {file for file in pages.iterdir() if file.suffix != ".json"}
    assert kept == {file for file in shown if not file.name.startswith(key_of("p2"))}
