"""Tells from a rough reading which language a passage is in, and how that language is transcribed.

A language's name is a code such as `de`, perhaps with a period: `de-early`, `de-medieval`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from ocrd_htrcore.arrays import Floats
from ocrd_htrcore.runtime.errors import InputError

from .alphabet import Alphabet, code_points

GRAPHEMIC_FOLDS = {"v": "u", "V": "U", "j": "i", "J": "I", "\u0304": "\u0303"}
"""The distinctions that medieval texts are transcribed without."""

_BUCKET_BITS = 15
_STEPS_A_NAT = 16  # costs are stored as bytes
_NOISE = 0.15  # the share of a reading's trigrams that errors are taken to have garbled
_WEIGHT_OF_PAGE = 25  # the page counts as this many characters of a passage, and so decides for a word or two
_GREATEST_LEAD = 0.3  # of the page's language, in nats a character; a Latin note may stand beside German text
_SURELY_LATER = 20  # nats by which a text must lead all medieval languages; a page number or a title tells nothing


def is_graphemic(language: str) -> bool:
    return language.endswith("-medieval")


def languages_named(wanted: str, known: Iterable[str]) -> list[str]:
    """A bare code stands for all periods of its language."""
    return [name for name in known if wanted in (name, name.partition("-")[0])]


def folded(frames: Floats, alphabet: Alphabet) -> Floats:
    """The posteriors of a graphemic transcription."""
    frames = frames.copy()
    for pair in GRAPHEMIC_FOLDS.items():
        if len(classes := alphabet.encode(pair[0]) + alphabet.encode(pair[1])) == 2:
            frames[:, classes[1]] += frames[:, classes[0]]
            frames[:, classes[0]] = 0
    return frames


@dataclass(frozen=True)
class LanguageIdentifier:
    """Naive Bayes on hashed character trigrams."""

    costs: Mapping[str, Floats]  # for each language, the negative log probability of each bucket

    @classmethod
    def from_texts(cls, texts: Mapping[str, Sequence[str]]) -> "LanguageIdentifier":
        counts = {name: np.bincount(_trigrams(lines), minlength=2**_BUCKET_BITS) for name, lines in texts.items()}
        shares = {name: count / count.sum() for name, count in counts.items()}
        noise = 0.9 * np.mean(list(shares.values()), 0) + 0.1 / 2**_BUCKET_BITS
        logs = {name: np.log((1 - _NOISE) * share + _NOISE * noise) for name, share in shares.items()}
        return cls({name: (-_STEPS_A_NAT * log).round().clip(0, 255).astype(np.uint8) for name, log in logs.items()})

    @classmethod
    def read(cls, file: Path) -> "LanguageIdentifier":
        try:
            return cls(load_file(file))
        except (OSError, SafetensorError) as error:
            raise InputError(f"{file}: cannot load the language identifier: {error}") from None

    @property
    def packed(self) -> bytes:
        return save(dict(self.costs))

    def identify(
        self, passages: Sequence[Sequence[str]], among: Sequence[str], beside: Sequence[str] = ()
    ) -> list[str]:
        """The language of each passage of a page. `beside` is the main text, if the passages are its notes."""
        grams = [_trigrams(lines) for lines in (*passages, beside)]
        costs = np.array([[self.costs[name][some].sum() for name in among] for some in grams]) / _STEPS_A_NAT
        page = costs.sum(0) / max(1, sum(map(len, grams)))
        behind = np.minimum(page - page.min(), _GREATEST_LEAD)
        totals = costs[:-1] + _WEIGHT_OF_PAGE * behind
        medieval = list(map(is_graphemic, among))
        if (costs[-1, medieval] > costs[-1].min() + _SURELY_LATER).all():  # a note is no older than its page
            totals[:, medieval] = np.inf
        return [among[k] for k in totals.argmin(1)]


def _trigrams(lines: Sequence[str]) -> Floats:
    points = code_points(" ".join(["", *lines, ""]).lower()).astype(np.uint64)
    keys = (points[:-2] << np.uint64(42)) | (points[1:-1] << np.uint64(21)) | points[2:]
    # Knuth's multiplicative hash: the high bits of the product with 2^64 over the golden ratio.
    return (keys * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - _BUCKET_BITS)).astype(np.intp)
