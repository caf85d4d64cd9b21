"""A book has one current text, and the same command brings a result up to date."""

import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import (
    BIN,
    assert_valid,
    equiv,
    invoke,
    launch,
    make_workspace,
    page_xml,
    points,
    process,
    regions_xml,
    replace_in,
    small_scan,
    snapshot,
    text_of,
    write_corrections,
)
from lxml import etree
from ocrd import Resolver, run_processor
from PIL import Image

from ocrd_htrcore.workspace.locking import SharedWorkspace, lock_on
from ocrd_htrcore.workspace.mets import read_mets
from ocrd_htrmix.adapting import selftraining
from ocrd_htrmix.catalog.finding import HOME
from ocrd_htrmix.cli import main as htrmix
from ocrd_htrmix.processor import Recognize
from ocrd_marginalia.book.book import Book
from ocrd_marginalia.book.record import RECORD
from ocrd_marginalia.cli import main as marginalia
from ocrd_marginalia.editing.reading import Models
from ocrd_marginalia.editing.requests import Discard, Retype, Target
from ocrd_marginalia.editing.workspace import EditedBook
from ocrd_marginalia.processors.segment import Segment
from ocrd_marginalia.web.pages import read_script

MINE = "ſcholion meum"
READING, COPY = "result/OCR-D-OCR/OCR-D-OCR_P_0001.xml", "result/OCR-D-GT/OCR-D-GT_P_0001.xml"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    (folder / "scans").mkdir()
    for number, name in enumerate(("folio-12r", "folio-12v")):
        small_scan(number).save(folder / f"scans/{name}.png")
    invoke(marginalia, "run", folder / "scans", "-o", folder / "result", "-j", 1)
    return folder


@pytest.fixture(autouse=True)
def here(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(finished, tmp_path / "here"))


def run(*options, source="scans", output="result", fails=False):
    return invoke(marginalia, "run", source, "-o", output, "-j", 1, *options, fails=fails).output


def page(folder="result", group="OCR-D-OCR", number=0):
    book = Book.open(Path(folder), group)
    return book.read(list(book.pages)[number])


def correct(text=MINE, line=0, folder="result", file="corrections.json", group="OCR-D-OCR"):
    own = page(folder, group)
    write_corrections(file, own, {own.notes[0].lines[line]: text})
    return invoke(marginalia, "correct", file, "-m", folder, "-I", group).output


def text(name="folio-12r"):
    return Path(f"result/text/{name}.txt").read_text(encoding="utf-8")


def index(site="result/report"):
    return read_script(Path(site, "collection.js"))


def shown_note(site="result/report"):
    """The lines of the first note, as the search has them."""
    texts = read_script(Path(site, "texts.js"))[index(site)["pages"][0]["key"]]
    return next(text["lines"] for text in texts if text["kind"])


def truth_lines(*source):
    return json.loads(invoke(htrmix, "eval", *source, "--model", "print", "--json").stdout)["lines"]


def test_a_correction_shows_everywhere_for_the_whole_book():
    correct()
    assert MINE in text() and shown_note()[0] == MINE
    for group in "OCR-D-OCR", "OCR-D-GT":
        for name in "a.csv", "a.jsonl", "a.xml", "a.json":
            invoke(marginalia, "export", "-m", "result", "-I", group, "-o", name)
            assert all(part in Path(name).read_text(encoding="utf-8") for part in (MINE, "folio-12r", "folio-12v"))
        invoke(marginalia, "report", "-m", "result", "-I", group, "-o", "site")
        assert [own["label"] for own in index("site")["pages"]] == ["folio-12r", "folio-12v"]
        assert shown_note("site")[0] == MINE
    assert 'LABEL="folio-12r"' in Path("result/mets.xml").read_text(encoding="utf-8")


def test_another_model_reads_the_unchecked_lines_and_keeps_the_checked():
    correct()
    correct("", line=2)
    assert "2 pages read" in run("--model", "cursive")
    assert "model:cursive" in Path(READING).read_text(encoding="utf-8")
    for group in "OCR-D-OCR", "OCR-D-GT":
        assert [(line.text, line.is_checked) for line in page(group=group).notes[0].lines[::2]] == [
            (MINE, True),
            ("", True),
        ]
        assert page(group=group).text == text()
    assert truth_lines("-m", "result", "-I", "OCR-D-GT") == truth_lines("result") == 1
    assert_valid(Path("result/OCR-D-OCR"))


