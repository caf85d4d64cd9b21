"""From a library's METS or manifest to its viewer."""

import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_valid, cer, invoke, snapshot, write_corrections
from library import LOGIN_PAGE, TITLE, alto, mets, open_library
from lxml import etree
from ocrd_validators import XsdMetsValidator
from PIL import Image, ImageOps

from ocrd_marginalia.book.book import Book
from ocrd_marginalia.cli import main as marginalia

HREF = "{http://www.w3.org/1999/xlink}href"
NOTE = "nota bene lire encore une autre"


@pytest.fixture(scope="module")
def scan(sample):
    return Image.fromarray(sample.grey[:570])


@pytest.fixture(scope="module")
def lines(sample):
    return [line for line in sample.zones[0].lines if line.outline[:, 1].max() < 570]


@pytest.fixture(scope="module")
def library():
    with open_library() as own:
        yield own


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def published(tmp_path_factory, library, scan, lines):
    """The manual's recipe, as it stands there. The second page has no full text, and the masters are not served."""
    with_banner = ImageOps.expand(scan, (0, 0, 0, 30), 230)
    groups = {
        "MASTER": [f"{library.url}/private/{k}.tif" for k in (1, 2)],
        "DEFAULT": [
            library.put("/book/1%2Fa.jpg", with_banner),
            library.put("/book/2.jpg", Image.new("L", (400, 500), 230)),
        ],
        "FULLTEXT": [library.put("/book/1.xml", alto(lines, scan.size)), None],
    }
    library.put("/book/mets.xml", mets(groups))
    manual = (Path(__file__).parents[1] / "docs/publishing.md").read_text(encoding="utf-8")
    recipe = re.search(r"## From a library's METS to its viewer.*?```sh\n(.*?)```", manual, re.DOTALL)[1]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("recipe"))
        for command in recipe.replace("https://library.example", library.url).splitlines():
            invoke(marginalia, *shlex.split(command)[1:])
    return folder


@pytest.fixture
def result(published):
    return Path(shutil.copytree(published / "result", "result"))


def addresses(file, group):
    return [own.get(HREF) for own in etree.parse(file).iterfind(f".//{{*}}fileGrp[@USE='{group}']//{{*}}FLocat")]


def as_the_viewer_reads(file):
    """By the labels of their tags, the blocks of the print space with their text."""
    root = etree.parse(file).getroot()
    labels = {tag.get("ID"): tag.get("LABEL") for tag in root.iterfind("{*}Tags/*")}
    return [
        (
            [labels[tag] for tag in block.get("TAGREFS", "").split()],
            ["".join(part.get("CONTENT", " ") for part in line) for line in block.iter("{*}TextLine")],
        )
        for block in root.iterfind("{*}Layout/{*}Page/{*}PrintSpace//{*}TextBlock")
    ]


def canonical(element):
    return etree.canonicalize(etree.tostring(element, encoding="unicode"), strip_text=True)


def test_the_recipe_gives_a_mets_that_a_viewer_can_follow(published, library):
    file = published / "publish/mets.xml"
    assert XsdMetsValidator.validate(file).errors == [] and str(published) not in file.read_text(encoding="utf-8")
    root = etree.parse(file).getroot()
    assert [group.get("USE") for group in root.iter("{*}fileGrp")] == ["MASTER", "DEFAULT", "FULLTEXT"]
    assert {(len(own), own[0].get("LOCTYPE")) for own in root.iter("{*}file")} == {(1, "URL")}
    assert sorted(root.xpath("//@FILEID")) == sorted(own.get("ID") for own in root.iter("{*}file"))
    assert addresses(file, "DEFAULT") == [f"{library.url}/book/1%2Fa.jpg", f"{library.url}/book/2.jpg"]
    texts = [own.removeprefix(f"{library.url}/notes/book/") for own in addresses(file, "FULLTEXT")]
    assert len(texts) == 2 and all((published / "publish" / own).is_file() for own in texts)
    assert {own.get("MIMETYPE") for own in root.find(".//{*}fileGrp[@USE='FULLTEXT']")} == {"text/xml"}
    assert "urn:nbn:de:test-1-p2" in root.xpath("//@CONTENTIDS") and len(root.findall(".//{*}mods")) == 2
    assert_valid(published / "result/OCR-D-OCR")


