"""`htrmix align`."""

from pathlib import Path

import numpy as np
from helpers import assert_valid, invoke, snapshot, write_corrections
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from rapidfuzz.distance import Levenshtein

from ocrd_htrcore.groundtruth.lines import import_lines
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.text.normalization import Normalization
from ocrd_htrmix.aligning.distance import costs_by_end
from ocrd_htrmix.aligning.edition import read_edition
from ocrd_htrmix.aligning.letters import Letters
from ocrd_htrmix.aligning.placing import place_lines
from ocrd_htrmix.cli import main as htrmix
from ocrd_marginalia.book.book import Book
from ocrd_marginalia.book.corrections import take_corrections

WORDS = [
    "in",
    "principio",
    "erat",
    "verbum",
    "et",
    "apud",
    "deum",
    "omnia",
    "per",
    "ipsum",
    "facta",
    "sunt",
    "sine",
    "nihil",
    "quod",
    "vita",
    "lux",
    "hominum",
    "tenebris",
]


def book_of(seed, count=30):
    chance = np.random.default_rng(seed)
    return [" ".join(chance.choice(WORDS, chance.integers(6, 10))) for _ in range(count)]


def misread(lines, seed, rate=0.08):
    chance = np.random.default_rng(seed)
    return [
        "".join(own if chance.random() > rate else chance.choice(["", "n", "ii"]) for own in line) for line in lines
    ]


@given(st.integers(0, 999), st.sampled_from([" ", "\n"]), st.integers(3, 20))
@settings(max_examples=15)
def test_misread_lines_get_their_text_and_skipped_ones_none(seed, joint, first):
    lines = book_of(seed)
    texts = place_lines(misread(lines, seed), joint.join(lines[:first] + lines[first + 4 :]))
    assert texts[first : first + 4] == [None] * 4
    assert (
        sum(map(bool, texts)) >= 20
        and sum(text not in (None, line) for text, line in zip(texts, lines, strict=True)) <= 2
    )


@given(st.lists(st.text("ab .-\u0303ꝯ", max_size=30), max_size=6), st.text("ab .-\n\u0303ꝯ", max_size=90))
def test_whatever_is_placed_is_a_part_of_the_transcription(readings, transcription):
    texts = place_lines(readings, transcription)
    assert len(texts) == len(readings)
    assert all(
        Letters.of(text).text.replace(".", "") in Letters.of(transcription).text.replace(".", "")
        for text in texts
        if text
    )


@given(st.text("abc", min_size=1, max_size=9), st.text("abc", max_size=14))
def test_the_costs_are_edit_distances(reading, text):
    costs = costs_by_end(Letters.of(reading), text, np.zeros(len(text) + 1))
    assert costs.tolist() == [
        min(Levenshtein.distance(reading, text[start:end]) for start in range(end + 1)) for end in range(len(text) + 1)
    ]


def test_notes_headings_and_another_order_do_not_disturb():
    lines = book_of(1)
    readings = [*lines[:10], "Capitulum secundum de baptista", "nota", *lines[10:]]
    assert place_lines(readings, " ".join(lines[15:] + lines[:15])) == [*lines[:10], None, None, *lines[10:]]


def test_abbreviations_are_expanded_and_words_parted_as_the_scribe_did():
    readings = [
        "Et ꝓbum ĩ iudiciis ueracẽ ⁊ cõplana-",
        "torẽ rixaꝵ diuitẽ ⁊ opulentũ Crok noĩatũ",
        "q̃ pͥmũ fortalicium fecit ĩ Boemia",
    ]
    edition = "Et probum in iudiciis veracem et complanatorem rixarum, divitem et opu-\n"
    edition += "lentum Crok nominatum, qui primum fortalicium fecit in Boemia"
    assert place_lines(readings, edition) == [
        "Et probum in iudiciis veracem et complana-",
        "torem rixarum, divitem et opulentum Crok nominatum,",
        "qui primum fortalicium fecit in Boemia",
    ]


def test_another_book_with_one_formula_in_common_gets_nothing():
    lines, other = book_of(1), [line[::-1] for line in book_of(2)]
    assert not any(place_lines(lines, " ".join(other[:9] + lines[:1] + other[9:])))


def test_tei_gives_what_the_scribe_wrote(tmp_path):
    body = (
        "<p>in <choice><expan>principio</expan><abbr>pͥncipio</abbr></choice>"
        "<note>a gloss</note>\n erat ver<lb break='no'/>bum"
        "<supplied>,</supplied> <app><lem>et</lem><rdg>at</rdg></app><!-- c --> <gap/></p><p>deum</p>"
    )
    (tmp_path / "a.xml").write_text(
        f'<TEI xmlns="t"><teiHeader>Title</teiHeader><text>{body}</text></TEI>', encoding="utf-16"
    )
    assert read_edition(tmp_path / "a.xml") == "in pͥncipio erat ver\nbum et \ufffd\ndeum\na gloss"


def test_the_placed_lines_are_ground_truth_and_a_checked_one_stays(read_book, sample):
    (reading,) = read_book.glob("OCR-D-OCR/*.xml")
    for line in (tree := etree.parse(reading)).find(".//{*}TextRegion").findall("{*}TextLine")[8:]:  # they repeat
        line.getparent().remove(line)
    tree.write(reading)
    truth, book = [line.text for line in sample.zones[0].lines[:8]], Book.open(read_book, "OCR-D-OCR")
    page = book.read("p1")
    take_corrections(
        write_corrections(Path("c.json"), page, {page.regions[0].lines[1]: "checked by a person"}), book, "OCR-D-GT"
    )
    Path("edition.txt").write_text(" ".join(truth), encoding="utf-8-sig")
    before = snapshot(read_book / "OCR-D-OCR") | snapshot(read_book / "OCR-D-GT")
    for _ in range(2):
        assert "Placed 7 of 13 lines" in invoke(htrmix, "align", "edition.txt", "-I", "OCR-D-OCR").stdout
    invoke(htrmix, "align", "edition.txt", "-I", "OCR-D-OCR", "-g", "p1", "-o", "folder")
    for source in Source(read_book, "OCR-D-ALIGNED"), Source(Path("folder")):
        texts = [line.text for line in import_lines([source], Normalization()).samples]
        assert sorted(texts) == sorted([truth[0], "checked by a person", *truth[2:]])
    assert_valid(read_book / "OCR-D-ALIGNED")
    assert snapshot(read_book / "OCR-D-OCR") | snapshot(read_book / "OCR-D-GT") == before


def test_bad_input_is_named_and_nothing_is_written(read_book):
    Path("other.txt").write_text(" ".join(book_of(0)))
    Path("old.txt").write_bytes("béne".encode("cp1252"))
    before = snapshot(read_book)
    for arguments, message in [
        (["other.txt"], "other.txt: none of its text is in mets.xml"),
        (["old.txt"], "old.txt: not UTF-8"),
        (["in.xml"], "in.xml: is no TEI"),
        (["other.txt", "-O", "IN"], "-O IN: needs a valid name of a new group"),
        (["other.txt", "-g", "p9"], "has no page p9"),
    ]:
        assert message in invoke(htrmix, "align", *arguments, "-I", "OCR-D-OCR", fails=True).output
    assert snapshot(read_book) == before
