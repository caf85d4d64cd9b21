"""A character n-gram model with interpolated Kneser-Ney smoothing, kept in sorted arrays."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from ..arrays import Floats
from ..errors import InputError
from ..text import Alphabet, decompose

ORDER = 6
EDGE = "\n"  # stands before and after each line
_BITS = 10  # for each character of a packed n-gram, so that six fit an int64
_UNKNOWN = 2**_BITS - 1
_DISCOUNT = 0.85


@dataclass(frozen=True)
class CharacterModel:
    characters: str  # the code of a character is its position here, plus one
    grams: Floats  # sorted; shorter ones have leading zeros
    counts: Floats  # occurrences for the longest, distinct left neighbours for the others

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> "CharacterModel":
        stream = "".join(EDGE * (ORDER - 1) + decompose(text) + EDGE for text in sorted(set(texts)))
        points, codes, counts = np.unique(_code_points(stream), return_inverse=True, return_counts=True)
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
        return cls("".join(map(chr, points[kept])), grams, counts.clip(max=2**16 - 1).astype(np.uint16))

    def to_bytes(self) -> bytes:
        steps = np.diff(self.grams, prepend=0).astype("<i8")
        return save(
            {
                "characters": _code_points(self.characters),
                "grams": _deflate(steps),
                "counts": _deflate(self.counts.astype("<u2")),
            }
        )

    @classmethod
    def read(cls, file: Path) -> "CharacterModel":
        try:
            tensors = load_file(file)
            grams, counts = np.cumsum(_inflate(tensors["grams"], "<i8")), _inflate(tensors["counts"], "<u2")
            return cls("".join(map(chr, tensors["characters"])), grams, counts)
        except (OSError, SafetensorError, KeyError, ValueError, zlib.error) as error:
            raise InputError(f"{file}: cannot load the language model: {error}") from None


def _deflate(numbers: Floats) -> Floats:
    """First bytes first, then second bytes: most of the high ones are zero."""
    return np.frombuffer(zlib.compress(numbers.view(np.uint8).reshape(-1, numbers.itemsize).T.tobytes()), np.uint8)


def _inflate(packed: Floats, kind: str) -> Floats:
    planes = np.frombuffer(zlib.decompress(packed.tobytes()), np.uint8).reshape(np.dtype(kind).itemsize, -1)
    return np.ascontiguousarray(planes.T).view(kind)[:, 0]


def _code_points(text: str) -> Floats:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


class Predictor:
    """A model's probabilities for the next class of one alphabet. Class 0 stands for the end of the line."""

    def __init__(self, model: CharacterModel, alphabet: Alphabet) -> None:
        self._grams = model.grams
        self._kept = model.counts - np.float32(_DISCOUNT)
        self._total = np.concatenate([[0], np.cumsum(model.counts, dtype=np.int64)])
        classes = EDGE + alphabet.characters
        self._codes = [model.characters.find(character) + 1 or _UNKNOWN for character in classes]
        class_of = np.full(
            2**_BITS, len(classes), np.int32
        )  # a spare slot takes the characters that the alphabet lacks
        class_of[self._codes] = np.arange(len(classes))
        class_of[_UNKNOWN] = len(classes)
        self._classes = class_of[model.grams & _UNKNOWN]
        self._uniform = np.full(len(classes) + 1, 1 / len(classes), np.float32)
        self.after = lru_cache(10_000)(self._after)

    def _after(self, context: tuple[int, ...]) -> Floats:
        shorter = self.after(context[1:]) if context else self._uniform
        key = 0
        for number in context:
            key = (key | self._codes[number]) << _BITS
        start, end = self._grams.searchsorted((key, key + 2**_BITS)).tolist()
        if start == end:
            return shorter
        total = int(self._total[end] - self._total[start])
        result = shorter * (_DISCOUNT * (end - start) / total)
        result[self._classes[start:end]] += self._kept[start:end] / total
        return result
