"""Finds the bundled page models, without importing a framework."""

from pathlib import Path

from ocrd_htrcore.networks.store import StoredModel, locate, open_model

HOME = Path(__file__).parent / "models"
DETECTOR = "detector"
LINE_FINDER = "line finder"
DETECT, SEGMENT = "ocrd-marginalia-detect", "ocrd-marginalia-segment"
STAGES = BOXES, INSPECTOR, CALIBRATION = "boxes", "inspector", "calibration"  # of a detector, for training


def find_detector(name: str) -> StoredModel | Path:
    """A model folder, or a file: a state dict laid out like that of Cheng et al. 2024."""
    path = locate(name, HOME, DETECT)
    return path if path.is_file() else open_model(name, HOME, DETECTOR, DETECT)


def find_line_finder(name: str | Path) -> StoredModel:
    return open_model(name, HOME, LINE_FINDER, SEGMENT)
