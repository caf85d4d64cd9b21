"""Every file is read, or named: PDFs, image formats, and the METS of editors and libraries."""

import json
import re
import shutil

import numpy as np
import pikepdf
import pytest
import shapely
from helpers import (
    cer,
    invoke,
    launch,
    make_workspace,
    overlap,
    process,
    regions_xml,
    replace_in,
    serving,
    small_scan,
    write_corrections,
)
from PIL import Image, ImageOps
from PIL.TiffImagePlugin import ImageFileDirectory_v2

from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.runtime.files import write_atomically
from ocrd_htrcore.workspace.mets import files_by_page, mets_in, read_mets
from ocrd_htrmix.cli import main as htrmix
from ocrd_marginalia.api import Reader
from ocrd_marginalia.book.book import Book
from ocrd_marginalia.cli import main as marginalia
from ocrd_marginalia.processors.detect import Detect
from ocrd_marginalia.sources.scans import find_scans


@pytest.fixture(scope="module")
def picture():
    return small_scan(0)


def decoded(path):
    (scan,), _ = find_scans([path], path.parent / "out")
    return scan.decode()[0].grey


def assert_like(grey, picture):
    assert grey.shape == picture.size[::-1]
    assert np.corrcoef(grey.ravel(), np.asarray(picture).ravel())[0, 1] > 0.95


def pdf_image(pdf, image, **entries):
    facts = {"Width": image.width, "Height": image.height, "ColorSpace": pikepdf.Name.DeviceGray, "BitsPerComponent": 8}
    return pdf.make_stream(image.tobytes(), Subtype=pikepdf.Name.Image, **facts, **entries)


def write_pdf(file, picture, content, objects, comment=False):
    """`content` may use {full} for the matrix that fills the page."""
    pdf, (width, height) = pikepdf.new(), np.multiply(picture.size, 0.24).tolist()
    page = pdf.add_blank_page(page_size=(width, height))
    font = pikepdf.Dictionary(Subtype=pikepdf.Name.Type1, BaseFont=pikepdf.Name.Helvetica)
    page.obj.Resources = pikepdf.Dictionary(XObject=pikepdf.Dictionary(**objects(pdf)), Font=pikepdf.Dictionary(F=font))
    page.obj.Contents = pdf.make_stream(content.format(full=f"{width} 0 0 {height} 0 0 cm").encode())
    if comment:
        look = pdf.make_stream(b"0 0 90 90 re f", Subtype=pikepdf.Name.Form, BBox=[0, 0, 90, 90])
        note = pikepdf.Dictionary(Subtype=pikepdf.Name.Stamp, Rect=[200, 0, 290, 90], AP=pikepdf.Dictionary(N=look))
        page.obj.Annots = [pdf.make_indirect(note)]
    pdf.save(file)
    return file


def test_a_layered_pdf_has_the_resolution_of_its_mask(tmp_path, picture):
    def layers(pdf):
        mask = pdf_image(pdf, ImageOps.invert(picture))
        return {
            "A": pdf_image(pdf, Image.new("L", (99, 33), 235)),
            "B": pdf_image(pdf, Image.new("L", (99, 33), 20), SMask=mask),
        }

    assert_like(decoded(write_pdf(tmp_path / "a.pdf", picture, "q {full} /A Do /B Do Q", layers)), picture)


def test_a_scan_inside_a_form_is_found_and_a_readers_comment_is_not_drawn(tmp_path, picture):
    def form(pdf):
        resources = pikepdf.Dictionary(XObject=pikepdf.Dictionary(A=pdf_image(pdf, picture)))
        facts = {"Subtype": pikepdf.Name.Form, "BBox": [0, 0, *picture.size], "Resources": resources}
        return {"B": pdf.make_stream(b"%d 0 0 %d 0 0 cm /A Do" % picture.size, **facts)}

    assert_like(
        decoded(write_pdf(tmp_path / "a.pdf", picture, ".24 0 0 .24 0 0 cm /B Do", form, comment=True)), picture
    )


