import shutil

import numpy as np
import pytest
from helpers import NAMESPACE, make_workspace, page_xml, points, regions_xml
from PIL import Image

from ocrd_htrcore.groundtruth.lines import import_lines
from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.groundtruth.selection import balanced, hold_back
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.imaging.files import read_grey
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.text.normalization import NORMALIZATIONS, fingerprint

NOTES = ["nota bene", "lire encore", "une autre"]


def read(path, group=None, **options):
    return import_lines([Source(path, group)], NORMALIZATIONS["none"], **options)


def texts(truth):
    return [sample.text for sample in truth.samples]


@pytest.fixture
def export(tmp_path, sample):
    """Writes a PAGE file of the first note, changed by a function."""
    Image.fromarray(sample.grey).save(tmp_path / "scan.png", compress_level=1)

    def write(change=lambda xml: xml, name="scan.xml", encoding="utf-8"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        xml = page_xml(regions_xml(sample.zones[1:2]), sample.grey.shape)
        (tmp_path / name).write_text(change(xml), encoding=encoding)
        return tmp_path

    return write


def alto(zone, shape, unit=1):
    lines = "".join(
        f'<TextLine BASELINE="{points(line.baseline * unit).replace(",", " ")}"><Shape>'
        f'<Polygon POINTS="{points(line.outline * unit).replace(",", " ")}"/></Shape>'
        + "<SP/>".join(f'<String CONTENT="{word}"/>' for word in line.text.split())
        + "</TextLine>"
        for line in zone.lines
    )
    return (
        '<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Description><sourceImageInformation>'
        "<fileName>C:\\scans\\scan.png</fileName></sourceImageInformation></Description>"
        f'<Layout><Page WIDTH="{shape[1] * unit}" HEIGHT="{shape[0] * unit}">'
        f"<TextBlock>{lines}</TextBlock></Page></Layout></alto>"
    )


@pytest.mark.parametrize("unit", [1, 4])
def test_alto_gives_the_same_lines_as_page(export, sample, unit):
    wanted = read(export())
    got = read(export(lambda _: alto(sample.zones[1], sample.grey.shape, unit)))
    assert texts(got) == texts(wanted) == NOTES
    assert all(np.array_equal(a.ink, b.ink) for a, b in zip(got.samples, wanted.samples, strict=True))


def test_a_transkribus_export_counts_each_page_once(export, sample):
    export(lambda _: alto(sample.zones[1], sample.grey.shape), "alto/scan.xml")
    export(lambda _: "<mets/>", "mets.xml")
    old = NAMESPACE.replace("2019", "2013")
    assert texts(read(export(lambda xml: xml.replace(NAMESPACE, old), "page/scan.xml", "utf-16"))) == NOTES


def test_a_workspace_group(tmp_path, sample):
    make_workspace(tmp_path, sample.grey, regions_xml(sample.zones[1:2]))
    assert texts(read(tmp_path / "mets.xml", "IN")) == NOTES
    with pytest.raises(InputError, match="no file group GT; there are IMG, IN"):
        read(tmp_path / "mets.xml", "GT")


@pytest.mark.parametrize("given", ["lines", "zips/lines.zip", "zips"])
def test_line_images_with_text_files(tmp_path, sample, given):
    folder = tmp_path / "lines"
    folder.mkdir()
    for name, text in ("a", "\ufeffnota  be\u0301ne\r\n"), ("b", ""), ("c", "one\ntwo"):
        Image.fromarray(sample.grey[380:425, 950:1100]).save(folder / f"{name}.nrm.PNG")
        (folder / f"{name}.gt.txt").write_bytes(text.encode())
    (folder / "d.gt.txt").write_text("no image")
    shutil.copy(shutil.make_archive(tmp_path / "zips/lines", "zip", folder), folder)
    truth = read(tmp_path / given)
    assert texts(truth) == ["nota béne"]
    assert set(truth.rejected) == {"without text", "with several lines of text for one image", "image not found"}


def test_text_in_another_encoding_is_named(tmp_path):
    (tmp_path / "a.gt.txt").write_bytes("béne".encode("cp1252"))
    with pytest.raises(InputError, match="a.gt.txt: not UTF-8"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("attributes", "taken"),
    [
        ('conf="0.8"', False),
        ('conf="0.8" index="0"', True),
        (f'conf="0.8" comments="{fingerprint("nota bene")}"', False),
        (f'conf="0.8" comments="{fingerprint("nota bone")}"', True),
    ],
)
def test_machine_output_is_no_ground_truth_until_corrected(export, attributes, taken):
    folder = export(lambda xml: xml.replace("<TextEquiv>", f"<TextEquiv {attributes}>", 1))
    assert texts(read(folder)) == NOTES[0 if taken else 1 :]
    assert taken or "1 uncorrected machine output" in read(folder).summary()
    assert texts(read(folder, trust_machine_text=True)) == NOTES


def test_a_line_with_only_a_baseline_is_taken(export, sample):
    coords = f'<Coords points="{points(sample.zones[1].lines[1].outline)}"/>'
    assert texts(read(export(lambda xml: xml.replace(coords, "")))) == NOTES


def test_no_usable_line_says_why(export):
    folder = export()
    (folder / "scan.png").unlink()
    with pytest.raises(InputError, match="3 image not found"):
        read(folder)
    with pytest.raises(InputError, match="scan.xml: cannot read the XML"):
        read(export(lambda xml: xml[:-30]))


def test_the_cache_repeats_an_import_and_sees_corrections(export, tmp_path):
    cache = tmp_path / ".cache"
    first, again = (read(folder, cache=cache) for folder in [export()] * 2)
    assert all(np.array_equal(a.ink, b.ink) for a, b in zip(first.samples, again.samples, strict=True))
    assert texts(read(export(lambda xml: xml.replace("bene", "bien !")), cache=cache))[0] == "nota bien !"


@pytest.mark.parametrize("mode", ["I;16", "RGB", "CMYK", "P", "LA"])
def test_deep_colour_and_transparent_images_give_the_same_grey(tmp_path, mode):
    grey = np.arange(256, dtype=np.uint8).reshape(16, 16)
    special = {"I;16": grey.astype(np.uint16) * 257, "LA": np.dstack([np.zeros_like(grey), 255 - grey])}
    image = Image.fromarray(special[mode]) if mode in special else Image.fromarray(grey).convert(mode)
    image.save(tmp_path / "a.tif")
    assert np.abs(read_grey(tmp_path / "a.tif").astype(int) - grey).max() <= 1


def test_selections_keep_manuscripts_and_pages_whole():
    samples = [Sample(f"ms{m}", f"ms{m}/{k // 40}", "a", None) for m in range(60) for k in range(50 + 10 * m)]
    training, validation = hold_back(samples)
    assert validation and not {s.manuscript for s in training} & {s.manuscript for s in validation}
    chosen = balanced(samples, 0)
    assert sum(s.manuscript == "ms0" for s in chosen) == 50
    assert sum(s.manuscript == "ms59" for s in chosen) == 160
