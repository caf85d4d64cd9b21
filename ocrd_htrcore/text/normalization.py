"""The forms in which text is stored and compared."""

import re
import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ..runtime.errors import InputError
from ..runtime.files import read_text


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


_CLOSING = re.compile(r"[.,;:!?)\]]+|[-⸗¬]")
_OPENING = "(", "["


def joined_words(words: Iterable[str]) -> str:
    """For words that come without spaces, and with punctuation marks as words of their own."""
    text = ""
    for word in filter(None, words):
        text += word if not text or _CLOSING.fullmatch(word) or text.endswith(_OPENING) else f" {word}"
    return text
