"""A character n-gram model with interpolated Kneser-Ney smoothing, kept in sorted arrays."""

import zlib
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from ocrd_htrcore.arrays import Floats
from ocrd_htrcore.runtime.errors import InputError

from .alphabet import Alphabet, code_points

ORDER = 6
EDGE = "\n"  # stands before and after each line
_BITS = 10  # for each character of a packed n-gram, so that six fit an int64
_UNKNOWN = 2**_BITS - 1
_DISCOUNT = 0.85
_REMEMBERED = 50_000  # answers of a predictor, which then takes up to 20 MB


@dataclass(frozen=True)
class CharacterModel:
    """The counts of a character n-gram language model."""

    packed: bytes  # as stored; unpacked on first use, since `auto` needs few of the models that it loads
    source: str = ""

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> "CharacterModel":
        """The texts must be spelt as the network writes them."""
        stream = "".join(EDGE * (ORDER - 1) + text + EDGE for text in sorted(set(texts)))
        points, codes, counts = np.unique(code_points(stream), return_inverse=True, return_counts=True)
        kept = np.argsort(-counts, kind="stable")[: _UNKNOWN - 1]
        code_of = np.full(len(points), _UNKNOWN)
        code_of[kept] = np.arange(1, len(kept) + 1)
        windows = np.lib.stride_tricks.sliding_window_view(code_of[codes], ORDER)
        edge = code_of[points == ord(EDGE)]
        windows = windows[(windows[:, -1] != edge) | (windows[:, -2] != edge)]
        levels = [np.unique(windows @ (1 << _BITS * np.arange(ORDER)[::-1]), return_counts=True)]
        for length in range(ORDER - 1, 0, -1):
            levels.append(np.unique(levels[-1][0] & (1 << _BITS * length) - 1, return_counts=True))
        grams, counts = (np.concatenate(parts[::-1]) for parts in zip(*levels, strict=True))
        steps, counts = np.diff(grams, prepend=0).astype("<i8"), counts.clip(max=2**16 - 1).astype("<u2")
        return cls(save({"characters": points[kept], "grams": _deflate(steps), "counts": _deflate(counts)}))

    @classmethod
    def read(cls, file: Path) -> "CharacterModel":
        try:
            return cls(file.read_bytes(), str(file))
        except OSError as error:
            raise InputError(f"{file}: cannot load the language model: {error.strerror}") from None


@lru_cache(8)  # the models that are compared in adapting share theirs
def _unpack(packed: bytes) -> tuple[str, Floats, Floats]:
    """The characters, whose codes start at 1; the sorted grams, shorter ones with leading zeros; running totals.

    The longest grams count their occurrences, the others their distinct left neighbours.
    """
    tensors = load(packed)
    totals = np.cumsum(np.insert(_inflate(tensors["counts"], "<u2"), 0, 0), dtype=np.uint32)
    grams = _inflate(tensors["grams"], "<i8")
    return "".join(map(chr, tensors["characters"])), np.cumsum(grams, out=grams), totals


def _deflate(numbers: Floats) -> Floats:
    """First bytes first, then second bytes: most of the high ones are zero."""
    return np.frombuffer(zlib.compress(numbers.view(np.uint8).reshape(-1, numbers.itemsize).T.tobytes()), np.uint8)


def _inflate(packed: Floats, kind: str) -> Floats:
    planes = np.frombuffer(zlib.decompress(packed.tobytes()), np.uint8).reshape(np.dtype(kind).itemsize, -1)
    return np.stack(list(planes), 1).view(kind)[:, 0]


class Predictor:
    """A model's probabilities for the next class of one alphabet. Class 0 stands for the end of the line."""

    def __init__(self, model: CharacterModel, alphabet: Alphabet) -> None:
        try:
            characters, grams, totals = _unpack(model.packed)
        except (SafetensorError, KeyError, ValueError, zlib.error) as error:
            raise InputError(f"{model.source}: cannot load the language model: {error}") from None
        self._grams, self._totals = grams.data, totals.data  # for single numbers, far quicker than arrays
        self._codes = [characters.find(character) + 1 or _UNKNOWN for character in EDGE + alphabet.characters]
        self.probability = lru_cache(_REMEMBERED)(self._probability)
        self._followers = lru_cache(_REMEMBERED)(self._find_followers)

    def _probability(self, context: tuple[int, ...], following: int) -> float:
        shorter = self.probability(context[1:], following) if context else 1 / len(self._codes)
        key, start, end = self._followers(context)
        if start == end:
            return shorter
        grams, totals, key = self._grams, self._totals, key | self._codes[following]
        place = bisect_left(grams, key, start, end)
        kept = totals[place + 1] - totals[place] - _DISCOUNT if place < end and grams[place] == key else 0
        return (kept + _DISCOUNT * (end - start) * shorter) / (totals[end] - totals[start])

    def _find_followers(self, context: tuple[int, ...]) -> tuple[int, int, int]:
        """The context as the start of a gram, and the range of the grams that start so."""
        key = 0
        for number in context:
            key = (key | self._codes[number]) << _BITS
        start = bisect_left(self._grams, key)
        end = min(start + 2**_BITS, len(self._grams))
        return key, start, bisect_left(self._grams, key + 2**_BITS, start, end)
