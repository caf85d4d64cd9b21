"""Corrects doubtful words with a masked language model, as Cheng et al. 2024 propose."""

import math
from dataclasses import replace

import torch

from ..foreign.hub import loading_from_hub
from .reading import Glyph, Reading, text_of

_DOUBTFUL = 0.9
_MOST_CANDIDATES = 4
_WEIGHT = 0.2


class MaskedCorrector:
    """Chooses only among the recogniser's own alternatives, one glyph a word."""

    def __init__(self, name: str, device: torch.device) -> None:
        with loading_from_hub(f"masked model {name}", "bert") as transformers:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model = transformers.AutoModelForMaskedLM.from_pretrained(name, trust_remote_code=False)
        self._model = model.to(device).eval()

    def correct(self, reading: Reading) -> Reading:
        glyphs = list(reading.glyphs)
        for word in reading.word_ranges():
            swaps = [
                (math.log(probability / glyphs[k].confidence), k, Glyph(text, probability, glyphs[k].column))
                for k in word
                if 0 < glyphs[k].confidence < _DOUBTFUL
                for text, probability in glyphs[k].alternatives
                if text[0].isalnum() and glyphs[k].text[0].isalnum()
            ]
            swaps = sorted(swaps, key=lambda swap: -swap[0])[:_MOST_CANDIDATES]
            if swaps:
                options = [(0.0, glyphs)] + [(odds, [*glyphs[:k], new, *glyphs[k + 1 :]]) for odds, k, new in swaps]
                glyphs = max(options, key=lambda option: option[0] + _WEIGHT * self._likelihood(option[1], word))[1]
        return reading if text_of(glyphs) == reading.text else replace(reading, glyphs=tuple(glyphs), original=reading)

    @torch.no_grad()
    def _likelihood(self, glyphs: list[Glyph], word: range) -> float:
        """Of the word's pieces from left to right, each with itself and the later ones masked."""
        start, end = len(text_of(glyphs[: word.start])), len(text_of(glyphs[: word.stop]))
        encoded = self._tokenizer(text_of(glyphs), return_offsets_mapping=True, truncation=True)
        pieces = [k for k, (left, right) in enumerate(encoded["offset_mapping"]) if left < end and right > start]
        tokens = torch.tensor(encoded["input_ids"], device=self._model.device)
        if not pieces:
            return 0.0
        masked = tokens.repeat(len(pieces), 1)
        for row in range(len(pieces)):
            masked[row, pieces[row:]] = self._tokenizer.mask_token_id
        scores = self._model(masked).logits[range(len(pieces)), pieces].log_softmax(1)
        return float(scores[range(len(pieces)), tokens[pieces]].sum())
