"""The forms in which a book is given. Each has its `place`: a path or an address."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from ocrd_models import OcrdMets

from ocrd_htrcore.runtime.files import is_url

from .iiif import Manifest
from .scans import ScanFile


@dataclass(frozen=True)
class ScanBook:
    """Images, or the pages of a PDF, on this machine."""

    place: str
    scans: list[ScanFile]
    skipped: list[str] = field(default_factory=list)  # files that are no scans, each with the cause


@dataclass(frozen=True)
class MetsBook:
    """A METS, on this machine or on a server."""

    place: str
    mets: OcrdMets

    @property
    def file(self) -> Path | None:
        return None if is_url(self.place) else Path(self.place)


@dataclass(frozen=True)
class IiifBook:
    """A manifest, on this machine or on a server. Its images are always on a server."""

    place: str
    manifest: Manifest


@dataclass(frozen=True)
class BadBook:
    """One that cannot be opened."""

    place: str
    cause: str  # a whole message, which names the place


GivenBook = ScanBook | MetsBook | IiifBook | BadBook


def place_from(folder: Path, place: str) -> str:
    """As an output folder notes it, so that input and output can move together."""
    return place if is_url(place) else os.path.relpath(Path(place).resolve(), folder.resolve())
