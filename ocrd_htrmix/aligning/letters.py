"""Text reduced to what a machine's reading and an editor's transcription have in common."""

import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np

from ocrd_htrcore.arrays import Floats

HYPHENS = "-¬⸗=‐"
# Signs for a syllable, and letters that editors exchange.
_SPELT_OUT = {
    "⁊": "et", "&": "et", "ꝯ": "con", "ꝰ": "us", "ꝑ": "per", "ꝓ": "pro", "ꝵ": "rum", "ꝝ": "rum", "ꝙ": "quod",
    "ꝗ": "qui", "ł": "l", "đ": "d", "ħ": "h", "ꝛ": "r", "ß": "ss", "æ": "ae", "œ": "oe", "v": "u", "j": "i", "y": "i",
}  # fmt: skip
_SIGNS = set("ꝯꝰꝑꝓꝵꝝꝙꝗłđħ\uf1ac")
_ACCENTS = set("\u0300\u0301\u0302\u0308\u0327\u0328\u0364")  # marks that abbreviate nothing


@dataclass(frozen=True)
class Letters:
    """Lower case, without spaces and marks, and with all punctuation as full stops."""

    text: str
    origins: Floats  # where each letter stands in the full text
    is_abbreviated: Floats  # whether it is in a word with a sign of abbreviation

    @classmethod
    def of(cls, full: str) -> "Letters":
        parts = list(map(_folded, full))
        origins = np.repeat(np.arange(len(full), dtype=np.int32), list(map(len, parts)))
        words = np.cumsum(np.fromiter(map(str.isspace, full), bool, len(full)), dtype=np.int32)
        abbreviated = words[np.fromiter(map(_abbreviates, full), bool, len(full))]
        return cls("".join(parts), origins, np.isin(words[origins], abbreviated))

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, part: slice) -> "Letters":
        return Letters(self.text[part], self.origins[part], self.is_abbreviated[part])


@cache
def _folded(character: str) -> str:
    plain = _SPELT_OUT.get(character) or unicodedata.normalize("NFKD", character).lower()
    kept = (
        own if own.isalnum() else "." for own in plain if not own.isspace() and unicodedata.category(own)[0] not in "MC"
    )
    return "".join(_SPELT_OUT.get(own, own) for own in kept)


@cache
def _abbreviates(character: str) -> bool:
    marks = {own for own in unicodedata.normalize("NFD", character) if unicodedata.combining(own)}
    return character in _SIGNS or bool(marks - _ACCENTS)
