"""`marginalia survey`, mostly with a detector that takes each red patch for a note."""

import csv
import json
import os
import shutil
import signal
import threading
from pathlib import Path

import numpy as np
import pytest
from helpers import invoke, small_scan
from library import LOGIN_PAGE, TITLE, jpeg, mets, open_library, reply
from ocrd_models.ocrd_page import TextRegionType
from PIL import Image

from ocrd_htrcore.geometry.boxes import bounds, box_outline
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.networks import graphs
from ocrd_htrcore.page.documents import blank_page
from ocrd_htrcore.page.elements import coords
from ocrd_marginalia.api import Reader
from ocrd_marginalia.cli import main as marginalia
from ocrd_marginalia.survey.command import survey_books
from ocrd_marginalia.survey.finds import Find
from ocrd_marginalia.survey.recurrence import likeness_of, recurring
from ocrd_marginalia.survey.screening import ScreenedDetector

FATAL = 77, 77  # the size of a page that kills its worker


class RedDetector(ScreenedDetector):
    def prepare(self):
        pass

    def annotate(self, page, scan):
        if scan.size == FATAL:
            os.kill(os.getpid(), signal.SIGKILL)
        is_red = scan.colour[..., 0].astype(int) - scan.colour[..., 1] > 60
        for number, left in enumerate((0, half := scan.size[0] // 2)):
            if len(red := np.argwhere(is_red[:, left : left + half])[:, ::-1] + (left, 0)):
                outline = coords(box_outline(*bounds(red)).astype(int), 0.9 - red[0, 1] / scan.size[1] / 4)
                facts = {"type_": "marginalia", "production": "handwritten-cursive"}
                page.add_TextRegion(TextRegionType(id=f"n{number}", Coords=outline, **facts))


def leaf(*notes, size=(300, 400)):
    """Each note is its left, its top and the seed of its strokes."""
    image = Image.new("RGB", (300, 400), "white")
    for left, top, seed in notes:
        shades = np.random.default_rng(seed).integers(0, 150, (4, 6), np.uint8)
        strokes = Image.fromarray(np.dstack([np.full_like(shades, 255), shades, shades]))
        image.paste(strokes.resize((60, 40), Image.Resampling.NEAREST), (left, top))
    return image.resize(size)


def write_book(folder, pages):
    Path(folder).mkdir(parents=True)
    for number, page in enumerate(pages, 1):
        page.save(f"{folder}/{number}.png")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def library():
    with open_library() as own:
        yield own


def survey(*inputs, workers=2, **settings):
    return survey_books(inputs, Path("out"), RedDetector(**settings), workers)


def table(name):
    with open(f"out/{name}.csv", encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def column(name, field):
    return [row[field] for row in table(name)]


def test_the_screen_lets_through_what_run_finds():
    write_book("scans", [small_scan(0), small_scan(2)])
    (note,) = Reader().read("scans/1.png").notes
    for options in [], ["--thorough"]:
        said = invoke(marginalia, "survey", "scans", "-o", "out", *options).output
        assert "2 pages surveyed" in said and "notes on 1 of 2 pages" in said
        assert [float(score) for score in column("pages", "score")] == [
            pytest.approx(note.detection_confidence, abs=0.02),
            0,
        ]
    invoke(marginalia, "survey", "scans", "-o", "out", "--threshold", 1)
    assert column("pages", "handwritten_notes") == ["0", "0"] and not list(Path("out/crops").glob("*/*"))


def test_the_detector_does_not_repeat_the_screens_work(sample, monkeypatch):
    seen, load = [], graphs.load_graph

    def recording(file, weights):
        def run(images):
            seen.extend((file, image.tobytes()) for image in images)
            return load(file, weights)(images)

        return run if "inspector" in file.name else load(file, weights)

    monkeypatch.setattr(graphs, "load_graph", recording)
    scan = Scan(sample.grey)  # a plain page, which the detector sees as the screen did
    assert ScreenedDetector(device="cpu").annotate(blank_page("", scan).get_Page(), scan).startswith("2 notes")
    assert len(set(seen)) == len(seen) > 1


def test_every_kind_of_input_gives_its_books_and_a_row_for_each_page(library):
    pages = [leaf((20, 50, 1)), leaf()]
    write_book("shelf/=volume 2", pages)
    write_book("shelf/=volume 10", pages)
    pages[0].save("shelf/bound.pdf", save_all=True, append_images=pages[1:])
    scans = [library.put(f"/{k}.jpg", page) for k, page in enumerate(pages)]
    Path("shelf/workspace").mkdir()
    Path("shelf/workspace/mets.xml").write_text(mets({"DEFAULT": scans}), encoding="utf-8")
    remote = library.put("/oai?id=1", mets({"DEFAULT": ["0.jpg", "/1.jpg"]}, "urn:2", "=1+1"))
    second = library.put("/part2", {"@type": "sc:Collection", "manifests": [{"@id": library.manifest("b", pages, 2)}]})
    older = library.put("/older", {"@type": "sc:Collection", "first": second})
    members = [library.manifest("a", pages), older, f"{library.url}/all"]
    collection = library.put("/all", {"type": "Collection", "items": [{"id": own} for own in members]})
    Path("lists").mkdir()
    Path("lists/books.txt").write_text(f"# ours\n../shelf\n\n{remote}\r\n{collection}\n{remote}\nbooks.txt\n")
    assert survey("lists/books.txt") == 0
    assert column("books", "title") == ["bound", "'=volume 2", "'=volume 10", TITLE, "'=1+1", TITLE, TITLE]
    assert column("books", "identifier")[3:6] == ["urn:nbn:de:test-1", "urn:2", members[0]]
    assert {(row["pages"], row["pages_with_notes"]) for row in table("books")} == {("2", "1")}
    assert column("pages", "handwritten_notes") == ["1", "0"] * 7
    named = [(row["book"], row["label"], row["identifier"], row["image"]) for row in table("pages")]
    assert named[9] == (remote, "2r", "urn:2-p2", scans[1])
    assert named[10][:3] == (members[0], "1r", f"{library.url}/a/canvas/1")
    kept = [file for file in Path("out").rglob("*") if file.is_file() and file.suffix not in (".jsonl", ".lock")]
    assert len(kept) == 7 + 4 and max(max(Image.open(file).size) for file in kept if file.suffix == ".jpg") <= 560


def test_images_are_asked_for_at_the_size_needed(library):
    large, small = leaf(size=(2100, 2800)), leaf()
    library.images["/big"] = large
    level0 = json.loads(library.files[library.manifest("c", [large, large])[len(library.url) :]])
    for canvas in level0["items"]:
        (service,) = canvas["items"][0]["items"][0]["body"]["service"]
        service["profile"] = "level0"
    service["sizes"] = [{"width": 300, "height": 400}, {"width": 1575, "height": 2100}]
    unscaled = library.put("/fixed/full/full/0/default.jpg", large)
    groups = {
        "MAX": [library.put("/max1", large), library.put("/max2", large), f"{library.url}/max3", None, None],
        "DEFAULT": [library.put("/d1", large), library.put("/d2", small), library.put("/d3", small)],
        "THUMBS": [library.put("/thumb", small)] * 5,
    }
    groups["DEFAULT"] += [f"{library.url}/big/full/max/0/default.jpg", unscaled]
    books = library.manifest("a", [large, small]), library.manifest("b", [small], 2), library.put("/c", level0)
    assert survey(*books, library.put("/mets", mets(groups))) == 0
    assert {path.removesuffix("/0/default.jpg") for path in library.asked} == {
        *("/a/manifest.json", "/images/a/1/full/1516,", "/images/a/2/full/max"),
        *("/b/manifest.json", "/images/b/1/full/full"),
        *("/c", "/images/c/1/full/max", "/images/c/2/full/1575,2100"),
        *("/mets", "/d1", "/d2", "/max2", "/d3", "/max3", "/big/full/!2188,2188"),
        *("/fixed/full/!2188,2188", "/fixed/full/full"),
    }


def test_four_images_are_asked_for_at_once_and_no_more(library):
    four, inside, counts = threading.Barrier(4, timeout=60), [], []

    def answer(request):
        inside.append(request)
        counts.append(len(inside))
        four.wait()
        inside.remove(request)
        reply(200, jpeg(leaf()))(request)

    for number in range(1, 13):
        library.answers[f"/images/a/{number}/full/max/0/default.jpg"] = [answer]
    assert survey(library.manifest("a", [leaf()] * 12), workers=1) == 0 and max(counts) == 4


def test_each_fault_gets_one_line_and_a_row_and_costs_nothing_else(library, capsys):
    leaf((20, 50, 1)).save(private := Path("private.jpg").resolve())
    Path("local.json").write_text(library.files[library.manifest("a", [leaf()])[len(library.url) :]].decode())
    library.answers["/huge"], library.answers["/huge.jpg"] = [[reply(200, Content_Length=2**40)] for _ in range(2)]
    pages = ["gone.jpg", "huge.jpg", library.put("/login.jpg", LOGIN_PAGE), private.as_uri(), str(private)]
    pages += [library.put("/cut.jpg", jpeg(leaf())[:900]), library.put("/good.jpg", leaf((20, 50, 1)))]
    canvas = {"items": [{"items": [{"body": {"type": "Image", "id": private.as_uri()}}]}]}
    books = {
        library.put("/login", LOGIN_PAGE): "may want a login",
        f"{library.url}/huge": "larger than the limit of 64 MiB",
        library.put("/deep", "[" * 100_000): "nested deeper than the limit",
        library.put("/odd", {"type": "Manifest", "items": [3]}): "wrong form",
        library.put("/text", str(private)): "neither a METS nor",
        library.put(
            "/all", {"type": "Collection", "items": [{"id": Path("local.json").resolve().as_uri()}]}
        ): "no http",
        "missing.pdf": "no such file",
        library.put("/local", {"type": "Manifest", "items": [canvas]}): "",
        library.put("/mets", mets({"DEFAULT": pages})): "",
    }
    assert survey(*books) == 7 + 7
    errors, causes = column("books", "error")[:7] + column("pages", "error")[:7], list(books.values())[:7]
    causes += [
        "no image with an http",
        "404",
        "limit of 512 MiB",
        "login",
        "no image with an http",
        "404",
        "cut.jpg: cannot",
    ]
    assert [error for error, cause in zip(errors, causes, strict=True) if cause not in error] == []
    assert sorted(capsys.readouterr().err.splitlines()[:-2]) == sorted(f"Error: {error}" for error in errors)
    assert column("pages", "handwritten_notes") == [""] * 7 + ["1"] and column("books", "failed_pages")[-1] == "6"


def test_a_folder_of_documents_and_a_work_in_volumes_give_their_books(library):
    Path("shelf").mkdir()
    volume = library.put("/volume", mets({"DEFAULT": [library.put("/1.jpg", leaf())]}))
    pointer = f'<div><mptr xmlns:x="http://www.w3.org/1999/xlink" x:href="{volume}"/></div>'
    Path("shelf/a.xml").write_text(f'<mets xmlns="http://www.loc.gov/METS/"><structMap>{pointer}</structMap></mets>')
    Path("shelf/b.json").write_bytes(library.files[library.manifest("b", [leaf()])[len(library.url) :]])
    Path("shelf/c.xml").write_text("<other/>")
    odd = library.put("/odd", {"type": "Collection", "items": [{"id": "http://[\0"}]})
    assert survey(odd, "shelf") == 1 and column("books", "book") == [odd, volume, "shelf/b.json"]


def test_a_page_that_kills_its_worker_costs_only_itself():
    write_book("scans", [leaf(), leaf(size=FATAL), leaf((20, 50, 1)), leaf()])
    assert survey("scans") == 1
    assert column("pages", "handwritten_notes") == ["0", "", "1", "0"] and "killed" in column("pages", "error")[1]


def test_a_survey_resumes_and_does_only_what_is_new_changed_or_failed(library, capsys):
    write_book("scans", [leaf((20, 50, 1)), leaf()])
    manifest = library.manifest("a", [leaf(), leaf(), leaf((20, 50, 1))]).replace("//", "//me:secret@")
    library.answers["/images/a/1/full/max/0/default.jpg"] = [reply(404)]
    assert survey("scans", manifest, "typo") == 2
    journal = next(file for file in Path("out/.books").iterdir() if b"scans" in file.read_bytes())
    journal.write_bytes(journal.read_bytes()[:-9])  # as a kill leaves it
    leaf().save("scans/1.png")
    library.asked.clear()
    assert survey("scans", manifest) == 0 and "3 pages surveyed, 2 done before" in capsys.readouterr().err
    assert len(library.asked) == 2 and column("pages", "handwritten_notes") == ["0", "0", "0", "0", "1"]
    assert not any(b"secret" in file.read_bytes() for file in Path("out").rglob("*") if file.is_file())
    library.answers["/a/manifest.json"] = [reply(404)]
    assert survey(manifest) == 1 and column("books", "pages_with_notes") == ["1", "0"]
    assert survey(".", threshold=0.7) == 0 and "2 pages surveyed;" in capsys.readouterr().err
    assert "is not empty" in invoke(marginalia, "survey", "out", "-o", "scans", fails=True).output


@pytest.mark.parametrize(
    ("notes_on", "counted"),
    [
        (lambda page: [(20, 300, 0)], 0),
        (lambda page: [(20 + page, 300, 0)] * (page % 2), 0),
        (lambda page: [(20, 300, 0)] * (page in (2, 3, 5)), 3),
        (lambda page: [(20, 300, page + 1)], 8),
        (lambda page: [(20, 45 * page, 0)], 8),
    ],
    ids=["a stamp", "on each verso", "on a few pages", "other notes in one place", "one word in other places"],
)
def test_what_recurs_in_one_place_is_no_note(notes_on, counted):
    write_book("scans", [leaf(*notes_on(page), *[(200, 50, 99)] * (page == 4)) for page in range(8)])
    survey("scans")
    assert column("books", "handwritten_notes") == [str(counted + 1)]
    assert sum(map(int, column("pages", "recurring"))) + counted == sum(len(notes_on(page)) for page in range(8))


def test_folio_numbers_recur_and_so_does_a_stamp_that_is_seldom_found():
    inks = np.random.default_rng(0).integers(0, 255, (100, 30, 40), np.uint8)

    def find(name, box, ink):
        return Find("handwritten", 0.9, box, name, box, likeness_of(inks[ink], np.array([0, 0, 40, 30])))

    pages = [
        [find(f"number{k}", [0.9, 0.02, 0.94, 0.05], k), find(f"note{k}", [0, 0.3, 0.2, 0.5], k)] for k in range(100)
    ]
    for k in range(0, 100, 9):
        pages[k].append(find(f"stamp{k}", [0.4, 0.8, 0.6, 0.9], 0))
    assert recurring(pages) == {own.crop for page in pages for own in page if not own.crop.startswith("note")}


def test_finds_are_judged_by_keyboard_and_the_verdicts_lead_to_a_list_of_books(library):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    write_book("my scans", [leaf((20, 300, 1)), leaf((20, 10, 2))])
    survey("my scans", manifest := library.manifest("a", [leaf((20, 100, 3)), leaf((20, 200, 4))]))
    with playwright.sync_playwright() as driver:
        tab, faults = driver.chromium.launch(executable_path=chromium).new_page(), []
        tab.on("pageerror", faults.append)
        tab.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
        tab.goto(Path("out/index.html").resolve().as_uri())
        assert tab.locator("article small").all_inner_texts() == ["my scans", TITLE, TITLE, "my scans"]
        assert tab.evaluate("Promise.all([...document.images].map(own => own.decode())).then(own => own.length)") == 4
        for key in "ArrowRight", "n", "y", "u", "a":
            tab.keyboard.press(key)
        tab.reload()
        assert tab.inner_text("#tally") == "2 yes, 1 no, 1 to judge"
        for name in "verdicts", "books":
            with tab.expect_download() as download:
                tab.click(f"#save-{name}")
            download.value.save_as(f"out/saved-{name}.csv")
        tab.select_option("#verdict", "no")
        assert tab.locator("article a").all_inner_texts() == ["1r"] and not faults
    assert column("saved-verdicts", "verdict") == ["yes", "no", "yes"]
    assert Path("out/saved-books.csv").read_text().splitlines() == [str(Path("my scans").resolve()), manifest]
