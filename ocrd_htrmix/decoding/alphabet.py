"""The alphabet that turns text into a network's classes."""

import unicodedata
from collections.abc import Iterable

import numpy as np

from ocrd_htrcore.arrays import Floats

BLANK = 0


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
