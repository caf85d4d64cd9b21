"""Corrects doubtful words with a masked language model, as Cheng et al. 2024 propose."""

import unicodedata
from dataclasses import replace

import numpy as np
import torch

from ocrd_htrcore.arrays import Floats
from ocrd_htrcore.runtime.devices import autocast

from ..decoding.languages import is_graphemic
from ..decoding.reading import Reading, text_of
from .hub import loading_from_hub

_MOST_RIVALS = 3
_LEAST_ODDS = -3.0  # a rival that is further behind never catches up
_WEIGHT = 0.3  # of the masked model's log probabilities against the recogniser's; chosen on held-back books
_INTERCHANGEABLE = str.maketrans("vjyz", "uiis")  # in old spelling


def bare_letters(word: str) -> str:
    """Without the differences that are the writer's habits: case, accents and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFD", word).lower())).translate(_INTERCHANGEABLE)


class MaskedCorrector:
    """Chooses for each word among the recogniser's own readings of it."""

    def __init__(self, name: str, device: str) -> None:
        with loading_from_hub(f"masked model {name}", "bert") as transformers:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model = transformers.AutoModelForMaskedLM.from_pretrained(name, trust_remote_code=False)
        self._model = model.to(device).eval()

    def correct(self, reading: Reading) -> Reading:
        if is_graphemic(reading.language):  # BERT has never seen such text, and would only modernise it
            return reading
        words = reading.words()
        texts, glyphs, ranges = list(map(text_of, words)), list(reading.glyphs), reading.word_ranges()
        for k, rivals in enumerate(reading.rivals):
            close = sorted((rival for rival in rivals if rival[0] > _LEAST_ODDS), key=lambda rival: -rival[0])
            odds, spellings = zip((0.0, words[k]), *close[:_MOST_RIVALS], strict=True)
            options = list(map(text_of, spellings))
            if len(set(letters := list(map(bare_letters, options)))) > 1:
                likelihoods = self._likelihoods(texts[:k], options, texts[k + 1 :])
                # Of the same letters the recogniser chooses: BERT would give an old text today's accents and capitals.
                shared = [likelihoods[np.equal(letters, own)].max() for own in letters]
                words[k] = spellings[int(np.argmax(np.array(odds) + _WEIGHT * np.array(shared)))]
                texts[k] = text_of(words[k])
        for place, word in zip(ranges[::-1], words[::-1], strict=True):
            glyphs[place.start : place.stop] = word
        return reading if text_of(glyphs) == reading.text else replace(reading, glyphs=tuple(glyphs), original=reading)

    @torch.inference_mode()
    def _likelihoods(self, before: list[str], spellings: list[str], after: list[str]) -> Floats:
        """Of each spelling: of its pieces from left to right, each with itself and the later ones masked."""
        start, tokenizer = len(" ".join([*before, ""])), self._tokenizer
        lines = [" ".join([*before, spelling, *after]) for spelling in spellings]
        encoded = tokenizer(lines, return_offsets_mapping=True, truncation=True, padding=True, return_tensors="pt")
        left, right = encoded["offset_mapping"].unbind(2)
        within = (right > start) & (left < start + torch.tensor(list(map(len, spellings)))[:, None])
        owners, places = within.nonzero().unbind(1)
        if not len(owners):
            return np.zeros(len(spellings))
        tokens, device = encoded["input_ids"][owners], self._model.device
        hidden = within[owners] & (torch.arange(tokens.shape[1]) >= places[:, None])
        masked, rows = tokens.masked_fill(hidden, tokenizer.mask_token_id), torch.arange(len(owners))
        # The layer that scores the whole vocabulary is half of the work, and is needed at one place only.
        last_layer = self._model.get_output_embeddings()
        with autocast(device), last_layer.register_forward_pre_hook(lambda _, states: states[0][rows, places][:, None]):
            logits = self._model(masked.to(device), encoded["attention_mask"][owners].to(device)).logits
        logits = logits[rows, places] if logits.shape[1] > 1 else logits[:, 0]  # MobileBERT takes only its weights
        scores = logits.float().log_softmax(1).cpu()[rows, tokens[rows, places]]
        return np.bincount(owners.numpy(), scores.numpy(), len(spellings))
