"""Where a page's corrected copy lies, and how it is written."""

import os
from pathlib import Path

from filelock import FileLock
from ocrd_models import OcrdMets
from ocrd_models.ocrd_page import PcGtsType
from ocrd_utils import MIMETYPE_PAGE, make_xml_id

from ocrd_htrcore.page.documents import read_head, write_page
from ocrd_htrcore.page.metadata import add_item
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.workspace.corrections import CORRECTING, RESULT_GROUP, is_read
from ocrd_htrcore.workspace.locking import lock_on
from ocrd_htrcore.workspace.mets import list_file, page_divs, page_path

from .book import Book


class CorrectedCopy:
    """That of one page in `group`, whether it exists or not."""

    def __init__(self, book: Book, page_id: str, group: str) -> None:
        self._book, self._page_id, self._group = book, page_id, group
        self.listed = next((own for own in book.pages[page_id].listed if own.group == group and own.is_page), None)
        usual = book.folder / page_path(group, page_id)
        self.former = next(filter(Path.exists, [self.listed.path, usual] if self.listed else [usual]), None)
        # A result of format 1 may point at files of its input, which are not ours to change.
        self.file = self.former if self.former and is_inside(self.former, book.folder) else usual

    @property
    def is_listed(self) -> bool:
        return self.listed is not None and self.listed.path == self.file

    def write(self, document: PcGtsType) -> None:
        """Call it within `lock_copies`."""
        metadata = document.get_Metadata()
        named = [item for item in metadata.MetadataItem if item.value == CORRECTING]
        metadata.MetadataItem = [item for item in metadata.MetadataItem if item.value != CORRECTING]
        if self._book.group == self._group and named:
            metadata.add_MetadataItem(named[-1])
        else:
            origin = {"parameters": {"group": self._book.group}}
            add_item(document, "processingStep", "recognition/post-correction", CORRECTING, origin)
        write_page(document, self.file)

    def list_in(self, mets: OcrdMets) -> None:
        name, path = self.listed.id if self.listed else self.file.stem, os.path.relpath(self.file, self._book.folder)
        list_file(mets, self._group, name, self._page_id, MIMETYPE_PAGE, Path(path))


def is_inside(file: Path, folder: Path) -> bool:
    return folder.resolve() in (file.parent.resolve() / file.name).parents


def lock_copies(folder: Path) -> FileLock:
    """Held from reading a copy to writing it. Whoever also needs the lock on the METS takes that first."""
    return lock_on(folder / "corrections")


def check_target(book: Book, group: str) -> None:
    is_reading = any(
        file.group == group and file.path not in own.copies and is_read(read_head(file.path))
        for own in book.pages.values()
        for file in own.listed
    )
    if is_reading or group == RESULT_GROUP or make_xml_id(group) != group:
        raise InputError(f"-O {group}: needs a valid group name other than that of a reading")
    if set(OcrdMets(content=book.file.read_bytes()).physical_pages) != set(page_divs(book.mets)):
        raise InputError(
            f"{book.file}: is not in OCR-D's form; correct the workspace that 'marginalia run' makes of it"
        )