@pytest.mark.parametrize("output", ["result", "second"])
def test_a_result_can_be_read_again_as_a_workspace(output):
    correct()
    before = snapshot(Path("result"))
    assert "2 pages read" in run("--model", "cursive", source="result/mets.xml", output=output)
    assert MINE in page(output).text and page(output).name == "folio-12r"
    assert output == "result" or snapshot(Path("result")) == before


@pytest.mark.parametrize("group", ["OCR-D-OCR", "OCR-D-GT"])
def test_the_recogniser_reads_again_but_not_what_is_checked(group):
    correct()
    root = process(Path("result"), Recognize, group, "AGAIN", model="cursive", overwrite_text=True)
    assert MINE in map(text_of, root.iter("{*}TextLine")) and b"model:print" not in etree.tostring(root)


def test_new_lines_and_overwritten_groups_keep_what_is_checked():
    correct()
    root = process(Path("result"), Segment, "OCR-D-GT", "LINES", overwrite_lines=True)
    assert list(filter(None, map(text_of, root.iter("{*}TextLine")))) == [MINE]
    assert len(page(group="LINES").notes[0].lines) == 3
    assert_valid(Path("result/LINES"))
    process(Path("result"), Recognize, "LINES", "READ")
    (file,) = Path("result/READ").glob("*.xml")
    replace_in(file, f">{page(group='READ').regions[0].lines[1].text}<", ">typed in an editor<")
    done = launch("ocrd-htrmix-recognize", "-I", "LINES", "-O", "READ", "--overwrite", cwd="result")
    assert done.returncode == 0 and ">typed in an editor<" in file.read_text(encoding="utf-8")


def test_a_line_edited_in_the_result_itself_survives():
    replace_in(READING, f">{page().notes[0].lines[0].text}<", f">{MINE}<")
    assert "0 pages read" in run() and MINE in text()
    for model in "cursive", "auto":
        run("--model", model)
        assert MINE in text()


def test_an_older_correction_does_not_replace_a_newer_text():
    correct("first", file="first.json")
    correct("second")
    assert "keeps the newer 'second'" in invoke(marginalia, "correct", "first.json", "-m", "result").output
    run("--model", "cursive")
    replace_in(COPY, ">second<", ">proofread<")
    Path("corrections.json").touch()
    said = invoke(marginalia, "correct", "corrections.json", "-m", "result").output
    assert "page folio-12r" in said and "keeps the newer 'proofread'; the file has 'second'" in said
    run()
    assert "proofread" in text() and "second" not in text()


def test_a_processor_that_saves_later_keeps_what_correct_has_listed():
    running = SharedWorkspace(Resolver().workspace_from_url("result/mets.xml"))
    correct()
    run_processor(Segment, workspace=running, input_file_grp="OCR-D-OCR", output_file_grp="WORDS", parameter={})
    mets = read_mets(Path("result/mets.xml"))
    assert {"OCR-D-GT", "WORDS"} <= set(mets.file_groups) and "segment" in mets.agents[-1].name


def test_corrections_that_another_tool_dropped_from_the_mets_are_not_lost():
    stale = Path("result/mets.xml").read_bytes()
    correct()
    Path("result/mets.xml").write_bytes(stale)
    assert MINE in page().text
    correct("two", line=1)
    assert page(group="OCR-D-GT").notes[0].text.startswith(f"{MINE}\ntwo")


def test_a_workspace_with_absolute_paths_is_never_written_to():
    correct("before")
    replace_in("result/mets.xml", 'href="', f'href="{Path("result").resolve()}/')
    Path("library").mkdir()
    shutil.move("result/mets.xml", "library")
    before = snapshot(Path("result")) | snapshot(Path("library"))
    run(source="library", output="out")
    correct(line=1, folder="out")
    assert page("out").notes[0].text.startswith(f"before\n{MINE}")
    assert snapshot(Path("result")) | snapshot(Path("library")) == before


