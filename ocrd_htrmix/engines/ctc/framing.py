"""How line images go into a CTC network, and where its frames lie in them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ocrd_htrcore.arrays import Floats, Pixels
from ocrd_htrcore.networks.graphs import Inference

from ...decoding.alphabet import Alphabet
from ...decoding.greedy import characters_of, greedy
from ...decoding.reading import Glyph, compose

WIDTH_STEP = 64  # each new shape costs the CPU a new kernel


@dataclass(frozen=True)
class Framing:
    """The defaults are those of our own networks."""

    height: int = 40
    stride: int = 4  # columns for each frame
    margin: int = 8  # blank columns before a line, and at least as many after it

    def column(self, frames: Floats) -> Floats:
        """Where in the line image the middle of each frame lies."""
        return (frames + 0.5) * self.stride - self.margin


OWN_FRAMING = Framing()


@dataclass(frozen=True)
class LineScorer:
    """A line network that is ready to read, in torch or as a graph."""

    framing: Framing
    posteriors: Callable[[Sequence[Pixels]], list[Floats]]  # for each line, an array of frames by classes

    @classmethod
    def of_graph(cls, graph: Inference) -> "LineScorer":
        def posteriors(ink: Pixels) -> Floats:
            """Line by line, since a graph rounds all lines of a batch to one scale."""
            margin = OWN_FRAMING.margin
            return graph(stacked([ink], padded_width(ink.shape[1], margin), margin))[0][0]

        return cls(OWN_FRAMING, lambda inks: list(map(posteriors, inks)))


def padded_width(width: int, margin: int) -> int:
    """Depends on the line alone, so that its reading does not change with its batch neighbours."""
    return -(-(width + 2 * margin) // WIDTH_STEP) * WIDTH_STEP


def stacked(inks: Sequence[Pixels], width: int, margin: int) -> Floats:
    batch = np.zeros((len(inks), inks[0].shape[0], width, 1), np.float32)
    for row, ink in zip(batch, inks, strict=True):
        np.divide(ink, 255, row[:, margin : margin + ink.shape[1], 0], dtype=np.float32)
    return batch.transpose(0, 3, 1, 2)


def greedy_glyphs(framing: Framing, alphabet: Alphabet, posteriors: Floats, zoom: float = 1) -> tuple[Glyph, ...]:
    """Each glyph at the column where it begins, in a line image `zoom` times as large as the network saw it."""
    hypothesis = greedy(posteriors)
    assert hypothesis.onsets is not None
    return compose(characters_of(hypothesis, alphabet, framing.column(hypothesis.onsets) * zoom))
