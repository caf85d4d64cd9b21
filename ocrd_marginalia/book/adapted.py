"""The model that the editor or `marginalia run --learn` has adapted to a book."""

from dataclasses import replace
from pathlib import Path

from ocrd_htrmix.catalog.finding import AUTO, find, reader_of_hands
from ocrd_htrmix.recognizer import Recognizer

ADAPTED_MODEL = "adapted-model"  # its folder in the workspace


def adapted_like(recognizer: Recognizer, model: Path) -> Recognizer:
    """A model that has learnt from corrected lines has their language, and no others to choose from."""
    language = recognizer.language if reader_of_hands(find(model)).description.get("languages") else AUTO
    return replace(recognizer, model=str(model), language=language)


def base_for(model: str | None, folder: Path) -> str | None:
    """What to adapt from if a user names `model` for the book in `folder`. None leaves the choice to the lines."""
    if not model or model == AUTO or Path(model).resolve() == (folder / ADAPTED_MODEL).resolve():
        return None
    return str(Path(model).resolve()) if Path(model).exists() else model
