"""Gives the trained readers their language models.

usage: languages.py WORK
"""

import sys
from pathlib import Path

from texts import transcribed_lines

from ocrd_htrmix.decoding.languages import LanguageIdentifier, is_graphemic
from ocrd_htrmix.decoding.ngram import CharacterModel
from ocrd_htrmix.engines.model import Model, Repertoire
from ocrd_htrmix.store import read_model
from ocrd_htrmix.text import Normalization, read_lines
from ocrd_htrmix.training.selection import is_held_back

# Chosen on the books that training holds back.
GRAPHEMIC = {"weight": 0.35, "bonus": 0.8, "space_cost": 1.0, "faintest": 0.02}
DIPLOMATIC = {"weight": 0.5, "bonus": 1.2, "faintest": 0.006}


def add_repertoire(folder: Path, texts: Path) -> None:
    model = Model.load(read_model(folder))
    files = sorted(texts.glob("*.txt"), key=lambda file: file.stem)
    lines = {file.stem: list(map(model.alphabet.spell, read_lines(file, Normalization()))) for file in files}
    model.repertoire = Repertoire(
        {name: CharacterModel.from_texts(own) for name, own in lines.items()},
        {name: GRAPHEMIC if is_graphemic(name) else DIPLOMATIC for name in lines},
        LanguageIdentifier.from_texts(lines),
        list(lines),
    )
    model.save(folder, "")


def add_print_language(folder: Path, work: Path) -> None:
    model = Model.load(read_model(folder))
    books = [book for book in sorted(work.glob("corpus/print/*")) if not is_held_back(book.name)]
    lines = transcribed_lines(file for book in books for file in book.glob("*.xml"))
    lines += transcribed_lines(work.glob("sources/bertsky/mkn-kurrent-gt/data/*/GT-PAGE/*.xml"))  # they have long s
    lines = [line for line in map(model.normalization, lines) if line and not model.normalization.rejects(line)]
    for name in "de", "en", "es", "it", "la":
        lines += read_lines(work / "texts" / f"{name}.txt", Normalization())[-2500:]
    model.learn_language("language", lines)
    model.save(folder, "")


if __name__ == "__main__":
    work = Path(sys.argv[1])
    add_repertoire(work / "models/hands", work / "texts")
    add_print_language(work / "models/print", work)
