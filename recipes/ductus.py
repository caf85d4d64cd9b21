"""Scripts that no open font has, as courses of the pen: the German bastarda, and Kurrent as clerks wrote it in haste.

ductus.tsv has a row for each form of a letter. The baseline is at 0 and the small letters are 10 high.
"|" lifts the pen, and a doubled point is a corner.
"""

from functools import cache

import numpy as np
from corpus import HERE, table

from ocrd_htrmix.synthesis.typeface import Letter
from ocrd_marginalia.synthesis.pen import rounded, strokes_of

_X_HEIGHT = 10
_REACHES = {"bastarda": (0.9, 0.75), "chancery": (1.7, 1.9)}  # of ascenders and descenders, in x-heights
# Capitals that are large forms of the small letters, with their size.
_ENLARGED = {"bastarda": dict.fromkeys("ACGMNOQZ", 1.6) | dict.fromkeys("VWYPX", 1.3), "chancery": {}}
_NIBS = {"bastarda": (0.11, 0.07), "chancery": (0.06, 0)}  # half the edge, for a scribe without a pen of their own


@cache
def _forms(script: str) -> dict[str, list[dict[str, str]]]:
    rows = [row for row in table(HERE / "ductus.tsv") if row["script"] == script]
    return {row["letter"]: [own for own in rows if own["letter"] == row["letter"]] for row in rows}


class Ductus:
    """One choice among the forms of each letter of a script. It stands in for a `Typeface`."""

    def __init__(self, script: str, seed: int) -> None:
        random, forms = np.random.default_rng(seed), _forms(script)
        self.ascent, self.descent = _REACHES[script]
        self._letters = {name: _drawn(random.choice(own), 1, random) for name, own in forms.items()}
        for name, size in _ENLARGED[script].items():
            if random.random() < 0.6:
                self._letters[name] = _drawn(random.choice(forms[name.lower()]), size, random)

    def letter(self, character: str) -> Letter | None:
        return self._letters.get(character)


def _drawn(form: dict[str, str], size: float, random: np.random.Generator) -> Letter:
    strokes = [_densely(rounded(stroke) * size) for stroke in strokes_of(form["course"], 0.3, random)]
    spine = np.vstack(strokes).astype(np.float32) / _X_HEIGHT
    is_downstroke = np.diff(spine[:, 1], prepend=spine[0, 1]) < 0
    area = np.vstack([spine + shift for shift in np.outer(np.linspace(-1, 1, 11), _NIBS[form["script"]])])
    return Letter(area, np.column_stack([spine, is_downstroke]), float(form["advance"]) * size / _X_HEIGHT)


def _densely(stroke: np.ndarray) -> np.ndarray:
    along = np.insert(np.linalg.norm(np.diff(stroke, axis=0), axis=1).cumsum(), 0, 0)
    return np.column_stack([np.interp(np.arange(0, along[-1] + 0.1, 0.15), along, axis) for axis in stroke.T])
