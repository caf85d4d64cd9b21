"""Finds recognition models by name or path, without importing a framework."""

from dataclasses import dataclass
from pathlib import Path

from ..store import StoredModel, bundled_models, open_model
from ..text import Normalization, read_lines

KIND = "recognizer"
AUTO = "auto"
HOME = Path(__file__).parent.parent / "models"


def bundled() -> list[StoredModel]:
    return bundled_models(HOME, KIND)


def find(name: str | Path) -> StoredModel:
    return open_model(name, HOME, KIND)


@dataclass(frozen=True)
class Options:
    model: str = AUTO
    beam_search: bool = True
    language_text: Path | None = None
    masked_model: str = ""
    device: str = "auto"

    def candidates(self) -> list[StoredModel]:
        return bundled() if self.model == AUTO else [find(self.model)]

    def check(self) -> None:
        """Raise now what loading would raise after the slow imports."""
        self.candidates()
        if self.language_text:
            read_lines(self.language_text, Normalization())


def mixed_model_of(model: StoredModel) -> StoredModel:
    """The model itself or, if it was adapted to a manuscript, the one that it was adapted from."""
    origin = model["training"].get("adapted_from")
    return find(origin) if origin else model
