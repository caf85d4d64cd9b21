import json
import re
import shutil
import zipfile
from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import NAMESPACE, equiv, make_workspace, page_xml, points, regions_xml, replace_in
from PIL import ExifTags, Image

from ocrd_htrcore.geometry.boxes import bounds
from ocrd_htrcore.groundtruth.lines import import_lines
from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.groundtruth.selection import balanced, hold_back
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import write_atomically
from ocrd_htrcore.text.normalization import NORMALIZATIONS, fingerprint
from ocrd_marginalia.training.pages import iterate_pages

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
    with pytest.raises(InputError, match="scan.xml: cannot read it as PAGE or ALTO"):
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
    assert np.abs(Scan.read(tmp_path / "a.tif").grey.astype(int) - grey).max() <= 1


def test_selections_keep_manuscripts_and_pages_whole():
    samples = [Sample(f"ms{m}", f"ms{m}/{k // 40}", "a", None) for m in range(60) for k in range(50 + 10 * m)]
    training, validation = hold_back(samples)
    assert validation and not {s.manuscript for s in training} & {s.manuscript for s in validation}
    chosen = balanced(samples, 0)
    assert sum(s.manuscript == "ms0" for s in chosen) == 50
    assert sum(s.manuscript == "ms59" for s in chosen) == 160


def assert_same_lines(got, wanted):
    assert texts(got) == texts(wanted) == NOTES
    assert all(np.array_equal(a.ink, b.ink) for a, b in zip(got.samples, wanted.samples, strict=True))


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_page_drawn_on_a_photo_as_exif_turns_it_reads_as_upright(export, sample, orientation):
    wanted, tags, turn = read(folder := export()), Image.Exif(), Image.Transpose
    tags[ExifTags.Base.Orientation] = orientation
    back = [
        turn.FLIP_LEFT_RIGHT,
        turn.ROTATE_180,
        turn.FLIP_TOP_BOTTOM,
        turn.TRANSPOSE,
        turn.ROTATE_90,
        turn.TRANSVERSE,
        turn.ROTATE_270,
    ]
    Image.fromarray(sample.grey).transpose(back[orientation - 2]).save(folder / "scan.png", exif=tags, compress_level=1)
    assert_same_lines(read(folder), wanted)
    shape = {"label": "note", "points": bounds(sample.zones[1].outline).reshape(2, 2).tolist()}
    (folder / "labelme.json").write_text(json.dumps({"imagePath": "scan.png", "shapes": [shape]}))
    (page,) = iterate_pages([Source(folder / "labelme.json")], None)
    assert np.array_equal(page.grey, sample.grey)


def test_a_page_drawn_on_the_stored_pixels_ignores_a_wrong_exif(export, sample):
    wanted, tags = read(folder := export()), Image.Exif()
    tags[ExifTags.Base.Orientation] = 3
    Image.fromarray(sample.grey).save(folder / "scan.png", exif=tags, compress_level=1)
    assert_same_lines(read(folder), wanted)


@pytest.mark.parametrize(
    "strings",
    ["( no ta , _ bene )", "( nota , bene )"],
)
def test_altos_punctuation_gets_no_space_before_it(export, sample, strings):
    zone = replace(sample.zones[1], lines=sample.zones[1].lines[:1])
    strings = "".join("<SP/>" if part == "_" else f'<String CONTENT="{part}"/>' for part in strings.split())
    folder = export(lambda _: re.sub("<String.*/>", strings, alto(zone, sample.grey.shape)))
    assert texts(read(folder)) == ["(nota, bene)"]


def test_alto_in_other_units_is_scaled_by_its_page_or_refused(export, sample):
    xml = alto(sample.zones[1], sample.grey.shape, 4).replace(
        "<Description>", "<Description><MeasurementUnit>inch1200</MeasurementUnit>"
    )
    wanted = read(export())
    assert_same_lines(read(export(lambda _: xml)), wanted)
    with pytest.raises(InputError, match="3 coordinates in inch1200, but no size of the page"):
        read(export(lambda _: re.sub("<Page .*?>", "<Page>", xml)))


