"""`marginalia edit`, in a real browser."""

import json
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from browsing import HOSTILE, PHONE, browser, expect, faults_of_access, new_tab, on_screen, tab, touch  # noqa: F401
from helpers import BIN, assert_valid, invoke, notes_of, process, small_scan
from lxml import etree

from ocrd_htrcore.geometry.boxes import bounds
from ocrd_htrcore.workspace.mets import read_mets
from ocrd_htrmix.cli import main as htrmix
from ocrd_htrmix.processor import Recognize
from ocrd_marginalia.book.book import Book
from ocrd_marginalia.cli import main as marginalia
from ocrd_marginalia.editing.reading import Models
from ocrd_marginalia.editing.server import Editor
from ocrd_marginalia.web.content import key_of

# ruff: noqa: F811

FIRST = f"#page/{key_of('P_0001')}"
NOTE_LINES = "article.note textarea"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("edited")
    (folder / "scans").mkdir()
    for number, name in enumerate(("folio-12r", "folio-12v")):
        small_scan(number).save(folder / f"scans/{name}.png")
    invoke(marginalia, "run", folder / "scans", "-o", folder / "result", "-j", 1)
    return folder


@pytest.fixture(autouse=True)
def here(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(finished, tmp_path / "here"))


@pytest.fixture(scope="module")
def models():
    return Models("auto", "auto", "cpu")


@pytest.fixture
def address(here, models):
    editor = Editor(Book.open(Path("result").resolve(), "OCR-D-OCR"), "OCR-D-GT", 0, models)
    with editor.serving():
        yield editor.address


@contextmanager
def command(port=0):
    """Yields the process of the installed command, and its address."""
    arguments = [BIN / "marginalia", "edit", "result", "--no-browser", "--port", str(port)]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield server, re.search(r"http\S+", server.stderr.readline())[0]
        finally:
            server.kill()


def page(name="P_0001"):
    return Book.open(Path("result"), "OCR-D-OCR").read(name)


def checked():
    return [line.text for region in page().regions for line in region.lines if line.is_checked]


def visit(tab, address, view=FIRST):
    tab.goto(address + view)
    tab.wait_for_selector("textarea")
    return tab


def retype(tab, text, field=NOTE_LINES):
    tab.locator(field).first.focus()
    tab.keyboard.press("Control+A")
    tab.keyboard.insert_text(text)


def saved(tab):
    expect(tab.locator("#saving")).to_have_text("Saved")


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def drag(tab, start, end):
    tab.mouse.move(*on_screen(tab, *start))
    tab.mouse.down()
    tab.mouse.move(*on_screen(tab, *end), steps=3)
    tab.mouse.up()


def test_from_a_wrong_reading_to_the_corrected_export_by_keyboard(tab):
    lines = [line for region in page().regions for line in region.lines]
    with command() as (server, address):
        visit(tab, address)
        assert tab.locator("textarea").evaluate_all("all => all.map((own) => own.value)") == [own.text for own in lines]
        assert tab.locator(".line .crop:visible").count() == len(lines) and faults_of_access(tab) == []
        doubts = "".join(line.text[place] for line in lines for place in line.doubtful)
        assert doubts and "".join(tab.locator(".doubtful").all_text_contents()) == doubts
        press(tab, "ArrowDown", "ArrowDown", "Enter", "Enter")
        press(tab, *["ArrowDown"] * (len(lines) - 4), "Control+A", "F2", "3")
        tab.keyboard.type("siliu")
        press(tab, "F2", "Home", "Enter", "Enter")
        saved(tab)
        press(tab, "Escape", "/")
        tab.keyboard.type("consilium")
        expect(tab.locator(".hit mark")).to_have_text("ꝯsiliũ")
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0
    assert checked() == [lines[0].text, "ꝯsiliũ"] and "OCR-D-GT" in read_mets(Path("result/mets.xml")).file_groups
    invoke(marginalia, "export", "-m", "result", "-o", "notes.csv")
    for file in "notes.csv", "result/text/folio-12r.txt":
        assert "ꝯsiliũ" in Path(file).read_text(encoding="utf-8")
    assert json.dumps("ꝯsiliũ") in Path("result/report/texts.js").read_text()
    assert_valid(Path("result/OCR-D-GT"))
    truth = invoke(htrmix, "eval", "-m", "result", "-I", "OCR-D-GT", "--model", "print", "--json").stdout
    assert json.loads(truth)["lines"] == 2