def test_text_on_a_tint_is_rendered_finely(tmp_path, picture):
    content = "q {full} /A Do Q BT /F 12 Tf 9 9 Td (text) Tj ET"
    file = write_pdf(
        tmp_path / "a.pdf", picture, content, lambda pdf: {"A": pdf_image(pdf, Image.new("L", (8, 8), 230))}
    )
    assert decoded(file).shape == picture.size[::-1]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a.gif", "GIF"),
        ("a.avif", "AVIF"),
        ("a.HEIC", "HEIF"),
        ("a.jfif", "JPEG"),
        ("a.j2k", "JPEG2000"),
        ("a.jpf", "JPEG2000"),
        ("a.pgm", "PPM"),
        ("no-suffix", "PNG"),
    ],
)
def test_any_image_format_is_read_also_in_a_linked_folder(tmp_path, picture, name, kind):
    for folder in "scans", "elsewhere":
        (tmp_path / folder).mkdir()
    (tmp_path / "scans/volume").symlink_to("../elsewhere")
    (tmp_path / "elsewhere/loop").symlink_to("../scans")
    picture.save(tmp_path / "elsewhere" / name, kind)
    assert_like(decoded(tmp_path / "scans"), picture)


def test_a_deep_min_is_white_tiff_is_no_negative(tmp_path, picture):
    Image.fromarray(65535 - np.asarray(picture).astype("uint16") * 257).save(tmp_path / "a.tif", tiffinfo={262: 0})
    assert np.array_equal(decoded(tmp_path / "a.tif"), picture)


@pytest.mark.parametrize("options", [{}, {"compression": "tiff_lzw"}, {"big_tiff": True}])
def test_a_page_of_a_tiff_is_opened_without_reading_those_before(tmp_path, monkeypatch, options):
    first, *others = (Image.new("L", (8, 8), shade) for shade in range(60))
    first.save(tmp_path / "a.tif", save_all=True, append_images=others, **options)
    scans, _ = find_scans([tmp_path], tmp_path / "out")
    loads, load = [], ImageFileDirectory_v2.load
    monkeypatch.setattr(ImageFileDirectory_v2, "load", lambda *arguments: loads.append(1) or load(*arguments))
    assert [scan.decode()[0].grey[0, 0] for scan in scans] == list(range(60)) and len(loads) < 5 * 60


def test_a_huge_scan_keeps_its_colour_at_half_the_size_and_its_notes_in_place(tmp_path, picture, monkeypatch):
    picture.convert("RGB").resize((2500, 840)).save(tmp_path / "a.png")
    (wanted,) = Reader().read(tmp_path / "a.png").notes
    monkeypatch.setattr("ocrd_htrcore.imaging.scan._LARGEST_IN_COLOUR", 10**6)
    scan = Scan.read(tmp_path / "a.png")
    assert (scan.colour.shape, scan.grey.shape) == ((420, 1250, 3), (840, 2500))
    (note,) = Reader().read(tmp_path / "a.png").notes
    assert overlap(shapely.Polygon(note.outline), shapely.Polygon(wanted.outline)) > 0.85


