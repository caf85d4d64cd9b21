import numpy as np
import pytest
import torch
from helpers import cer
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageFont

from ocrd_htrmix.catalog.loading import load_engine
from ocrd_htrmix.catalog.options import Options
from ocrd_htrmix.decoding.reading import Glyph
from ocrd_htrmix.synthesis.scribe import School, Scribe
from ocrd_htrmix.synthesis.splicing import ReadLine, TypeCase, short_pieces
from ocrd_htrmix.synthesis.typeface import Typeface, slant_of
from ocrd_htrmix.training.augment import augmented

GREYS = {"a": 200, "b": 220, "c": 240, " ": 0}
words = st.lists(st.text("abc", min_size=1, max_size=5), min_size=1, max_size=8).map(" ".join)


def bars(text, reading=None):
    """A line in which each letter is a bar of its own grey."""
    ink = np.zeros((48, 16 * len(text)), np.uint8)
    for k, letter in enumerate(text):
        ink[12:36, 16 * k + 5 : 16 * k + 11] = GREYS[letter]
    return ReadLine(ink, text, tuple(Glyph(letter, 1, 16 * k + 8) for k, letter in enumerate(reading or text)))


def letters_in(ink):
    row = ink[24].astype(int)
    starts = np.flatnonzero(np.diff(row, prepend=0) > 100)
    return "".join(min(GREYS, key=lambda letter: abs(GREYS[letter] - row[start + 2])) for start in starts)


@given(words, st.integers(0, 99))
def test_short_pieces_show_their_own_words(text, seed):
    pieces = short_pieces(bars(text), np.random.default_rng(seed))
    assert " ".join(piece for piece, _ in pieces) == text
    assert all(letters_in(ink) == piece.replace(" ", "") and piece.count(" ") < 3 for piece, ink in pieces)


def test_a_space_that_the_network_missed_is_not_cut():
    pieces = short_pieces(bars("abc abc abc abc abc", "abccabccabccabccabc"), np.random.default_rng(0))
    assert pieces == []


@given(words, st.integers(0, 99))
def test_a_spliced_line_shows_its_text(text, seed):
    case, spare = TypeCase([bars("aab ba b abba")]), TypeCase([bars("cc ac c")])
    spliced, ink = case.set(f"{text} xyz", spare, np.random.default_rng(seed))
    assert spliced == text and letters_in(ink) == text.replace(" ", "")


@given(st.floats(-0.3, 1.2))
def test_the_slant_of_strokes_is_found(slant):
    x, y = np.meshgrid(np.arange(0, 200, 20), np.arange(60))
    assert slant_of((x + slant * y).ravel(), y.ravel()) == pytest.approx(slant, abs=0.05)


def test_invented_scribes_differ_and_write_legibly(tmp_path):
    (tmp_path / "font.ttf").write_bytes(ImageFont.load_default(20).font_bytes)
    school, text = School([Typeface(tmp_path / "font.ttf")], [], (0, 0.6), 0.5), "habe ich den Brief erhalten"
    scribes = [Scribe(school, np.random.default_rng(seed)) for seed in range(6)]
    inks = [scribe.write(text, 40) for scribe in scribes]
    readings = load_engine(Options("cursive")).read_lines(inks)
    assert len({ink.shape for ink in inks}) > 3 and np.mean([cer(text, r.text) for r in readings]) < 0.1
    assert scribes[0].write("\u4e00", 40) is None


@given(st.lists(st.integers(1, 300), min_size=1, max_size=5), st.integers(0, 99))
def test_augmented_lines_stay_in_their_columns_and_repeat_with_the_seed(widths, seed):
    inks = [np.full((48, width), 255, np.uint8) for width in widths]
    new = [max(4, width * 5 // 6) for width in widths]
    first, second = (augmented(inks, new, (40, 320), 8, np.random.default_rng(seed), torch.device("cpu")) for _ in "12")
    assert torch.equal(first, second) and first.min() >= 0 and first.max() <= 1
    for line, width in zip(first[:, 0], new, strict=True):
        assert not line[:, :8].any() and not line[:, 8 + width :].any()
        assert width < 20 or line[15:25, 8 : 8 + width].mean() > 0.3