def test_a_changed_model_or_scan_is_read_again_and_a_touched_one_is_not():
    shutil.copytree(HOME / "print", "model")
    assert "2 pages read" in run("--model", "model")
    Path("scans/folio-12r.png").touch()
    assert "0 pages read, 2 done before" in run("--model", Path("model").resolve())
    small_scan(2).save("scans/folio-12v.png")
    assert "1 pages read, 1 done before" in run("--model", "model") and not page(number=1).notes
    shutil.rmtree("model")
    shutil.copytree(HOME / "hands", "model")
    assert "2 pages read" in run("--model", "model")


def test_changes_in_an_input_workspace_are_read(sample):
    source = make_workspace(Path("in").resolve(), sample.grey[:570], regions_xml(sample.zones[1:2]))
    assert "1 pages read" in run("-I", "IN", source=source, output="out")
    assert "0 pages read" in run("-I", "IN", source=source, output="out")
    replace_in(source / "in.xml", "nota bene", "nota male")
    assert "1 pages read" in run("-I", "IN", source=source, output="out") and "nota male" in page("out").text
    Image.fromarray(sample.grey[:570] // 2).save(source / "scan.png")
    assert "1 pages read" in run("-I", "IN", source=source, output="out")


def test_only_what_is_missing_is_made_and_pages_keep_their_ids():
    before, wanted = snapshot(Path("result/OCR-D-OCR")), text()
    small_scan(2).save("scans/folio-11v.png")
    Path("scans/folio-12v.png").rename("scans/folio-13r.png")
    Path("result/text/folio-12r.txt").unlink()
    assert "1 pages read, 2 done before" in run() and text() == wanted
    assert before.items() < snapshot(Path("result/OCR-D-OCR")).items()
    names = list(Book.open(Path("result"), "OCR-D-OCR").names.items())
    assert names == [("P_0003", "folio-11v"), ("P_0001", "folio-12r"), ("P_0002", "folio-13r")]
    assert sorted(file.stem for file in Path("result/text").iterdir()) == [name for _, name in names]


def test_a_better_scan_keeps_the_checked_lines_and_another_page_does_not_get_them():
    correct()
    small_scan(0).resize((1875, 630)).save("scans/folio-12r.png", "JPEG")
    assert "1 pages read" in run() and [line.text for line in page().notes[0].lines].count(MINE) == 1
    assert len(page().notes[0].lines) == 3 and truth_lines("-m", "result", "-I", "OCR-D-GT") == 1
    small_scan(2).save("scans/folio-12r.png")
    assert "stays as 'folio-12r (replaced)'" in run()
    assert MINE in text("folio-12r (replaced)") and MINE not in text()


def test_drawn_and_deleted_boxes_follow_a_better_scan_and_outlast_the_processors():
    before = page()
    editor = EditedBook(Book.open(Path("result"), "OCR-D-OCR"), "OCR-D-GT", Models("auto", "auto", "cpu"))
    note, line = (
        Target(id=own.id, outline=points(own.outline), isLine=own not in before.notes)
        for own in (before.notes[0], before.regions[0].lines[1])
    )
    editor.edit("P_0001", Retype(action="retype", target=note, kind="printed"))
    editor.edit("P_0001", Discard(action="delete", target=line))
    small_scan(0).resize((1875, 630)).save("scans/folio-12r.png", "JPEG")
    assert "1 pages read" in run()
    process(Path("result"), Segment, "OCR-D-OCR", "LINES", overwrite_lines=True)
    for group in "OCR-D-OCR", "LINES":
        block, drawn = page(group=group).regions
        assert len(block.lines) == len(before.regions[0].lines) - 1 and len(drawn.lines) == 3
        assert drawn.kind == "printed" and drawn.outline == pytest.approx(1.5 * before.notes[0].outline, abs=1)
        assert_valid(Path("result", group))


def test_results_are_never_input():
    invoke(marginalia, "report", "-m", "result", "-o", "site")
    said = run(source=".", output="second")
    assert "2 pages read" in said and "result: is a result of ours" in said and "site: is a report" in said
    assert "is a report of ours" in run(source="site", output="third", fails=True)


def test_a_second_run_into_one_folder_waits():
    command = [BIN / "marginalia", "run", "scans", "-o", "result"]
    with lock_on(Path("result", RECORD)):
        second = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        assert "Waiting for the other run" in second.stderr.readline() and second.poll() is None
    assert "2 done before" in second.communicate(timeout=200)[1]


def test_the_summary_and_the_report_name_what_failed_or_was_skipped():
    Path("scans/folio-13r.jpg").write_text("no image")
    Path("scans/notes.docx").write_text("no scan")
    said = run(fails=True)
    assert (
        "folio-13r.jpg: not an image" in said and "notes.docx: neither" in said and "1 failed, 1 files skipped" in said
    )
    invoke(marginalia, "report", "-m", "result", "-o", "site")
    for shown in index(), index("site"):
        assert [name for name, _ in shown["unread"]] == ["folio-13r"] and "notes.docx" in shown["skipped"][0]
        assert str(Path.cwd()) not in json.dumps(shown)


def test_one_correction_on_another_engines_page_is_one_line_of_ground_truth(sample):
    make_workspace(Path("other").resolve(), sample.grey, regions_xml(sample.zones))
    correct(folder="other", group="IN")
    assert truth_lines("-m", "other", "-I", "OCR-D-GT") == 1 and MINE in page("other", "IN").text


def test_ground_truth_that_was_made_apart_stays_out_of_a_reading(sample):
    body = regions_xml(sample.zones[1:2]).replace("<TextEquiv>", '<TextEquiv index="0">').replace("nota bene", MINE)
    make_workspace(Path("other").resolve(), sample.grey[:570], body)
    replace_in("other/mets.xml", 'USE="IN"', 'USE="OCR-D-GT"')
    for model in "auto", "cursive":
        run("--model", model, source="other", output="out")
        assert page("out").notes and MINE not in page("out").text


def test_overwriting_another_engines_group_keeps_only_what_is_marked_as_checked(sample):
    folder = make_workspace(Path("book").absolute(), sample.grey, regions_xml(sample.zones[1:], text=False))
    process(folder, Recognize, "IN", "OUT")
    step = '<MetadataItem type="processingStep" name="recognition/text-recognition" value="ocrd-other"/></Metadata>'
    first, second = (line.text for line in sample.zones[1].lines[:2])
    other = page_xml(regions_xml(sample.zones[1:]), sample.grey.shape).replace("</Metadata>", step)
    other = other.replace(equiv(first), equiv("dirty")).replace(
        equiv(second), equiv(MINE).replace(">", ' index="0">', 1)
    )
    (file,) = (folder / "OUT").glob("*.xml")
    file.write_text(other, encoding="utf-8")
    done = launch("ocrd-htrmix-recognize", "-I", "IN", "-O", "OUT", "--overwrite", cwd=folder)
    assert done.returncode == 0, done.stderr
    assert MINE in (result := file.read_text(encoding="utf-8")) and "dirty" not in result


def test_a_part_of_the_result_is_no_input():
    before = snapshot(Path("result"))
    assert "lies inside the result" in run(source="result/OCR-D-IMG", fails=True)
    assert snapshot(Path("result")) == before


def test_a_book_of_scans_goes_on_when_an_editors_mets_lies_beside_them():
    shutil.copy("result/mets.xml", "scans/METS.xml")
    assert "0 pages read, 2 done before" in run()


def test_run_learns_reads_again_and_learns_anew_only_from_something_new(monkeypatch):
    monkeypatch.setattr(selftraining, "SELF_TRAINING", replace(selftraining.SELF_TRAINING, rounds=1, steps=(2, 2)))
    said = run("--learn")
    assert "print, adapted in 1 round" in said and "0 pages read, 2 done" in said and "2 pages read" in said
    assert "model:adapted-model" in Path(READING).read_text(encoding="utf-8") and page().notes[0].text
    before = snapshot(Path("result/adapted-model")) | snapshot(Path("result/OCR-D-OCR"))
    assert "adapted in" not in run("--learn")
    assert snapshot(Path("result/adapted-model")) | snapshot(Path("result/OCR-D-OCR")) == before
    correct()
    assert "adapted in" in run("--learn") and MINE in text()