def test_the_librarys_alto_stays_as_it_is_and_gains_the_note(published, library, sample, lines):
    file = published / "publish/FULLTEXT/FULLTEXT_PHYS_1.xml"
    (_, body), (tags, note) = as_the_viewer_reads(file)
    assert body == [line.text for line in lines] and tags == ["marginalia", "handwritten"]
    assert cer(NOTE, " ".join(note)) < 0.4
    before, after = etree.fromstring(library.files["/book/1.xml"]), etree.parse(file).getroot()
    for name in "Styles", "TextBlock", "Illustration":
        assert canonical(after.find(f".//{{*}}{name}")) == canonical(before.find(f".//{{*}}{name}"))
    assert len(set(ids := after.xpath("//@ID"))) == len(ids)
    corner = [int(after.findall(".//{*}TextBlock")[1].get(name)) / 2 for name in ("HPOS", "VPOS")]
    assert np.allclose(corner, sample.zones[1].outline.min(0), atol=25)
    line = Book.open(published / "result", "OCR-D-OCR").read("PHYS_1").regions[0].lines[0]
    assert [(word.text, word.confidence) for word in line.words] == [(word, 0.91) for word in lines[0].text.split()]


def test_corrections_reach_the_alto_and_reading_that_again_adds_no_second_note(result, library):
    page = Book.open(result, "OCR-D-OCR").read("PHYS_1")
    texts = {page.regions[0].lines[1]: "ꝯsiliũ <a> &", page.notes[0].lines[2]: ""}
    invoke(marginalia, "correct", write_corrections("c.json", page, texts), "-m", result)
    for _ in range(2):
        invoke(marginalia, "export", "-m", result, "-O", "ALTO")
    (_, body), (_, note) = first = as_the_viewer_reads(result / "ALTO/ALTO_PHYS_1.xml")
    assert body[1] == "ꝯsiliũ <a> &" and len(note) == 2 and len(addresses(result / "mets.xml", "ALTO")) == 2
    invoke(marginalia, "run", result, "-I", "ALTO", "-o", "again", "-j", 1)
    invoke(marginalia, "export", "-m", "again", "--format", "alto", "-o", "publish")
    assert as_the_viewer_reads("publish/FULLTEXT/FULLTEXT_PHYS_1.xml") == first
    assert [note.kind for note in Book.open(Path("again"), "OCR-D-OCR").read("PHYS_1").notes] == ["handwritten"]
    before = snapshot(result)
    assert "such a group" in invoke(marginalia, "export", "-m", result, "-O", "FULLTEXT", fails=True).output
    assert (
        "no earlier export"
        in invoke(marginalia, "export", "-m", result, "--format", "alto", "-o", result, fails=True).output
    )
    assert snapshot(result) == before


def test_a_corrected_line_keeps_its_other_words_and_hides_no_half_of_a_hyphenated_one(result):
    (file,), page = result.glob("FULLTEXT/*"), Book.open(result, "OCR-D-OCR").read("PHYS_1")
    first, second, *_ = (tree := etree.parse(file)).iter("{*}TextLine")
    for string, half in (first[-1], "HypPart1"), (second[0], "HypPart2"):
        string.attrib.update({"SUBS_TYPE": half, "SUBS_CONTENT": "whole"})
    tree.write(file)
    line = page.regions[0].lines[0]
    corrections = write_corrections("c.json", page, {line: line.text.rpartition(" ")[0] + " mine"})
    invoke(marginalia, "correct", corrections, "-m", result)
    invoke(marginalia, "export", "-m", result, "-O", "ALTO")
    after = etree.parse(result / "ALTO/ALTO_PHYS_1.xml")
    *kept, new = after.find(".//{*}TextLine").iter("{*}String")
    assert kept and list(map(canonical, kept)) == list(map(canonical, first.findall("{*}String")[:-1]))
    assert new.get("CONTENT") == "mine" and not after.xpath("//@SUBS_TYPE")


