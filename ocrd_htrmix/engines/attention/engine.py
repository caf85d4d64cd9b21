"""The attention engine: reads the words that a line has, or else those that the word splitter finds."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, takewhile
from typing import cast

import cv2
import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.imaging.pixels import rescale
from ocrd_htrcore.networks.inference import prepare_for_inference
from ocrd_htrcore.networks.store import StoredModel
from ocrd_htrcore.runtime.devices import autocast

from ...decoding.alphabet import Alphabet
from ...decoding.reading import Glyph, Reading, compose, mean_confidence
from ..ctc.network import WordNet
from ..ctc.words import BETWEEN_SPACES, WordSplitter
from ..interface import Engine, Passage, Spans
from ..model import Model
from .network import END, HEIGHT, START, WIDTH, AttentionNetwork

_BATCH = 32
_INK = 100


class AttentionEngine(Engine):
    """Reads a line word by word."""

    reads_words = True

    def __init__(self, name: str, model: Model, splitter: StoredModel, device: str) -> None:
        self.name, self.format, self._alphabet = name, model.format, model.alphabet
        self._network = prepare_for_inference(cast(AttentionNetwork, model.networks[0]), device)
        self._splitter = WordSplitter(splitter, device, BETWEEN_SPACES)

    def read(self, passages: Sequence[Passage]) -> list[tuple[str, list[Reading]]]:
        return [(self.name, self.read_lines(passage.inks, passage.words)) for passage in passages]

    def read_lines(self, inks: Sequence[Pixels], words: Sequence[Spans] = ()) -> list[Reading]:
        given = words or [[] for _ in inks]
        lines = [(ink, spans or self._split(ink)) for ink, spans in zip(inks, given, strict=True)]
        crops = [ink[:, start:end] for ink, spans in lines for start, end in spans]
        read, readings = iter(read_words(self._network, self._alphabet, crops)), []
        for (_, spans), own in zip(lines, given, strict=True):
            glyphs: list[Glyph] = []
            for (start, end), word in zip(spans, islice(read, len(spans)), strict=True):
                glyphs += [*(replace(glyph, column=glyph.column + start) for glyph in word), Glyph(" ", 1, end)]
            readings.append(Reading(tuple(glyphs[:-1]), mean_confidence(glyphs), follows_words=bool(own)))
        return readings

    def _split(self, ink: Pixels) -> Spans:
        scale = WordNet.height / len(ink)
        return [(int(start / scale), int(end / scale) + 1) for start, end in self._splitter([rescale(ink, scale)])[0]]


def word_batch(inks: Sequence[Pixels], network: AttentionNetwork) -> Tensor:
    batch = np.zeros((len(inks), HEIGHT, WIDTH, 1), np.uint8)
    for slot, ink in zip(batch, inks, strict=True):
        if network.stretches:  # such a network knows words that fill their image
            _, top, _, height = cv2.boundingRect((ink > _INK).astype(np.uint8))
            ink = ink[max(0, top - 1) : top + height + 1] if height else ink
        width = _width_of(ink, network)
        slot[:, :width, 0] = np.asarray(Image.fromarray(ink).resize((width, HEIGHT), Image.Resampling.BICUBIC))
    return 1 - torch.from_numpy(batch).to(next(network.parameters()).device).permute(0, 3, 1, 2) / 127.5


def _width_of(ink: Pixels, network: AttentionNetwork) -> int:
    return WIDTH if network.stretches else int(np.clip(ink.shape[1] * HEIGHT / len(ink), 2, WIDTH))


@torch.inference_mode()
def read_words(network: AttentionNetwork, alphabet: Alphabet, inks: Sequence[Pixels]) -> list[tuple[Glyph, ...]]:
    """At least one glyph for each word."""
    words = []
    for first in range(0, len(inks), _BATCH):
        batch = inks[first : first + _BATCH]
        images = word_batch(batch, network)
        with autocast(images.device):
            scores, looks = network(images)
        odds = scores.softmax(2, torch.float32).cpu()
        odds[:, :, START] = odds[:, 0, END] = 0
        places = (looks.float().cpu() @ torch.linspace(0, WIDTH, looks.shape[2])).cummax(1).values.tolist()
        confidences, classes = (values.tolist() for values in odds.max(2))
        for k, ink in enumerate(batch):
            width = _width_of(ink, network)
            columns = (min(place / width, 1) * ink.shape[1] for place in places[k])
            texts = (alphabet[number] for number in takewhile(lambda number: number != END, classes[k]))
            words.append(compose(map(Glyph, texts, confidences[k], columns)))
    return words
