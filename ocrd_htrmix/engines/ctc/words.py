"""The word splitter: a tiny CTC network that only tells letters, spaces and punctuation apart."""

import re
import unicodedata
from collections.abc import Sequence

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.networks.graphs import graph_of
from ocrd_htrcore.networks.store import StoredModel

from ...decoding.alignment import glyph_spans
from ...decoding.alphabet import Alphabet
from ...decoding.reading import text_of
from ..interface import Spans
from .framing import LineScorer, greedy_glyphs

SHAPES = Alphabet("x .")
WORD = re.compile(r"x+|\.")  # in a string of shapes; punctuation stands alone
BETWEEN_SPACES = re.compile(r"[x.]+")
_INK = 128
_PUNCTUATION = re.compile(r"[.,;:!?/()«»\"]|-$")


def shapes_of(text: str) -> str:
    bare = "".join(character for character in text if not unicodedata.category(character).startswith("M"))
    return re.sub(r"[^ .]", "x", _PUNCTUATION.sub(".", bare))


class WordSplitter:
    """Finds the words in line images, without reading them."""

    def __init__(self, model: StoredModel, device: str, word: re.Pattern[str] = WORD) -> None:
        graph = graph_of(model, "weights", device)
        self._scorer, self._word = LineScorer.of_graph(graph) if graph else _in_torch(model, device), word

    def __call__(self, inks: Sequence[Pixels]) -> list[Spans]:
        """For each line, the columns where its words start and end."""
        lines: list[Spans] = []
        for ink, frames in zip(inks, self._scorer.posteriors(inks), strict=True):
            glyphs = greedy_glyphs(self._scorer.framing, SHAPES, frames)
            spans = glyph_spans(ink, glyphs)
            words = [
                (spans[word.start()][0], spans[word.end() - 1][1]) for word in self._word.finditer(text_of(glyphs))
            ]
            lines.append([(start, end) for start, end in words if ink[:, start:end].max(initial=0) > _INK])
        return lines


def _in_torch(model: StoredModel, device: str) -> LineScorer:
    from .batches import scorer_in_torch
    from .network import WordNet

    model.load_into(network := WordNet(len(SHAPES)))
    return scorer_in_torch(network, device)
