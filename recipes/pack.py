"""Cuts the lines of the corpus and packs each group into shards.

usage: pack.py CORPUS CACHE SHARDS GROUP...
"""

import sys
import unicodedata
from dataclasses import replace
from pathlib import Path

from ocrd_htrcore.groundtruth.lines import import_lines
from ocrd_htrcore.groundtruth.samples import SAMPLE_HEIGHT, Sample
from ocrd_htrcore.groundtruth.selection import grouped
from ocrd_htrcore.groundtruth.shards import write_shards
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.imaging.lineformat import BY_HAND, LineFormat
from ocrd_htrcore.text.normalization import NORMALIZATIONS
from ocrd_htrmix.decoding.alphabet import decompose
from ocrd_htrmix.decoding.languages import GRAPHEMIC_FOLDS

MEDIEVAL_GROUPS = "gothic", "bastarda", "other-medieval", "charters", "incunabula"
MOST_LINES = {"cursive": 2500, "print": 600, "incunabula": 200, "charters": 100}  # of one book; more add little
FORM = LineFormat(SAMPLE_HEIGHT, scaling=BY_HAND)


def graphemic(text: str) -> str:
    return unicodedata.normalize("NFC", decompose(text).translate(str.maketrans(GRAPHEMIC_FOLDS)))


def lines_of(corpus: Path, cache: Path, group: str) -> list[Sample]:
    normalization = NORMALIZATIONS["print" if group == "print" else "graphemic"]
    return import_lines([Source(corpus / group)], normalization, True, cache, FORM).samples


def main(corpus: Path, cache: Path, shards: Path, groups: list[str]) -> None:
    for group in groups:
        kept = []
        for lines in grouped(lines_of(corpus, cache, group), lambda line: line.manuscript).values():
            most = min(len(lines), MOST_LINES.get(group, len(lines)))
            kept += [lines[k * len(lines) // most] for k in range(most)]
        if group in MEDIEVAL_GROUPS:  # a few sources write v and j
            kept = [replace(line, text=graphemic(line.text)) for line in kept]
        write_shards(kept, BY_HAND, shards / group)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), sys.argv[4:])
