"""Finds the bundled page models, without importing a framework."""

from pathlib import Path

from ocrd_htrmix.files import ocrd_tools
from ocrd_htrmix.store import StoredModel, open_model

HOME = Path(__file__).parent / "models"
DETECTOR = "detector"
LINE_FINDER = "line finder"
THRESHOLD = ocrd_tools()["ocrd-marginalia-detect"]["parameters"]["threshold"]["default"]


def find_detector(name: str) -> StoredModel | Path:
    """A model folder, or a file: a state dict laid out like that of Cheng et al. 2024."""
    return Path(name) if Path(name).is_file() else open_model(name, HOME, DETECTOR)


def find_line_finder(name: str | Path) -> StoredModel:
    return open_model(name, HOME, LINE_FINDER)
