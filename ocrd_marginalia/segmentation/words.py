"""The default word splitter: a tiny CTC network that only tells letters, spaces and punctuation apart."""

import re
import unicodedata
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ocrd_htrmix.arrays import Pixels
from ocrd_htrmix.decoding.alignment import glyph_spans
from ocrd_htrmix.decoding.reading import Glyph, compose, text_of
from ocrd_htrmix.decoding.search import best_path
from ocrd_htrmix.engines.batches import MARGIN, frame_probabilities
from ocrd_htrmix.hardware import prepare_for_inference
from ocrd_htrmix.networks.blocks import convolution
from ocrd_htrmix.networks.ctc import LineNetwork
from ocrd_htrmix.store import StoredModel
from ocrd_htrmix.text import Alphabet

SHAPES = Alphabet("x .")
WORD = re.compile(r"x+|\.")  # in a string of shapes; punctuation stands alone
_INK = 128
_PUNCTUATION = re.compile(r"[.,;:!?/()«»\"]|-$")


def shapes_of(text: str) -> str:
    bare = "".join(character for character in text if not unicodedata.category(character).startswith("M"))
    return re.sub(r"[^ .]", "x", _PUNCTUATION.sub(".", bare))


class WordNet(LineNetwork):
    height = 40
    stride = 4

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(
            convolution(1, 16, 2, kernel=4), convolution(16, 32, 2), convolution(32, 32, (2, 1))
        )
        self.project = nn.Conv2d(32, 64, (5, 1))
        # Wide enough a view to compare a gap with those around it.
        self.context = nn.ModuleList(
            nn.Sequential(nn.Conv2d(64, 64, (1, 3), 1, (0, reach), (1, reach)), nn.BatchNorm2d(64), nn.ReLU())
            for reach in (1, 1, 2, 4, 8, 16, 1)
        )
        self.classify = nn.Linear(64, len(SHAPES))

    def heads(self, lines: Tensor) -> list[Tensor]:
        columns = self.project(self.features(lines))
        for block in self.context:
            columns = columns + block(columns)
        return [self.classify(columns[:, :, 0].transpose(1, 2))]


class LearnedWords:
    def __init__(self, model: StoredModel, device: torch.device) -> None:
        network = WordNet()
        model.load_into(network)
        self._network = prepare_for_inference(network, device)

    def __call__(self, inks: Sequence[Pixels]) -> list[list[tuple[int, int]]]:
        """For each line, the columns where its words start and end."""
        lines = []
        for ink, frames in zip(inks, frame_probabilities(self._network, inks), strict=True):
            tokens = best_path(frames)
            glyphs = compose(
                Glyph(SHAPES[number], 1, (frame + 0.5) * WordNet.stride - MARGIN) for number, frame in tokens
            )
            spans = glyph_spans(ink, glyphs)
            words = [(spans[word.start()][0], spans[word.end() - 1][1]) for word in WORD.finditer(text_of(glyphs))]
            lines.append([(start, end) for start, end in words if ink[:, start:end].max(initial=0) > _INK])
        return lines