def test_running_again_fetches_only_what_has_a_new_address_and_takes_the_new_record(result, library, scan, lines):
    def run(text, path="/moved.xml", fails=False):
        library.asked.clear()
        arguments = library.put(path, text), "-I", "FULLTEXT", "-o", result, "-j", 1
        return invoke(marginalia, "run", *arguments, fails=fails).output

    given = library.files["/book/mets.xml"].decode()
    assert "0 pages read, 2 done before" in run(given) and not any("/book/" in path for path in library.asked)
    given = given.replace("/book/1.xml", "/better.xml").replace("Argentorati", "Basileae")
    assert "better.xml: the server answers 404" in run(given, fails=True)
    library.put("/better.xml", alto(lines[:3], scan.size))
    assert "1 pages read, 1 done before" in run(given)
    assert len(Book.open(result, "OCR-D-OCR").read("PHYS_1").regions[0].lines) == 3
    assert "Basileae" in (result / "mets.xml").read_text(encoding="utf-8")
    assert XsdMetsValidator.validate(result / "mets.xml").errors == []
    assert "other input" in run(given.replace("test-1", "test-2"), "/other.xml", fails=True)


def test_tei_has_the_mods_the_pages_names_and_the_librarys_images(result, library):
    invoke(marginalia, "export", "-m", result, "-o", "book.xml")
    root = etree.parse("book.xml").getroot()
    source = [own.text for own in root.find(".//{*}sourceDesc").iter() if own.text]
    assert source == [TITLE, "in two parts", "Sapidus, Io.", "Argentorati", "1534", "urn:nbn:de:test-1", "ULB", "Ib 12"]
    assert root.findtext(".//{*}titleStmt/{*}title") == TITLE and root.xpath("//@ident") == ["de"]
    assert [own.get("n") for own in root.iter("{*}pb")] == ["1r", "2r"]
    assert root.find(".//{*}graphic").get("url") == f"{library.url}/book/1%2Fa.jpg"


def test_iiif_from_a_mets_shows_the_librarys_images_or_annotates_its_manifest(result, library, scan):
    def export(*options, fails=False):
        said = invoke(marginalia, "export", "-m", result, "-o", "notes.json", *options, fails=fails).output
        return said if fails else json.loads(Path("notes.json").read_bytes())

    own = export()
    assert own["label"] == {"none": [TITLE]}
    assert own["items"][0]["items"][0]["items"][0]["body"]["id"] == f"{library.url}/book/1%2Fa.jpg"
    (note,) = export("--manifest", library.manifest("twin", [scan] * 2))["items"][0]["annotations"][0]["items"]
    assert note["target"]["source"] == f"{library.url}/twin/canvas/1"
    assert "has 3 canvases" in export("--manifest", library.manifest("other", [scan] * 3), fails=True)


