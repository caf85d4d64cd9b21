"""Gives the trained readers their language models.

usage: languages.py WORK
"""

import sys
from pathlib import Path

from texts import transcribed_lines

from ocrd_htrcore.groundtruth.selection import is_held_back
from ocrd_htrcore.networks.store import read_model
from ocrd_htrcore.text.normalization import Normalization, read_lines
from ocrd_htrmix.catalog.architectures import load_model
from ocrd_htrmix.decoding.languages import LanguageIdentifier, is_graphemic
from ocrd_htrmix.decoding.ngram import CharacterModel
from ocrd_htrmix.engines.model import Repertoire

# Chosen on the books that training holds back, two more of Sütterlin's plates, and the samples of pstroe/bullinger-htr.
GRAPHEMIC = {"weight": 0.42, "bonus": 0.9, "space_cost": 0.7, "faintest": 0.02}
DIPLOMATIC = {"weight": 0.45, "bonus": 1.1, "space_cost": 0.3, "faintest": 0.006}
PRINT = {"weight": 0.3, "bonus": 0.8, "space_cost": 0.7, "faintest": 0.02}


def add_repertoire(folder: Path, texts: Path) -> None:
    model = load_model(read_model(folder))

    def lines_in(folder: Path) -> dict[str, list[str]]:
        files = sorted(folder.glob("*.txt"), key=lambda file: file.stem)
        return {file.stem: list(map(model.alphabet.spell, read_lines(file, Normalization()))) for file in files}

    lines, more = lines_in(texts), lines_in(texts / "more")
    model.repertoire = Repertoire(
        {name: CharacterModel.from_texts(own + more.get(name, [])) for name, own in lines.items()},
        {name: GRAPHEMIC if is_graphemic(name) else DIPLOMATIC for name in lines},
        LanguageIdentifier.from_texts(lines),
        list(lines),
    )
    model.save(folder, "")


def add_print_language(folder: Path, work: Path) -> None:
    model = load_model(read_model(folder))
    books = [book for book in sorted(work.glob("corpus/print/*")) if not is_held_back(book.name)]
    lines = transcribed_lines(file for book in books for file in book.glob("*.xml"))
    lines += transcribed_lines(work.glob("sources/bertsky/mkn-kurrent-gt/data/*/GT-PAGE/*.xml"))  # they have long s
    lines = [line for line in map(model.normalization, lines) if line and not model.normalization.rejects(line)]
    for name in "de", "en", "es", "it", "la":
        lines += read_lines(work / "texts" / f"{name}.txt", Normalization())[-2500:]
    model.learn_language("language", lines)
    model.decoding = PRINT
    model.save(folder, "")


if __name__ == "__main__":
    work = Path(sys.argv[1])
    add_repertoire(work / "models/drawn", work / "texts")
    add_print_language(work / "models/print", work)
