"""A page that is being edited: its current text in memory, and each change written to its corrected copy at once."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from ocrd_models.ocrd_page import PageType, PcGtsType

from ocrd_htrcore.page.checked import mark_unchecked, time_of
from ocrd_htrcore.page.edits import edits_on, withdraw_missing
from ocrd_htrcore.runtime.digests import state_of
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import copy_atomically
from ocrd_htrcore.workspace.corrections import PageVersions, corrected_copies, read_copy

from ..book.book import Book
from ..book.copies import CorrectedCopy
from ..layout.content import Page
from ..layout.extraction import page_of
from ..web.pages import state_of_page
from .changes import Change, Parts

_FORMER = ".former"  # the folder, beside the copies, for those of earlier readings


def versions_now(book: Book, page_id: str) -> PageVersions:
    """A copy may have been made since the book was opened."""
    known = book.pages[page_id]
    return PageVersions.of(known.reading, corrected_copies(known.listed, page_id, book.folder), known.listed)


def check_copy(copy: CorrectedCopy, versions: PageVersions) -> None:
    if copy.former and copy.former not in versions.files:
        raise InputError(f"{copy.former}: is ground truth of its own; name another group for the corrections with -O")


class OpenPage:
    """It is of use for as long as `is_current` holds. After an edit that failed, it is of none."""

    def __init__(self, book: Book, page_id: str, group: str) -> None:
        self._book, self._id, self._group = book, page_id, group
        self._versions = versions = versions_now(book, page_id)
        # Taken before the files are read, so that a change in between is noticed.
        self._states, self.state = {file: state_of([file]) for file in versions.files}, state_of_page(versions)
        self._base = versions.base
        is_transcription = not versions.copies and CorrectedCopy(book, page_id, group).former == versions.reading
        self._document: PcGtsType = read_copy(versions.reading) if is_transcription else versions.current()

    @property
    def is_current(self) -> bool:
        return {file: state_of([file]) for file in versions_now(self._book, self._id).files} == self._states

    @cached_property
    def content(self) -> Page:
        return page_of(self._document.get_Page(), self._id, self._book.names[self._id])

    def edit(self, operation: Callable[[PageType], Any]) -> tuple[Any, Change]:
        """Returns what `operation` returns, and what it changed. Call it within `lock_copies`."""
        page, copy = self._document.get_Page(), CorrectedCopy(self._book, self._id, self._group)
        check_copy(copy, self._versions)
        mark_unchecked(page)
        edits, before = edits_on(page), Parts.of(page)
        result = operation(page)
        withdraw_missing(page, edits)
        if copy.former == copy.file and self._base != copy.file:
            # Its edits have all been taken over, but another program may have changed its layout too.
            copy_atomically(copy.file, copy.file.parent / _FORMER / f"{copy.file.stem}-{time_of(copy.file)}.xml")
        copy.write(self._document)
        self._states[copy.file], self._base = state_of([copy.file]), copy.file
        self._versions = versions_now(self._book, self._id)
        self.state = state_of_page(self._versions) if self.is_current else ""
        vars(self).pop("content", None)
        return result, Change.between(self._id, before, Parts.of(page))

    @property
    def page(self) -> PageType:
        return self._document.get_Page()