@pytest.mark.parametrize("version", [2, 3])
def test_a_manifest_is_read_and_its_own_canvases_get_the_notes(library, scan, version):
    terms = "http://creativecommons.org/licenses/by/4.0/"
    address = library.manifest("a", [scan], version, scale=3, **{"rights" if version == 3 else "license": terms})
    invoke(marginalia, "run", address, "-o", "result", "-j", 1)
    invoke(marginalia, "export", "-m", "result", "-o", "notes.json")
    manifest, (note,) = (
        json.loads(Path("notes.json").read_bytes()),
        Book.open(Path("result"), "OCR-D-OCR").read("P_0001").notes,
    )
    (canvas,) = manifest["items"]
    (annotation,) = canvas["annotations"][0]["items"]
    assert (manifest["label"], manifest["rights"]) == ({"la": [TITLE]}, terms)
    assert canvas["id"] == annotation["target"]["source"] == f"{library.url}/a/canvas/1"
    assert f"{library.url}/images/a/1" in canvas["items"][0]["items"][0]["body"]["service"][0].values()
    assert "commenting" in annotation["motivation"] and annotation["body"]["value"] == note.text
    outline = re.findall(r"(\d+),(\d+)", annotation["target"]["selector"]["value"])
    assert np.array_equal(np.array(outline, int), 3 * note.outline)
    # A cover is put before it.
    given = json.loads(library.files["/a/manifest.json"])
    cover = json.loads(
        library.files[library.manifest("cover", [Image.new("L", (90, 90), 99)], version)[len(library.url) :]]
    )
    canvases = [own["items"] if version == 3 else own["sequences"][0]["canvases"] for own in (given, cover)]
    canvases[0][:0] = canvases[1]
    assert (
        "1 pages read, 1 done before"
        in invoke(marginalia, "run", library.put("/a/manifest.json", given), "-o", "result").output
    )
    assert list(Book.open(Path("result"), "OCR-D-OCR").pages) == ["P_0002", "P_0001"]


def test_what_comes_from_a_server_leads_to_no_local_file(library, scan, lines):
    scan.save(private := Path("private.png").resolve())
    Path("secret.txt").write_text("secret")
    texts = [
        library.put(f"/{k}.xml", alto(lines, scan.size, 1, name)) for k, name in enumerate((private, "../private.png"))
    ]
    groups = {"DEFAULT": [private.as_uri(), None, private.as_uri()], "FULLTEXT": [*texts, None]}
    said = invoke(marginalia, "run", library.put("/m", mets(groups)), "-I", "FULLTEXT", "-o", "out", fails=True).output
    assert "0 pages read, 3 failed" in said and said.count("Error") == 3
    entity = f'<!DOCTYPE m [<!ENTITY e SYSTEM "{Path("secret.txt").resolve().as_uri()}">]>'
    address = library.put("/m", entity + mets({"DEFAULT": ["1.jpg"]}).replace("Other", "&e;"))
    assert "cannot read the METS" in invoke(marginalia, "run", address, "-o", "other", fails=True).output


def test_several_books_each_get_a_workspace_and_a_bad_one_costs_only_itself(library, scan):
    blank = Image.new("L", (90, 90), 230)
    for folder in "shelf/one", "shelf/two":
        Path(folder).mkdir(parents=True)
        blank.save(f"{folder}/1.png")
    books = library.manifest("one", [scan]), library.put("/login/manifest", LOGIN_PAGE), "shelf"
    Path("books.txt").write_text("\n".join(books))
    said = invoke(marginalia, "run", "books.txt", "-o", "out", "--threshold", 1, "-j", 1, fails=True).output
    assert "3 books done, 1 failed" in said and said.count("may want a login") == 1
    with open("out/books.csv", encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["folder"][:4] for row in rows] == ["one", "", "one-", "two"] and "login" in rows[1]["error"]
    assert not Book.open(Path("out/one"), "OCR-D-OCR").read("P_0001").notes
    assert invoke(marginalia, "run", "shelf", "-o", "out", "--threshold", 1).output.count("1 done before") == 2
    invoke(marginalia, "run", "shelf", "--separately", "-o", "apart", "-j", 1)
    assert sorted(own.parent.name for own in Path("apart").glob("*/mets.xml")) == ["one", "two"]
    blank.save("extra.pdf")
    assert "3 pages read" in invoke(marginalia, "run", "shelf", "extra.pdf", "-o", "whole", "-j", 1).output
    assert "marginalia run" in etree.parse("whole/mets.xml").findall(".//{*}agent/{*}name")[-1].text
