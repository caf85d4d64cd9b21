import json
import shutil
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from helpers import assert_valid, invoke, make_workspace, regions_xml, snapshot
from test_marks import marked_page_xml

from ocrd_htrmix.cli import main as htrmix
from ocrd_marginalia.book.book import Book
from ocrd_marginalia.cli import main as marginalia

HOSTILE = "</script><img src=x onerror=document.title=1>"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def tab(browser):
    page, faults = browser.new_page(), []
    page.set_default_timeout(10_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("requestfailed", lambda request: faults.append(request.url))
    page.on("request", lambda request: request.url.startswith(("file:", "blob:")) or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


def open_report(tab, folder, *options):
    invoke(marginalia, "report", "-m", folder, "-o", folder / "site", *options)
    tab.goto((folder / "site/index.html").as_uri())


def test_a_page_shows_its_notes_with_zoom_and_overlays(tab, read_book):
    open_report(tab, read_book)
    assert tab.inner_text(".card b") == "2 notes"
    tab.click(".card")
    tab.wait_for_selector("article")
    notes = Book.open(read_book, "OCR-D-OCR").read("p1").notes
    assert tab.locator("article .reading").all_inner_texts() == [note.text for note in notes]
    assert tab.locator("blockquote").all_inner_texts() == [note.passage for note in notes]
    doubts = [line.text[place] for note in notes for line in note.lines for place in line.doubtful]
    assert doubts and tab.locator(".doubtful").all_text_contents() == doubts
    assert not tab.locator("polygon.word").first.is_visible()
    tab.get_by_label("words").check()
    width = tab.locator("polygon.word").first.bounding_box()["width"]
    tab.keyboard.press("+")
    assert tab.locator("polygon.word").first.bounding_box()["width"] > 1.3 * width


def test_pen_marks_are_counted_outlined_and_shown_with_their_words(tab, tmp_path, sample):
    open_report(tab, make_workspace(tmp_path, sample.grey, marked_page_xml()), "-I", "IN")
    tab.get_by_label("only pages with notes or marks").check()
    assert tab.inner_text(".card b") == "3 marks" and "3 pen marks on 1 page" in tab.inner_text(".summary")
    tab.click(".card")
    assert tab.inner_text("blockquote") == "principio erat" and tab.locator(".mark-crop").count() == 3
    tab.locator("polygon.mark").nth(1).click()
    assert tab.inner_text("article.selected blockquote").startswith("et verbum")
    tab.get_by_label("marks").uncheck()
    assert not tab.locator("polygon.mark").first.is_visible()


def test_search_forgives_an_error_and_marks_the_word_on_the_scan(tab, read_book):
    open_report(tab, read_book)
    word = max(
        (word for line in Book.open(read_book, "OCR-D-OCR").read("p1").notes[0].lines for word in line.words),
        key=lambda word: len(word.text),
    )
    tab.fill("#query", "zzzzzz")
    tab.wait_for_selector("text=0 notes found")
    tab.fill("#query", (word.text[:2] + "x" + word.text[3:]).upper())
    assert tab.inner_text(".hit mark") == word.text
    tab.click(".hit")
    assert tab.get_attribute("polygon.found", "points") == " ".join(f"{x},{y}" for x, y in word.outline)


def test_text_stays_text(tab, tmp_path, sample):
    make_workspace(tmp_path, sample.grey, regions_xml(sample.zones).replace("nota bene", escape(HOSTILE)))
    open_report(tab, tmp_path, "-I", "IN")
    tab.click(".card")
    assert tab.inner_text("article .reading a") == HOSTILE
    tab.fill("#query", "onerror")
    assert HOSTILE in tab.inner_text(".hit .reading") and tab.title() == tmp_path.name


def test_corrections_survive_a_reload_and_become_ground_truth(tab, read_book):
    open_report(tab, read_book)
    lines = [line for note in Book.open(read_book, "OCR-D-OCR").read("p1").notes for line in note.lines]
    worst, second, *_ = sorted(lines, key=lambda line: line.confidence)
    tab.click("text=Correct readings")
    assert tab.input_value("#correction") == worst.text
    tab.keyboard.press("Control+A")
    tab.keyboard.type("ſcholion")
    tab.keyboard.press("Enter")
    tab.reload()
    assert tab.input_value("#correction") == second.text
    tab.keyboard.press("Enter")
    with tab.expect_download() as download:
        tab.click("text=Save 2 corrections")
    invoke(marginalia, "correct", download.value.path())
    assert_valid(read_book / "OCR-D-GT")
    assert "ſcholion" in Book.open(read_book, "OCR-D-GT").read("p1").text
    assert json.loads(invoke(htrmix, "eval", "-I", "OCR-D-GT", "--model", "cursive", "--json").stdout)["lines"] == 2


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
