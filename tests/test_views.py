import numpy as np
import pytest
from helpers import cer
from hypothesis import given
from hypothesis import strategies as st

from ocrd_htrmix.catalog.loading import load_engine
from ocrd_htrmix.catalog.options import Options
from ocrd_htrmix.decoding.reading import Glyph, Reading
from ocrd_htrmix.decoding.search import LanguageScorer
from ocrd_htrmix.engines.ctc.views import View, further_views, likeliest
from ocrd_htrmix.engines.interface import Passage


@given(st.integers(10, 190), st.sampled_from(further_views(np.zeros((40, 20)), 0)))
def test_a_letter_in_a_view_gets_its_column_in_the_line(column, view):
    ink = np.zeros((40, 200), np.uint8)
    ink[20:26, column - 1 : column + 2] = 255
    seen = view.of(ink)
    glyphs = (Glyph("i", 1, np.average(np.arange(seen.shape[1]), weights=seen.sum(0))),)
    reading = view.in_line(Reading(glyphs, 1, rivals=([(-1, glyphs)],)))
    assert len(seen) == 40 and reading.glyphs[0].column == pytest.approx(column, abs=0.5)
    assert reading.rivals == ([(-1, reading.glyphs)],)


def test_short_and_doubtful_lines_get_the_most_views():
    counts = [len(further_views(np.zeros((40, width)), sure)) for width in (100, 800) for sure in (0.99, 0.8, 0.6)]
    assert counts == [0, 2, 5, 0, 0, 1]


def test_the_reading_wins_that_the_views_favour_together():
    tables = [np.array([[0, share, 1 - share]]) for share in (0.6, 0.55, 0.05)]
    assert likeliest(tables, [[1], [1], [2]], LanguageScorer([])) == 2
    assert likeliest(tables[::-1], [[2], [1], [1]], LanguageScorer([])) == 0


def test_words_that_were_cut_at_the_wrong_scale_are_read_better_for_the_views(sample):
    reader, lines = load_engine(Options("cursive", language="fr")), [x for zone in sample.zones[1:] for x in zone.lines]
    inks = [View(0.5, 0.6).of(reader.format.cut(sample.grey, x.outline, x.baseline).ink) for x in lines]

    def error(wants_views):
        ((_, readings),) = reader.read([Passage(inks, wants_views=wants_views)])
        assert all(reading.glyphs[-1].column < ink.shape[1] for reading, ink in zip(readings, inks, strict=True))
        return cer(" ".join(line.text for line in lines), " ".join(reading.text for reading in readings))

    assert error(True) < error(False) / 2
