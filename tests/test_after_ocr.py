"""The detector on pages that a print OCR has read, margin and all."""

import logging
from functools import cache

import numpy as np
import pytest
import shapely
from helpers import page_errors, page_xml, points
from hypothesis import given
from hypothesis import strategies as st
from ocrd_models.ocrd_page import parseString, to_xml
from PIL import Image

from ocrd_htrcore.geometry.boxes import bounds, box_outline
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.derivatives import BinarisedImage
from ocrd_htrcore.page.documents import write_page
from ocrd_htrcore.page.elements import is_note, lines_in, outline_of
from ocrd_htrcore.page.textlevels import text_in
from ocrd_marginalia.chain import Chain
from ocrd_marginalia.detection.yielding import give_way, intrusions_on

chain = cache(Chain)


def element(tag, name, box, text, inner="", reading='conf="0.6"'):
    equiv = f"<TextEquiv {reading}><Unicode>{text}</Unicode></TextEquiv>"
    return f'<{tag} id="{name}"><Coords points="{points(box_outline(*box))}"/>{inner}{equiv}</{tag}>'


def around(boxes):
    return bounds(np.reshape(boxes, (-1, 2)))


def region(name, rows, has_words=True, **reading):
    """`rows` are lists of a box and a text for each word."""
    texts, lines = [" ".join(text for _, text in row) for row in rows], []
    for k, row in enumerate(rows):
        words = "".join(element("Word", f"{name}_{k}_{n}", *word, **reading) for n, word in enumerate(row))
        lines.append(
            element("TextLine", f"{name}_{k}", around([box for box, _ in row]), texts[k], words * has_words, **reading)
        )
    return element(
        "TextRegion", name, around([box for row in rows for box, _ in row]), "\n".join(texts), "".join(lines)
    )


def order(*names):
    references = "".join(f'<RegionRefIndexed index="{k}" regionRef="{name}"/>' for k, name in enumerate(names))
    return f'<ReadingOrder><OrderedGroup id="o">{references}</OrderedGroup></ReadingOrder>'


def parsed(body, shape=(1700, 1250)):
    return parseString(page_xml(body, shape).encode(), silence=True)


def after_ocr(sample, **options):
    """Three lines run on into the first note, and the second note is two regions of nonsense."""
    rows = [[(bounds(line.outline), line.text.replace(" ", "_"))] for line in sample.zones[0].lines]
    for row, line in zip(rows[5:], sample.zones[1].lines, strict=False):
        row.append((bounds(line.outline) + (0, 8, 0, -8), "junk"))
    splinters = [region(f"s{k}", [[(bounds(line.outline), "junk")]]) for k, line in enumerate(sample.zones[2].lines)]
    return parsed(order("s0", "r", "s1") + region("r", rows, **options) + "".join(splinters))


def assert_consistent(document, folder):
    write_page(document, folder / "out.xml")
    assert page_errors(folder / "out.xml") == []


def test_nonsense_gives_way_to_the_notes_of_the_bare_scan(tmp_path, sample, caplog):
    document, bare = after_ocr(sample), parsed("")
    for own in document, bare:
        chain().annotate(own.get_Page(), Scan(sample.grey))
    (block, *notes), (_, *wanted) = document.get_Page().TextRegion, bare.get_Page().TextRegion
    assert [(note.Coords.points, text_in(note)) for note in notes] == [
        (note.Coords.points, text_in(note)) for note in wanted
    ]
    assert len(notes) == 2 and "junk" not in to_xml(document)
    assert text_in(block).split() == [line.text.replace(" ", "_") for line in sample.zones[0].lines]
    assert max(outline_of(part)[:, 0].max() for part in (block, *block.TextLine)) < 950
    assert any(record.levelno == logging.WARNING and "r_5 ('junk')" in record.message for record in caplog.records)
    assert_consistent(document, tmp_path)


def test_a_line_without_words_is_trimmed_and_read_again(tmp_path, sample):
    document = after_ocr(sample, has_words=False)
    chain().annotate(page := document.get_Page(), Scan(sample.grey))
    assert sum(map(is_note, page.TextRegion)) == 2 and "junk" not in to_xml(document)
    assert [text_in(line).split()[:3] for line in page.TextRegion[0].TextLine[5:8]] == [
        line.text.split()[:3] for line in sample.zones[0].lines[5:8]
    ]
    assert_consistent(document, tmp_path)


@pytest.mark.parametrize("options", [{"reading": 'index="0"'}, {"reading": "", "has_words": False}])
def test_checked_and_transcribed_lines_are_never_touched(sample, options, caplog):
    page = after_ocr(sample, **options).get_Page()

    def state():
        return [
            (line.Coords.points, text_in(line), len(line.Word)) for line in lines_in(page) if line.id.startswith("r_")
        ]

    before = state()
    chain().detector.annotate(page, Scan(sample.grey))
    assert state() == before and "no note is added over" in caplog.text


@given(st.lists(st.integers(1, 5), min_size=1, max_size=4), st.tuples(*[st.integers(0, 260)] * 2), st.integers(1, 90))
def test_giving_way_keeps_all_other_words_and_all_levels_in_agreement(tmp_path_factory, counts, span, depth):
    rows = [
        [((50 * n + 5, 20 * k + 5, 50 * n + 45, 20 * k + 22), f"w{k}{n}") for n in range(count)]
        for k, count in enumerate(counts)
    ]
    document, ink = parsed(order("r") + region("r", rows)), shapely.box(min(span), 0, max(span) + 1, depth)
    page = document.get_Page()
    give_way(intrusions_on(ink, page.TextRegion, page), ink, page)
    kept = [text for row in rows for box, text in row if shapely.box(*box).intersection(ink).area <= 340]
    assert [word for own in page.TextRegion for word in text_in(own).split()] == kept
    assert (page.ReadingOrder is not None) == bool(kept)
    assert_consistent(document, tmp_path_factory.getbasetemp())


@pytest.mark.parametrize(
    ("features", "is_written"), [("cropped,binarized", True), ("binarized", False), ("cropped", False)]
)
def test_a_binarised_image_outlasts_a_wider_border(tmp_path, sample, features, is_written):
    border = '<Border><Coords points="50,50 940,50 940,1600 50,1600"/></Border>'
    page, scan = (
        parsed(f'<AlternativeImage filename="old.png" comments="{features}"/>{border}').get_Page(),
        Scan(sample.grey),
    )
    image = BinarisedImage(page)
    chain().detector.annotate(page, scan)
    image.restore(scan, tmp_path / "new.png")
    assert (tmp_path / "new.png").exists() == is_written
    assert [own.comments for own in page.AlternativeImage] == [features] * ("binarized" in features)
    if is_written:
        with Image.open(tmp_path / "new.png") as written:
            assert (written.size, written.mode) == (tuple(np.ptp(outline_of(page.Border), axis=0)), "1")
