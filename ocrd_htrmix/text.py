"""Text normalisation, and the alphabet that turns text into a network's classes."""

import re
import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from .arrays import Floats
from .errors import InputError
from .files import read_text

BLANK = 0


@dataclass(frozen=True)
class Normalization:
    """NFC and single spaces, then `replace`. Training drops lines in which `reject` (a regex) is found."""

    replace: dict[str, str] = field(default_factory=dict)
    reject: str = ""

    @cached_property
    def _table(self) -> dict[int, str]:
        return {ord(old): new for old, new in self.replace.items()}

    def __call__(self, text: str) -> str:
        return clean(clean(text).translate(self._table))

    def rejects(self, text: str) -> bool:
        return bool(self.reject and re.search(self.reject, text))


def clean(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def read_lines(file: Path, normalize: Normalization) -> list[str]:
    lines = [line for line in map(normalize, read_text(file).splitlines()) if line]
    if not lines:
        raise InputError(f"{file}: holds no text")
    return lines


def fingerprint(text: str) -> str:
    """Stored beside a reading, so that training can tell whether somebody has corrected it since."""
    return f"htrmix:{zlib.crc32(clean(text).encode()):08x}"


# Unicode and MUFI ligatures and precomposed letters, as OCR-D's ground truth uses them.
_LIGATURES = {
    "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "ſt", "ﬆ": "st", "ĳ": "ij",
    "\ueba2": "ſi", "\ueba3": "ſl", "\ueba6": "ſſ", "\ueba7": "ſſi", "\ueada": "ſt", "\ueec4": "ck", "\ueec5": "ct",
    "\ueedc": "tz", "\uf502": "ch", "\uf4f9": "ll", "\ue42c": "aͤ", "\ue644": "oͤ", "\ue72b": "uͤ",
    "\uf532": "as", "\uf533": "is", "\uf534": "us", "\uf535": "Qu",
}  # fmt: skip
_SIGNS = {"’": "'", "¬": "-", "⸗": "-", "ꝛ": "r", "^": ""}
_MARKUP = r"[<>\[\]⟦⟧\u0370-\u03ff\u1f00-\u1fff\ue000-\uf1ab\uf1ad-\uf8ff\ufffd]"

NORMALIZATIONS = {
    "none": Normalization(),
    "print": Normalization(_LIGATURES | _SIGNS, _MARKUP),
    "graphemic": Normalization(
        {old: new.replace("ſ", "s") for old, new in _LIGATURES.items()} | _SIGNS | {"ſ": "s", "·": "."}, _MARKUP
    ),
}


def code_points(text: str) -> Floats:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def decompose(text: str) -> str:
    """Networks write NFD, so that a mark learnt on one letter is known on all."""
    return unicodedata.normalize("NFD", text)


class Alphabet:
    """Class 0 is the CTC blank; class n is `characters[n - 1]`."""

    def __init__(self, characters: str) -> None:
        self.characters = characters
        self._classes = {character: number for number, character in enumerate(characters, 1)}

    def __len__(self) -> int:
        return len(self.characters) + 1

    def __getitem__(self, number: int) -> str:
        return self.characters[number - 1] if number != BLANK else ""

    def spell(self, text: str) -> str:
        """In NFD, except for the composed letters that the alphabet has. Only other projects' alphabets have any."""
        return "".join(c if c in self._classes else decompose(c) for c in unicodedata.normalize("NFC", text))

    def encode(self, text: str) -> list[int]:
        """The classes of the characters that the alphabet has."""
        return [self._classes[character] for character in self.spell(text) if character in self._classes]

    def extended(self, texts: Iterable[str]) -> "Alphabet":
        new = set(self.spell(" ".join(texts))) - set(self.characters)
        return Alphabet(self.characters + "".join(sorted(new)))
