"""Runs kraken's recognition models through kraken, one line at a time, as `kraken ocr` does by default."""

import logging
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.runtime.errors import InputError

from ...decoding.reading import Glyph, Reading, compose, mean_confidence
from ..interface import Engine
from .files import COREML, KrakenModel
from .lines import KrakenFormat

_LONGEST_CAUSE = 200  # kraken lists every tensor that does not fit


class KrakenEngine(Engine):
    """Decodes greedily with kraken's own network and codec."""

    format: KrakenFormat

    def __init__(self, model: KrakenModel, device: str) -> None:
        self.name, self._device = model.name, device
        with _loading(model):
            from kraken.configs import RecognitionInferenceConfig
            from kraken.models import load_coreml, load_safetensors

            # Both hold data only. kraken's training checkpoints are pickles, and never get here.
            load = load_coreml if model.file.suffix == COREML else load_safetensors
            if not (networks := load(model.file, tasks=["recognition"])):
                raise ValueError("it needs a newer kraken")
            self._network: Any = networks[0]
            if self._network.codec is None:
                raise ValueError("it has no alphabet")
            self._network.eval()
            self._settings = RecognitionInferenceConfig()
        self._network.to(device, torch.float32)
        self.format = KrakenFormat(
            0,
            shape=tuple(self._network.input[1:]),
            padding=self._settings.padding,
            boxes=self._network.seg_type == "bbox",
            legacy=bool(self._network.use_legacy_polygons),
        )

    def read_lines(self, inks: Sequence[Pixels]) -> list[Reading]:
        return [Reading(glyphs, mean_confidence(glyphs)) for glyphs in map(self._glyphs, inks)]

    @torch.inference_mode()
    def _glyphs(self, ink: Pixels) -> tuple[Glyph, ...]:
        from kraken.lib.bidi import get_display_map

        if ink.min() == ink.max():
            return ()
        width = ink.shape[1]
        line = torch.tensor(ink, device=self._device).permute(2, 0, 1).reshape(1, self.format.shape[0], -1, width)
        scores, frames = self._network.nn(line.contiguous() / 255, torch.tensor([width]))
        (labels,) = self._settings.decoder(scores.softmax(1).squeeze(2).cpu(), frames)
        if not (found := self._network.codec.decode(labels)):
            return ()
        stride = width / int(frames[0])
        text, order = get_display_map("".join(character for character, *_ in found), None)
        return compose(
            Glyph(unicodedata.normalize("NFC", character), float(confidence), (first + last + 1) / 2 * stride)
            for character, (_, first, last, confidence) in zip(text, (found[k] for k in order), strict=True)
        )


@contextmanager
def _loading(model: KrakenModel) -> Iterator[None]:
    """Errors in one line, and none of Core ML's remarks on the versions of libraries that it does not use here."""
    logging.getLogger("coremltools").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except ImportError as error:
        raise InputError(f"model {model.file}: needs kraken 7.1 (the extra 'kraken'): {error}") from None
    except Exception as error:  # a damaged file can fail anywhere in kraken
        cause = " ".join(str(error).replace(str(model.file), model.file.name).split())[:_LONGEST_CAUSE]
        raise InputError(f"model {model.file}: kraken cannot load it: {cause}") from None
