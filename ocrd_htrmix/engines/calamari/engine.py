"""Runs checkpoints through Calamari itself, one line at a time: in a batch, its result depends on the neighbours."""

from collections.abc import Sequence

import numpy as np

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.imaging.lineformat import LineFormat
from ocrd_htrcore.text.normalization import clean

from ...decoding.alignment import spread_over_ink
from ...decoding.reading import Glyph, Reading, compose, text_of
from ..interface import Engine
from .checkpoints import Checkpoints
from .keras import calamari_predictor


class CalamariEngine(Engine):
    """Has Calamari normalise, read and vote."""

    def __init__(self, checkpoints: Checkpoints, device: str) -> None:
        self.name, self._predictor = checkpoints.name, calamari_predictor(checkpoints, device)
        self._channels, self.format = checkpoints.channels, LineFormat(0, is_bitonal=checkpoints.is_bitonal)

    def read_lines(self, inks: Sequence[Pixels]) -> list[Reading]:
        lines = [255 - ink if self._channels == 1 else np.dstack([255 - ink] * self._channels) for ink in inks]
        readings = []
        for ink, sample in zip(inks, self._predictor.predict_raw(lines) if lines else [], strict=True):
            result = sample.outputs[1]
            confidence = min(1.0, float(result.avg_char_probability))
            glyphs = compose(
                Glyph(best.char, min(1.0, float(best.probability)), (place.global_start + place.global_end) / 2)
                for place in result.positions
                if (best := place.chars[0]).char
            )
            if text_of(glyphs) != clean(result.sentence):  # its text processors changed the characters or their order
                glyphs = spread_over_ink(ink, result.sentence, confidence)
            readings.append(Reading(glyphs, confidence))
        return readings
