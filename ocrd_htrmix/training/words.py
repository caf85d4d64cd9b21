"""Cuts transcribed lines into words by CTC alignment, and trains an attention network on them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from ocrd_htrcore.arrays import Floats
from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.groundtruth.selection import grouped
from ocrd_htrcore.imaging.pixels import rescale
from ocrd_htrcore.runtime.console import progress_bar

from ..catalog.loading import load_auto
from ..catalog.options import Options
from ..decoding.alignment import forced_alignment, glyph_spans
from ..decoding.alphabet import Alphabet, decompose
from ..decoding.reading import Glyph
from ..engines.attention.engine import word_batch
from ..engines.attention.network import END, LONGEST_WORD, AttentionNetwork
from ..engines.ctc.engine import CtcEngine
from .augment import augmented
from .ctc import ctc_loss

_COLUMNS_A_WORD = 200  # what a word costs, in columns of a line network's batch
_LINES_AT_ONCE = 128


def cut_words(samples: Sequence[Sample], device: str = "auto") -> list[Sample]:
    """Each manuscript is aligned by the bundled model that reads it best."""
    auto, words = load_auto(Options(device=device)), []
    with progress_bar("aligning words", len(samples)) as advance:
        for lines in grouped(samples, lambda sample: sample.manuscript).values():
            inks = [rescale(line.ink, auto.format.height / len(line.ink)) for line in lines]
            aligner = auto.model_for(inks)
            for first in range(0, len(lines), _LINES_AT_ONCE):
                chunk = slice(first, first + _LINES_AT_ONCE)
                for line, ink, (frames,) in zip(lines[chunk], inks[chunk], aligner.frames(inks[chunk]), strict=True):
                    words += _words_of(line, aligner, frames, line.ink.shape[1] / ink.shape[1])
                    advance()
    return [word for word in words if word.ink.shape[1] > 3 and len(decompose(word.text)) <= LONGEST_WORD]


def _words_of(line: Sample, aligner: CtcEngine, frames: Floats, scale: float) -> list[Sample]:
    classes, texts = aligner.alphabet.encode(line.text), line.text.split()
    places = forced_alignment(frames, classes)
    if places is None or not all(map(aligner.alphabet.encode, texts)):
        return []
    columns = aligner.column(places) * scale
    glyphs = [Glyph(aligner.alphabet[number], 1, column) for number, column in zip(classes, columns, strict=True)]
    spans = glyph_spans(line.ink, glyphs)
    spaces = [-1, *(k for k, glyph in enumerate(glyphs) if glyph.text == " "), len(glyphs)]
    return [
        replace(line, text=text, ink=line.ink[:, spans[before + 1][0] : spans[after - 1][1]])
        for text, before, after in zip(texts, spaces, spaces[1:], strict=False)
    ]


class WordBatches:
    """Cross entropy on augmented words, and a CTC loss on the encoder where the network has a head for it."""

    def __init__(self, samples: Sequence[Sample], alphabet: Alphabet, columns: int, seed: int) -> None:
        self._samples, self._labels = samples, [alphabet.encode(sample.text) for sample in samples]
        self.per_epoch = max(1, len(samples) * _COLUMNS_A_WORD // columns)
        self._size = min(len(samples), max(1, columns // _COLUMNS_A_WORD))
        self._order = lru_cache(2)(lambda epoch: np.random.default_rng([seed, epoch, 1]).permutation(len(samples)))

    def __call__(self, network: nn.Module, number: int, random: np.random.Generator) -> Tensor:
        network = cast(AttentionNetwork, network)
        epoch, place = divmod(number, self.per_epoch)
        batch = self._order(epoch)[place * self._size :][: self._size].tolist()
        inks = [self._samples[k].ink for k in batch]
        widths = [int(ink.shape[1] * random.uniform(0.85, 1.2)) + 4 for ink in inks]
        worn = augmented(inks, widths, (len(inks[0]), max(widths)), 0, random, torch.device("cpu"))
        inks = [ink[0, :, :width] for ink, width in zip((255 * worn).byte().numpy(), widths, strict=True)]
        columns, labels = network.encode(word_batch(inks, network)), [self._labels[k] for k in batch]
        rows = [torch.tensor([*label, END], device=columns.device) for label in labels]
        truth = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)
        scores, _ = network.Prediction(columns, truth.clamp(min=0))
        loss = nn.functional.cross_entropy(scores.float().flatten(0, 1), truth.flatten(), ignore_index=-1)
        if network.early_classify is None:
            return loss
        return loss + 0.5 * ctc_loss(network.early_classify(columns), labels) / sum(map(len, rows))
