"""The pages that `marginalia run` has to see to."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ocrd_htrcore.workspace.corrections import RESULT_GROUP
from ocrd_htrcore.workspace.mets import IMAGE_GROUP, Listed, page_path
from ocrd_htrcore.workspace.scans import PageSource

from ..book.record import RecordedPage
from ..sources.scans import KEPT_SUFFIXES, ScanFile


@dataclass(frozen=True)
class ListedSource:
    """A page of a workspace, after its files were copied into the result."""

    start: Listed  # the scan, PAGE or ALTO file to start from
    listed: tuple[Listed, ...]
    earlier: Path | None = None  # our reading of it that the workspace came with
    any_size: bool = False  # of the scan will do, since the user has not named a group of images

    def files_in(self, folder: Path) -> PageSource:
        """After a download, if need be."""
        return PageSource.of(self.start, self.listed, folder, self.any_size)


@dataclass(frozen=True)
class Job:
    """One page, and the files in the result that belong to it."""

    folder: Path
    page: RecordedPage
    source: ScanFile | ListedSource

    @property
    def result(self) -> Path:
        return self.folder / page_path(RESULT_GROUP, self.page.id)

    @property
    def image_stem(self) -> Path:
        return self.folder / IMAGE_GROUP / f"{IMAGE_GROUP}_{self.page.id}"

    def images(self) -> list[Path]:
        """The copy of a scan that was brought in; after a kill there may be two."""
        return list(filter(Path.exists, (self.image_stem.with_suffix(suffix) for suffix in KEPT_SUFFIXES)))


def text_names(names: Sequence[str]) -> list[str]:
    """Where names repeat, the page number goes before all of them."""
    repeats = len({name.casefold() for name in names}) < len(names)
    return [f"{k:04}-{name}" for k, name in enumerate(names, 1)] if repeats else list(names)