def test_a_kill_loses_neither_what_was_saved_nor_what_is_typed_afterwards(new_tab):
    with command() as (server, address):
        retype(tab := visit(new_tab(), address), "before")
        saved(tab)
        server.kill()
        server.wait()
    assert checked() == ["before"]
    press(tab, "Enter")
    retype(tab, "after", f"{NOTE_LINES} >> nth=1")
    expect(tab.locator("#fault")).to_contain_text("does not answer")
    expect(tab.locator("#saving")).to_contain_text("not saved")
    tab.close()
    with command(re.search(r":(\d+)/", address)[1]) as (server, address):
        saved(visit(new_tab(), address))
        server.terminate()
        assert server.wait(60) == 0
    assert checked() == ["before", "after"] and "OCR-D-GT" in read_mets(Path("result/mets.xml")).file_groups
    assert "before\nafter" in Book.open(Path("result").rename("moved"), "OCR-D-OCR").read("P_0001").text


def test_typing_needs_no_enter_and_can_be_undone_after_a_reload(tab, address):
    machines = page().notes[0].lines[0]
    retype(visit(tab, address), "first")
    saved(tab)
    tab.keyboard.type(" and more ")
    saved(tab)
    expect(tab.locator(NOTE_LINES).first).to_have_value("first and more ")
    retype(tab, "unsent", f"{NOTE_LINES} >> nth=1")
    tab.reload()
    expect(tab.locator(NOTE_LINES).nth(1)).to_have_value("unsent")
    saved(tab)
    assert checked() == ["first and more", "unsent"]
    while tab.is_enabled("#undo"):
        press(tab, "Control+z")
        saved(tab)
    line = page().notes[0].lines[0]
    assert (line.text, line.doubtful, line.is_checked) == (machines.text, machines.doubtful, False)
    expect(tab.locator(NOTE_LINES).first).to_have_value(machines.text)
    press(tab, "Control+Shift+z")
    expect(tab.locator(NOTE_LINES).first).to_have_value("first and more")


def test_a_held_enter_confirms_one_line_and_a_withdrawn_one_is_no_ground_truth(tab, address):
    visit(tab, address).locator("textarea").first.focus()
    for _ in range(5):
        tab.keyboard.down("Enter")
    tab.keyboard.up("Enter")
    saved(tab)
    (text,) = checked()
    press(tab, "ArrowUp", "Escape", "a")
    saved(tab)
    assert checked() == [] and page().regions[0].lines[0].text == text


def test_two_tabs_on_one_line(new_tab, address):
    one, other = visit(new_tab(), address), visit(new_tab(), address)
    other.route("**/news?*", lambda route: route.fulfill(status=404))  # it hears nothing of the first
    retype(one, "one")
    saved(one)
    other.locator(NOTE_LINES).first.focus()
    press(other, "ArrowDown", "ArrowUp")
    assert checked() == ["one"]
    retype(other, HOSTILE)
    expect(other.locator(".trouble .reading")).to_have_text([HOSTILE, "one"])
    assert checked() == ["one"] and faults_of_access(other) == []
    other.click("#home")
    expect(other.locator("#strays .reading")).to_have_text([HOSTILE, "one"])
    other.go_back()
    other.reload()
    other.click("article >> text=Keep mine")
    saved(other)
    expect(one.locator(NOTE_LINES).first).to_have_value(HOSTILE)
    press(one, "Control+z")
    expect(one.locator("#notice")).to_contain_text("cannot be undone")
    retype(one, "again")
    saved(one)
    retype(other, "late")
    other.click("text=Take theirs")
    expect(other.locator(NOTE_LINES).first).to_have_value("again")
    assert checked() == ["again"] and not one.locator("img[src=x]").count() + other.locator("img[src=x]").count()