HEAD = '<mets xmlns="http://www.loc.gov/METS/" xmlns:xlink="http://www.w3.org/1999/xlink">'
FILES = '<file ID="b"><FLocat xlink:href="b%20b.png"/></file><file ID="a"><FLocat xlink:href="file:a.png"/></file>'
PLAIN = f'<fileSec><fileGrp USE="image">{FILES}</fileGrp></fileSec>'
PAGES = '<div ORDER="2"><fptr FILEID="a"/></div><div ORDER="1"><fptr FILEID="b"/></div>'
DIALECTS = {
    "eScriptorium": f'{HEAD}{PLAIN}<structMap TYPE="physical"><div TYPE="document">{PAGES}</div></structMap></mets>',
    "Transkribus": f'{HEAD}<fileSec><fileGrp ID="MASTER"><fileGrp ID="IMG">{FILES}</fileGrp></fileGrp></fileSec>'
    + '<structMap TYPE="MANUSCRIPT"><div>'
    + re.sub("<fptr (.*?)/>", r"<fptr><par><area \1/></par></fptr>", PAGES)
    + "</div></structMap></mets>",
    "OAI-PMH": f'<OAI-PMH xmlns="o"><record>{HEAD}{PLAIN}'
    f"<structMap><div>{PAGES}</div></structMap></mets></record></OAI-PMH>",
    "volumes": f'{HEAD}{PLAIN}<structMap TYPE="PHYSICAL"><div><div TYPE="tome">{PAGES}</div></div></structMap></mets>',
    "logical only": f'{HEAD}{PLAIN}<structMap><div><fptr FILEID="b"/><fptr FILEID="a"/></div></structMap></mets>',
    "no map": f"{HEAD}{PLAIN}</mets>",
    "METS 2": f'<mets xmlns="http://www.loc.gov/METS/v2">{PLAIN.replace("xlink:href", "LOCREF")}'
    f"<structSec><structMap><div>{PAGES}</div></structMap></structSec></mets>",
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_of_mets_gives_the_pages_in_order(tmp_path, dialect):
    for name in "a.png", "b b.png":
        (tmp_path / name).touch()
    (tmp_path / "METS.xml").write_text(DIALECTS[dialect], encoding="utf-16")
    pages = files_by_page(read_mets(mets_in(tmp_path)), tmp_path)
    assert [[(file.path.name, file.media_type) for file in files] for files in pages.values()] == [
        [("b b.png", "image/png")],
        [("a.png", "image/png")],
    ]


def test_an_editors_export_is_read_and_can_be_corrected(tmp_path, picture):
    (tmp_path / "in").mkdir()
    for name in "a.png", "b b.png":
        picture.save(tmp_path / "in" / name)
    (tmp_path / "in/mets.xml").write_text(DIALECTS["Transkribus"].replace('ORDER="2"', 'ORDER="2" ORDERLABEL="12v"'))
    invoke(marginalia, "run", tmp_path / "in", "-o", tmp_path / "out")
    book = Book.open(tmp_path / "out", "OCR-D-OCR")
    assert list(book.names.values()) == ["b b", "12v"]
    page = book.read("PHYS_0002")
    invoke(
        marginalia,
        "correct",
        write_corrections(tmp_path / "c.json", page, {page.notes[0].lines[0]: "mine"}),
        "-m",
        book.file,
    )
    assert "mine" in (tmp_path / "out/text/PHYS_0002.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["../images/p.png", "unlisted/p.png", "{address}/images/p.png", "C:\\scans\\scan.png"])
def test_a_scan_that_only_its_page_names_is_read(tmp_path, sample, name):
    source = make_workspace(tmp_path / "in", sample.grey[:570], regions_xml(sample.zones[1:2], text=False))
    for folder in tmp_path / "images", source / "unlisted":
        write_atomically(folder / "p.png", (source / "scan.png").read_bytes())
    if "scan.png" not in name:
        (source / "scan.png").unlink()
    if "address" in name:
        shutil.rmtree(source / "unlisted")
        (tmp_path / "served").mkdir()
        shutil.move(tmp_path / "images", tmp_path / "served")
    with serving(tmp_path / "served") as address:
        replace_in(source / "in.xml", "scan.png", name.format(address=address))
        invoke(marginalia, "run", source, "-I", "IN", "-o", tmp_path / "out")
    shutil.rmtree(source)
    invoke(marginalia, "report", "-m", tmp_path / "out", "-o", tmp_path / "site")
    assert (
        cer("nota bene\nlire encore\nune autre", Book.open(tmp_path / "out", "OCR-D-OCR").read("p1").notes[0].text)
        < 0.4
    )


def test_scans_that_workers_download_reach_the_mets(tmp_path, picture):
    (tmp_path / "in").mkdir()
    for name in "a.png", "b.png":
        picture.save(tmp_path / name)
    with serving(tmp_path) as address:
        mets = DIALECTS["eScriptorium"].replace("b%20", f"{address}/").replace("file:", f"{address}/")
        (tmp_path / "in/mets.xml").write_text(mets)
        assert launch("marginalia", "run", "in", "-o", "out", "-j", 2, cwd=tmp_path).returncode == 0
    assert all(file.local_filename for file in read_mets(tmp_path / "out/mets.xml").find_files())
    invoke(marginalia, "report", "-m", tmp_path / "out", "-o", tmp_path / "site")
    assert invoke(htrmix, "eval", "-m", tmp_path / "out", "-I", "OCR-D-OCR", "--trust-machine-text", "--json").stdout


@pytest.mark.parametrize("label", ["marginalia", "MarginTextZone", "MarginTextZone:note#1"])
def test_a_note_that_is_typed_in_custom_is_one_everywhere(tmp_path, sample, label):
    body = regions_xml(sample.zones).replace(
        'type="marginalia"', f'custom="readingOrder {{index:1;}} structure {{type:{label};}}"'
    )
    make_workspace(tmp_path, sample.grey, body)
    assert len(Book.open(tmp_path, "IN").read("p1").notes) == 2
    assert json.loads(invoke(marginalia, "eval", tmp_path / "in.xml", "--json").stdout)["all"]["notes"] == 2
    assert len(process(tmp_path, Detect, "IN", "OUT").findall(".//{*}TextRegion")) == 3
