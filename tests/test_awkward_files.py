"""Files as other tools and scanners really write them."""

import re

import numpy as np
import pytest
import shapely
from helpers import (
    NAMESPACE,
    assert_valid,
    cer,
    make_workspace,
    outline,
    page_xml,
    points,
    process,
    regions_xml,
    text_of,
)
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from ocrd_validators import XsdPageValidator
from PIL import ExifTags, Image

from ocrd_htrcore.page.repair import repaired
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrmix.processor import Recognize
from ocrd_marginalia.processors.detect import Detect

TABLE = '<TableRegion id="t"><Coords points="0,0 1249,0 1249,1699 0,1699"/>{}</TableRegion>'
CHANGES = {
    "2013": lambda xml: xml.replace(NAMESPACE, NAMESPACE.replace("2019", "2013")),
    "vendor metadata": lambda xml: xml.replace("</Metadata>", '<TranskribusMetadata docId="1"/></Metadata>'),
    "no metadata": lambda xml: re.sub("<Metadata>.*</Metadata>", "", xml),
    "negative points": lambda xml: re.sub(r'(paragraph"><Coords points=")120', r"\1-12", xml),
    "fractional points": lambda xml: re.sub(r"(\d),(\d+)", r"\1.25,\2.0", xml),
    "self-crossing": lambda xml: re.sub(r'(<Coords points=")(\S+) (\S+) (\S+)', r"\1\2 \4 \3", xml),
    "one-point region": lambda xml: re.sub(r'(paragraph"><Coords points=")[^"]*', r"\g<1>7,7", xml),
    "baselines only": lambda xml: re.sub(r"<Coords [^>]*><Baseline", "<Baseline", xml),
    "numbers as ids": lambda xml: re.sub(r'id="l', 'id="', xml),
    "repeated ids": lambda xml: re.sub(r'id="l\w+', 'id="line', xml),
    "own region type": lambda xml: xml.replace('type="paragraph"', 'type="Haupttext"'),
    "empty order": lambda xml: xml.replace(
        "<TextRegion", '<ReadingOrder><OrderedGroup id="o"/></ReadingOrder><TextRegion'
    ),
    "in a table": lambda xml: re.sub("<TextRegion.*</TextRegion>", lambda region: TABLE.format(region[0]), xml),
    "Transkribus cell": lambda xml: (
        CHANGES["in a table"](xml).replace("TextRegion", "TableCell").replace('type="paragraph"', 'row="1" col="2"')
    ),
}


@pytest.fixture
def short(sample):
    zone = sample.zones[0]
    return type(zone)(zone.type, zone.outline, zone.lines[:4])


def assert_reads(page, zone):
    assert cer("\n".join(line.text for line in zone.lines), text_of(page.find(".//{*}TextRegion"))) < 0.04


@pytest.mark.parametrize("change", CHANGES)
def test_faulty_page_is_read_alike_and_written_valid(tmp_path, sample, short, change):
    make_workspace(tmp_path, sample.grey, regions_xml([short], text=False))
    clean = (tmp_path / "in.xml").read_text()
    assert CHANGES[change](clean) != clean
    (tmp_path / "in.xml").write_text(CHANGES[change](clean))
    assert_reads(process(tmp_path, Recognize, "IN", "OUT", model="print"), short)
    if change == "baselines only":  # their bands may reach past the region, as any given line may
        assert XsdPageValidator.validate(tmp_path / "OUT/OUT_1.xml").errors == []
    else:
        assert_valid(tmp_path / "OUT")


def test_lines_outside_their_region_are_cut_from_the_page(tmp_path, sample, short):
    small = "120,190 300,190 300,220 120,220"
    make_workspace(tmp_path, sample.grey, regions_xml([short], text=False).replace(points(short.outline), small))
    page = process(tmp_path, Recognize, "IN", "OUT", model="print")
    assert_reads(page, short)
    assert page.find(".//{*}Coords").get("points") == small


@given(st.lists(st.tuples(st.floats(-20, 120), st.floats(-20, 120)), max_size=7))
def test_any_outline_is_mended_to_a_valid_one(corners):
    text = " ".join(f"{x:.1f},{y:.1f}" for x, y in corners)
    root = etree.fromstring(page_xml(f'<TextRegion id="r"><Coords points="{text}"/></TextRegion>', (100, 100)))
    mended = outline(repaired(root, print).find(".//{*}TextRegion"))
    assert len(mended) > 3 and mended.min() >= 0 and shapely.Polygon(mended).is_valid


def exif(orientation):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = orientation
    return tags


IMAGES = {
    "16-bit.tif": lambda image, file: Image.fromarray(np.asarray(image).astype(np.uint16) * 257).save(file),
    "group4.tif": lambda image, file: (
        image.point(lambda v: 255 * (v > 140)).convert("1").save(file, compression="group4")
    ),
    "jpeg.tif": lambda image, file: image.convert("RGB").save(file, compression="jpeg"),
    "Größe 1.JP2": lambda image, file: image.save(file, quality_layers=[10]),
    "cmyk.jpg": lambda image, file: image.convert("CMYK").save(file),
    "palette.png": lambda image, file: image.convert("RGB").quantize(16).save(file),
    "alpha.png": lambda image, file: Image.merge("LA", (image.point(lambda _: 0), image.point(lambda v: 255 - v))).save(
        file
    ),
    "absurd-dpi.jpg": lambda image, file: image.save(file, dpi=(1, 60000)),
    "annotated-upright.jpg": lambda image, file: image.rotate(90, expand=True).save(file, exif=exif(6)),
}


@pytest.mark.parametrize("name", IMAGES)
def test_images_in_any_form_read_alike(tmp_path, sample, short, name):
    make_workspace(tmp_path, sample.grey, regions_xml([short], text=False))
    IMAGES[name](Image.fromarray(sample.grey), tmp_path / name)
    (tmp_path / "in.xml").write_text((tmp_path / "in.xml").read_text().replace("scan.png", name), encoding="utf-8")
    assert_reads(process(tmp_path, Recognize, "IN", "OUT", model="print"), short)


def test_exif_rotation_becomes_the_page_orientation(tmp_path, sample):
    make_workspace(tmp_path, sample.grey)
    Image.fromarray(np.rot90(sample.grey)).save(tmp_path / "scan.png", exif=exif(6), compress_level=1)
    page = process(tmp_path, Detect, "IMG", "OUT").find("{*}Page")
    assert (float(page.get("orientation")), page.get("imageWidth"), len(page.findall("{*}TextRegion"))) == (
        90,
        "1700",
        3,
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda image, file: image.save(file, "TIFF", save_all=True, append_images=[image]), "holds several pages"),
        (lambda image, file: image.reduce(2).save(file), "has 625 x 850 px, but in.xml says 1250 x 1700"),
        (lambda image, file: file.with_name("in.xml").write_text("<alto/>"), "in.xml: cannot read it as PAGE"),
    ],
)
def test_what_cannot_be_read_right_is_refused(tmp_path, sample, spoil, message):
    make_workspace(tmp_path, sample.grey)
    spoil(Image.fromarray(sample.grey), tmp_path / "scan.png")
    with pytest.raises(InputError, match=message):
        process(tmp_path, Recognize, "IN", "OUT")
