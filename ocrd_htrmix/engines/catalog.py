"""Finds recognition models by name or path, without importing a framework."""

from pathlib import Path

from ..store import StoredModel, bundled_models, open_model

KIND = "recognizer"
AUTO = "auto"
HOME = Path(__file__).parent.parent / "models"


def bundled() -> list[StoredModel]:
    return bundled_models(HOME, KIND)


def find(name: str | Path) -> StoredModel:
    return open_model(name, HOME, KIND)