def test_text_for_a_line_that_another_tab_deleted_is_shown_and_not_lost(new_tab, address):
    one, other = visit(new_tab(), address), visit(new_tab(), address)
    other.route("**/news?*", lambda route: route.fulfill(status=404))
    one.click("article.note h2 button")
    press(one, "Delete")
    saved(one)
    retype(other, "orphan")
    other.wait_for_selector(".trouble")
    other.unroute("**/news?*")
    expect(other.locator("#strays")).to_contain_text("orphan")
    assert not other.locator("article.note").count()


def test_a_slow_connection_keeps_the_order_of_what_is_typed(new_tab, address):
    session = (tab := visit(new_tab(), address)).context.new_cdp_session(tab)
    speeds = {"offline": False, "latency": 600, "downloadThroughput": 200_000, "uploadThroughput": 20_000}
    session.send("Network.enable")
    session.send("Network.emulateNetworkConditions", speeds)
    retype(tab, "a")
    tab.keyboard.type("bcd", delay=450)
    expect(tab.locator("#saving")).to_have_text("Saving…")
    press(tab, "Enter", "Control+A", "x", "PageDown")
    expect(tab.locator(".turner")).to_contain_text("folio-12v")
    press(tab, "ArrowLeft")
    expect(tab.locator(NOTE_LINES).nth(1)).to_have_value("x")
    saved(tab)
    expect(tab.locator(NOTE_LINES).first).to_have_value("abcd")
    assert checked() == ["abcd", "x"] and not tab.locator(".trouble").count()


def test_boxes_are_deleted_drawn_resized_and_retyped_and_each_step_is_undone(tab, address):
    note = page().notes[0]
    left, top, right, bottom = bounds(note.outline)
    visit(tab, address).click("article.note h2 button")
    press(tab, "Delete", "0")
    saved(tab)
    assert not page().notes
    press(tab, "n")
    drag(tab, (left, top), (right, bottom))
    expect(tab.locator(NOTE_LINES)).to_have_count(3)
    assert page().notes[0].lines[0].text == note.lines[0].text
    press(tab, "r")
    middle, cut = (left + right) / 2, bounds(note.lines[2].outline)[1]
    drag(tab, (middle, bounds(page().notes[0].outline)[3]), (middle, cut))
    press(tab, "Enter")
    expect(tab.locator(NOTE_LINES)).to_have_count(2)
    tab.select_option("nav select", label="Printed note")
    expect(tab.locator("article.note h2")).to_contain_text("Printed note")
    press(tab, "Escape", "0", "l")
    drag(tab, *bounds(note.lines[2].outline).reshape(2, 2))
    expect(tab.locator(NOTE_LINES)).to_have_count(3)
    assert all(line.text for own in page().notes for line in own.lines)
    press(tab, "r", "ArrowRight", "Shift+ArrowRight", "Enter")
    saved(tab)
    assert_valid(Path("result/OCR-D-GT"))
    for _ in range(6):
        press(tab, "Control+z")
    saved(tab)
    (back,) = page().notes
    assert (back.kind, back.text, back.outline.tolist()) == (note.kind, note.text, note.outline.tolist())
    assert_valid(Path("result/OCR-D-GT"))


def test_a_box_can_be_drawn_by_keyboard_alone(tab, address):
    press(visit(tab, address), "n", *["ArrowRight"] * 36, "Shift+ArrowDown", "Enter")
    saved(tab)
    assert 'custom="drawn {' in next(Path("result/OCR-D-GT").glob("*.xml")).read_text(encoding="utf-8")


def test_a_phone_corrects_a_line_and_draws_a_note(new_tab, address):
    phone, note = visit(new_tab(**PHONE), address), page().notes[0]
    assert phone.evaluate("document.body.scrollWidth") == 390
    for tool in phone.locator("nav button:visible, header button").all():
        expect(tool).to_be_in_viewport(ratio=1)
    phone.touchscreen.tap(*on_screen(phone, *note.lines[1].outline.mean(0)))
    phone.tap(".line.selected textarea")
    phone.keyboard.press("End")
    phone.get_by_label("et", exact=True).tap()
    saved(phone)
    assert checked() == [f"{note.lines[1].text}⁊"]
    phone.tap("text=+ Note")
    box = bounds(note.outline) + (-20, -20, 20, 20)
    touch(phone, [on_screen(phone, *corner) for corner in box.reshape(2, 2)])
    expect(phone.locator("article.note.selected")).to_be_visible()
    saved(phone)
    (drawn,) = page().notes
    assert np.abs(bounds(drawn.outline) - box).max() < 8 and drawn.lines[1].text == f"{note.lines[1].text}⁊"