def test_altos_rotation_sets_a_block_upright(export, sample):
    folder = export(lambda xml: re.sub("<Baseline.*?>", "", xml))
    wanted, lines = read(folder), ""
    for line in sample.zones[1].lines:
        left, top, right, bottom = bounds(line.outline)
        place = f'HPOS="{top}" VPOS="{sample.grey.shape[1] - 1 - right}" WIDTH="{bottom - top}" HEIGHT="{right - left}"'
        lines += f'<TextLine {place} BASELINE="9"><String CONTENT="{line.text}"/></TextLine>'
    Image.fromarray(np.rot90(sample.grey)).save(folder / "scan.png", compress_level=1)
    got = read(
        export(lambda _: f'<alto><Layout><Page><TextBlock ROTATION="90">{lines}</TextBlock></Page></Layout></alto>')
    )
    for one, other in zip(got.samples, wanted.samples, strict=True):
        assert (
            np.corrcoef(*(cv2.resize(own.ink, (60, 16), interpolation=cv2.INTER_AREA).ravel() for own in (one, other)))[
                0, 1
            ]
            > 0.8
        )


def test_scans_are_found_in_a_sibling_folder_but_not_in_another_book(export):
    folder = export(name="page/scan.xml")
    (folder / "Bilder").mkdir()
    shutil.move(folder / "scan.png", folder / "Bilder")
    assert texts(read(folder)) == NOTES
    export(name="Bilder/scan.xml")
    with pytest.raises(InputError, match="image not found"):
        read(folder / "page")


def test_a_scan_that_only_the_mets_knows_is_found(tmp_path, sample):
    make_workspace(tmp_path, sample.grey)
    (tmp_path / "in.xml").write_text(
        re.sub("<Description>.*</Description>", "", alto(sample.zones[1], sample.grey.shape))
    )
    replace_in(tmp_path / "mets.xml", "application/vnd.prima.page+xml", "application/alto+xml")
    assert texts(read(tmp_path / "mets.xml", "IN")) == texts(read(tmp_path)) == NOTES


def test_a_zip_with_backslashes_is_read_and_a_damaged_one_is_named(export, tmp_path_factory):
    folder, file = export(), tmp_path_factory.mktemp("zip") / "book.zip"
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "scan.xml", "book\\page\\scan.xml")
        archive.write(folder / "scan.png", "book\\scan.png")
    assert texts(read(file)) == NOTES
    file.write_bytes(file.read_bytes()[:60] + b"\xff" * 40 + file.read_bytes()[100:])
    with pytest.raises(InputError, match="book.zip: cannot unpack it"):
        read(file)


def test_text_on_words_only_is_joined(export, sample):
    def as_words(match):
        shape = f'<Coords points="{points(sample.zones[1].outline)}"/>'
        return "".join(f'<Word id="{word}">{shape}{equiv(word)}</Word>' for word in match[1].split())

    assert (
        texts(read(export(lambda xml: re.sub("<TextEquiv><Unicode>(.*?)</Unicode></TextEquiv>", as_words, xml))))
        == NOTES
    )


def test_two_versions_of_one_page_are_named(export):
    export(name="page/p01.xml")
    with pytest.raises(InputError, match="gt/p01.xml and .*page/p01.xml: are two versions"):
        read(export(lambda xml: xml.replace("bene", "male"), "gt/p01.xml"))


def test_the_cache_sees_a_replaced_scan(export, tmp_path, sample):
    first = read(folder := export(), cache=tmp_path / ".cache")
    Image.fromarray(np.roll(sample.grey, 9, 1)).save(folder / "scan.png")
    assert not np.array_equal(read(folder, cache=tmp_path / ".cache").samples[0].ink, first.samples[0].ink)


def test_labels_that_name_no_note_make_none_and_a_circle_gets_its_box(export):
    folder = export()
    labels = "footer", "endnote", "other", "text", "table", "title", "TableZone"
    shapes = [{"label": label, "points": [[9, 9], [90, 90]]} for label in labels]
    shapes.append({"label": "gloss", "shape_type": "circle", "points": [[100, 100], [130, 100]]})
    (folder / "a.json").write_text(json.dumps({"imagePath": "scan.png", "shapes": shapes}))
    (page,) = iterate_pages([Source(folder / "a.json")], None)
    assert [bounds(zone.outline).tolist() for zone in page.zones if zone.is_note] == [[70, 70, 130, 130]]
    (folder / "a.json").write_text(json.dumps({"imagePath": "scan.png", "shapes": [shapes[0] | {"label": None}]}))
    with pytest.raises(InputError, match="a.json: .*shape 1 has no label"):
        list(iterate_pages([Source(folder / "a.json")], None))


def test_coco_finds_its_images_in_their_own_folder(export):
    folder = export()
    (folder / "images").mkdir()
    shutil.move(folder / "scan.png", folder / "images")
    coco = {"images": [{"id": 1, "file_name": "scan.png"}], "categories": [], "annotations": []}
    write_atomically(folder / "annotations/all.json", json.dumps(coco).encode())
    assert len(list(iterate_pages([Source(folder / "annotations")], None))) == 1
