import resource
import subprocess

import numpy as np
import pypdfium2
import pytest
from helpers import BIN, assert_valid, cer, invoke, launch, make_workspace, snapshot
from PIL import ExifTags, Image

from ocrd_htrcore.imaging.scan import Scan
from ocrd_marginalia.cli import main as marginalia
from ocrd_marginalia.sources.scans import find_scans


def assert_read(file, sample):
    wanted = " ".join(line.text for zone in sample.zones for line in zone.lines)
    assert cer(wanted, " ".join(file.read_text(encoding="utf-8").split())) < 0.05


def test_a_folder_with_a_bad_file_is_read_and_resumed(tmp_path, sample):
    pages, out = tmp_path / "Meine Bücher", tmp_path / "out"
    pages.mkdir()
    image = Image.fromarray(sample.grey)
    image.save(pages / "Seite 2.TIF")
    image.save(pages / "Seite 10.pdf", resolution=200, quality=90)
    (pages / "Seite 3.jpg").write_text("not an image")
    before = snapshot(pages)
    done = launch("marginalia", "run", pages, "-o", out)
    assert (
        done.returncode == 1 and "Seite 3.jpg: not an image" in done.stderr and "2 pages read, 1 failed" in done.stderr
    )
    assert_read(out / "text/Seite 2.txt", sample)
    assert_read(out / "text/Seite 10-0001.txt", sample)
    assert_valid(out / "OCR-D-OCR")
    assert (out / "report/collection.js").read_text().count('"label"') == 2
    validation = launch(
        "ocrd", "workspace", "validate", "-s", "pixel_density", "--page-coordinate-consistency", "both", cwd=out
    )
    assert validation.returncode == 0, validation.stdout
    assert snapshot(pages) == before
    # The user mends the bad file; the finished pages are not done again.
    results = snapshot(out / "OCR-D-OCR")
    image.save(pages / "Seite 3.jpg", quality=90)
    assert "1 pages read, 2 done before, 0 failed" in launch("marginalia", "run", pages, "-o", out).stderr
    assert results.items() < snapshot(out / "OCR-D-OCR").items()
    mets = (out / "mets.xml").read_text(encoding="utf-8")
    assert mets.index('ID="P_0001"') < mets.index('ID="P_0002"') < mets.index('ID="P_0003"')


def test_a_workspace_is_copied_and_left_untouched(tmp_path, sample):
    source = make_workspace(tmp_path / "in", sample.grey)
    before = snapshot(source)
    invoke(marginalia, "run", source / "mets.xml", "-o", tmp_path / "out")
    assert_read(tmp_path / "out/text/p1.txt", sample)
    assert snapshot(source) == before and (tmp_path / "out/in.xml").exists()
    other = invoke(marginalia, "run", source / "scan.png", "-o", tmp_path / "out", fails=True)
    assert "holds the result of other input" in other.output


def test_wrong_arguments_write_nothing(tmp_path, sample):
    source, out = make_workspace(tmp_path / "in", sample.grey), tmp_path / "out"
    for arguments, message in [
        ([tmp_path / "nope.jpg"], "nope.jpg: no such file"),
        ([source / "scan.png", "--model", "klingon"], "unknown model klingon"),
        ([source / "mets.xml", "-I", "NOPE"], "no pages in file group NOPE"),
    ]:
        assert message in invoke(marginalia, "run", *arguments, "-o", out, fails=True).output
    assert not out.exists()
    assert "is not empty" in invoke(marginalia, "run", source / "scan.png", "-o", source, fails=True).output


def test_turned_photos_and_tiff_pages_come_in_upright(tmp_path):
    grey = np.arange(60, dtype=np.uint8).reshape(6, 10)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    for suffix in "png", "tif":
        Image.fromarray(np.rot90(grey)).save(tmp_path / f"photo.{suffix}", exif=exif)
    Image.fromarray(grey).save(tmp_path / "book.tif", save_all=True, append_images=[Image.fromarray(grey)])
    scans, _ = find_scans([tmp_path], tmp_path / "out")
    assert [scan.name for scan in scans] == ["book-0001", "book-0002", "photo", "photo"]
    for scan in scans:
        assert np.array_equal(Scan.read(scan.save(*scan.decode(), tmp_path / "out/page")).grey, grey)


def blank_pdf(file, pages, side):
    pdf = pypdfium2.PdfDocument.new()
    for _ in range(pages):
        pdf.new_page(side, side).close()
    pdf.save(file)


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("a.png", lambda file: Image.new("1", (13_000, 13_000)).save(file), "13000 x 13000 px is over the limit"),
        ("a.pdf", lambda file: blank_pdf(file, 1, 14_000), "px is over the limit"),
        ("a.pdf", lambda file: blank_pdf(file, 10_001, 9), "more than the limit of 10,000 pages"),
    ],
)
def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path, name, make, message):
    make(tmp_path / name)
    done = subprocess.run(
        [BIN / "marginalia", "run", name, "-o", "out"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30)),
    )
    assert done.returncode == 1 and name in done.stderr and message in done.stderr


def test_a_fixed_language_reaches_the_notes_and_an_unknown_one_stops_the_run(tmp_path, sample):
    Image.fromarray(sample.grey).save(scan := tmp_path / "page.png")
    refused = invoke(marginalia, "run", scan, "-o", tmp_path / "out", "--language", "xx", fails=True).output
    assert refused.count("\n") == 1 and "unknown language xx" in refused and not (tmp_path / "out").exists()
    invoke(marginalia, "run", scan, "-o", tmp_path / "out", "--language", "it-medieval")
    (result,) = (tmp_path / "out/OCR-D-OCR").glob("*.xml")
    assert "model:hands;language:it-medieval;" in result.read_text(encoding="utf-8")
    assert "1 pages read" in invoke(marginalia, "run", scan, "-o", tmp_path / "out").output
    assert "language:it-medieval" not in result.read_text(encoding="utf-8")