def test_work_goes_on_beside_a_run_and_a_processor(tab, address):
    retype(visit(tab, address), "before")
    saved(tab)
    small_scan(2).save("scans/folio-13r.png")
    invoke(marginalia, "run", "scans", "-o", "result", "-j", 1, "--model", "print")
    process(Path("result").resolve(), Recognize, "OCR-D-OCR", "AGAIN", model="print")
    expect(tab.locator(NOTE_LINES).last).to_have_value(page().notes[0].lines[-1].text)
    retype(tab, "after", f"{NOTE_LINES} >> nth=1")
    saved(tab)
    assert checked() == ["before", "after"]
    tab.click("#home")
    expect(tab.locator(".card")).to_have_count(3)
    assert {"OCR-D-GT", "AGAIN"} <= set(read_mets(Path("result/mets.xml")).file_groups)


def test_without_a_checked_line_the_button_learns_from_the_models_own_readings(tab):
    book, options = Book.open(Path("result"), "OCR-D-OCR"), ("--steps", "1")
    editor = Editor(book, "OCR-D-GT", 0, Models("auto", "auto", "cpu"), options)
    with editor.serving():
        visit(tab, editor.address, "#next").click("#adapt")
        expect(tab.locator("#adapting")).to_contain_text("its own readings: print, adapted in 6", timeout=200_000)
    assert "model:adapted-model" in Path("result/OCR-D-OCR/OCR-D-OCR_P_0002.xml").read_text(encoding="utf-8")


def test_suggested_lines_are_corrected_and_the_model_adapted_while_work_goes_on(tab):
    def reader_of_note():
        return notes_of(etree.parse("result/OCR-D-OCR/OCR-D-OCR_P_0001.xml"))[0].get("custom")

    options, before = ("--base", "print", "--steps", "8"), reader_of_note()
    editor = Editor(Book.open(Path("result"), "OCR-D-OCR"), "OCR-D-GT", 0, Models("auto", "auto", "cpu"), options)
    with editor.serving():
        visit(tab, editor.address, "#next")
        expect(tab.locator(".totals")).to_contain_text(re.compile(r"0 lines checked.*\d%"))
        tab.locator("textarea").nth(6).wait_for()
        tab.locator("textarea").first.focus()
        press(tab, *["Enter"] * 6)
        assert faults_of_access(tab) == []
        tab.click("#adapt")
        tab.click("#adapt:text-is('Stop')")
        expect(tab.locator("#adapting")).to_have_text("Stopped.")
        tab.click("#adapt")
        expect(tab.locator("#adapting progress")).to_be_visible()
        retype(visit(tab, editor.address), "meanwhile", "article.text textarea")
        saved(tab)
        expect(tab.locator("#notice")).to_contain_text(re.compile(r"[\d.]+% before, [\d.]+% after"), timeout=200_000)
    lines = [line for name in ("P_0001", "P_0002") for region in page(name).regions for line in region.lines]
    assert "meanwhile" in checked() and sum(line.is_checked for line in lines) in (6, 7)
    assert all(line.text for line in lines) and page().text == Path("result/text/folio-12r.txt").read_text("utf-8")
    for group in Path("result/OCR-D-OCR"), Path("result/OCR-D-GT"):
        assert_valid(group)
        assert all("model:adapted-model" in file.read_text(encoding="utf-8") for file in group.glob("*.xml"))
    # It was adapted to print, and so leaves the handwriting to the bundled model.
    assert reader_of_note() == before and "model:hands" in before
    assert "0 pages read" in invoke(marginalia, "run", "scans", "-o", "result").output
