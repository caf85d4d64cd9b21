"""Where ground truth comes from."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Source:
    """A folder, zip archive or single file; or a METS file with the group that holds the ground truth."""

    path: Path
    group: str | None = None
