"""The book under the editor. Other programs may change it at any time, so nothing is kept that is not checked."""

import secrets
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ocrd_models.ocrd_page import TextLineType

from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.arranging import shell_of
from ocrd_htrcore.page.elements import text_regions_in
from ocrd_htrcore.runtime.digests import state_of
from ocrd_htrcore.workspace.corrections import CORRECTIONS_GROUP
from ocrd_htrcore.workspace.locking import editing_mets

from ..book.book import Book
from ..book.copies import CorrectedCopy, lock_copies
from ..layout.content import Page
from ..layout.extraction import region_of
from ..web.content import Data, key_of, line_data, page_data
from ..web.pages import DATA, page_file, read_script, shown_summary, state_of_page
from .changes import Change, undo
from .finding import home_of
from .operations import apply_edit
from .pages import OpenPage, versions_now
from .reading import Models, PageReader
from .requests import Check, Conflict, Edit, Undo
from .views import site_of

_OPEN_PAGES = 12
_CHANGES = 2000  # that can be undone


class EditedBook:
    """Serves pages as they are now, and writes edits to the corrected copies in `group`."""

    def __init__(self, book: Book, group: str, models: Models) -> None:
        self.group, self.models, self.site = group, models, site_of(book)
        self._lock, self._pages = threading.RLock(), OrderedDict[str, OpenPage]()
        self._changes = OrderedDict[str, Change]()
        self._scan: tuple[object, Scan] | None = None
        copies = {page: CorrectedCopy(book, page, group) for page, versions in book.pages.items() if versions.copies}
        self._unlisted = {page for page, own in copies.items() if own.former == own.file and not own.is_listed}
        self.last_used = time.monotonic()
        self._take(book, "")

    def _take(self, book: Book, mets_state: str) -> None:
        with self._lock:
            self.book, self._mets_state = book, mets_state
            self.ids = {key_of(page): page for page in book.pages}

    def follow_mets(self) -> None:
        """List the new copies in the METS, and take up what others have changed there. In a large book that is slow."""
        with self._lock:
            unlisted, self._unlisted = self._unlisted, set()
        try:
            if unlisted:
                with editing_mets(self.book.file) as mets:
                    for page_id in unlisted & set(self.book.pages):
                        CorrectedCopy(self.book, page_id, self.group).list_in(mets)
        except Exception:
            self._unlisted |= unlisted
            raise
        if (state := state_of([self.book.file])) != self._mets_state:
            book = Book.open(self.book.file, self.book.group)
            with self._lock:
                for page_id in [own for own in self._pages if book.pages.get(own) != self.book.pages[own]]:
                    del self._pages[page_id]
                self._take(book, state)

    def state(self, page_id: str) -> str:
        return state_of_page(versions_now(self.book, page_id))

    @contextmanager
    def opened(self, page_id: str) -> Iterator[OpenPage]:
        with self._lock:
            page = self._pages.pop(page_id, None)
            page = page if page and page.is_current else OpenPage(self.book, page_id, self.group)
            yield page
            self._pages[page_id] = page  # not after an error, which may have left it half changed
            while len(self._pages) > _OPEN_PAGES:
                self._pages.popitem(last=False)

    def recent_pages(self) -> list[str]:
        return list(self._pages)

    def content(self, page_id: str) -> tuple[Page, str]:
        """With its state."""
        with self.opened(page_id) as page:
            return page.content, page.state

    def data(self, page_id: str) -> Data:
        state, self.last_used = self.state(page_id), time.monotonic()
        if shown_summary(page_id, state, self.site):
            return read_script(page_file(self.site, page_id, DATA)) | {"state": state}
        content, state = self.content(page_id)
        return page_data(content) | {"state": state}

    def scan(self, page: Page) -> Scan:
        """The last one is kept, since a person draws several boxes on a page."""
        key, kept = (page.id, state_of([self.book.pages[page.id].reading])), self._scan
        if kept is None or kept[0] != key:
            self._scan = kept = key, self.book.scan(page)
        return kept[1]

    def edit(self, page_id: str, edit: Edit | Undo) -> Data:
        """The answer has the page's state before and after, and the line or the whole page as it is now."""
        if edit.action not in ("check", "delete", "undo"):
            self.models.load()  # before the lock, so that typing can go on
        with self._lock, lock_copies(self.book.folder), self.opened(page_id) as page:
            before, self.last_used = page.state, time.monotonic()
            if isinstance(edit, Undo):
                element, change = page.edit(partial(undo, self._change(edit.change, page_id)))
            else:
                reader = PageReader(self.models, lambda: self.scan(_frame_of(page, page_id)))
                element, change = page.edit(partial(apply_edit, edit, reader=reader))
            answer: Data = {"before": before, "state": page.state, "change": self._remember(change, edit)}
            if isinstance(edit, Check):
                answer |= {"line": _data_of(element, page)}
            else:
                answer |= {"page": page_data(page.content), "selected": element.id if element else None}
            if not CorrectedCopy(self.book, page_id, self.group).is_listed:
                self._unlisted.add(page_id)
        if self.group != CORRECTIONS_GROUP:  # only there is a copy found without the METS
            self.follow_mets()
        return answer

    def _change(self, name: str, page_id: str) -> Change:
        if name not in self._changes or self._changes[name].page_id != page_id:
            raise Conflict("That change is too long ago to be undone.")
        return self._changes[name]

    def _remember(self, change: Change, edit: Edit | Undo) -> str | None:
        """Returns its name, unless nothing has changed."""
        if not change:
            return None
        earlier = self._changes.get(edit.continues or "") if isinstance(edit, Check) else None
        if earlier and isinstance(edit, Check) and earlier.new.lines.keys() == change.gone.lines.keys():
            self._changes[str(edit.continues)] = Change(change.page_id, earlier.gone, change.new)
            return edit.continues
        self._changes[name := secrets.token_hex(8)] = change
        while len(self._changes) > _CHANGES:
            self._changes.popitem(last=False)
        return name


def _frame_of(page: OpenPage, page_id: str) -> Page:
    """What it takes to find the scan."""
    own = page.page
    return Page(page_id, "", own.imageFilename, own.imageWidth, own.imageHeight, 0, [])


def _data_of(line: TextLineType, page: OpenPage) -> Data:
    home = home_of(line, page.page)
    alone: Any = shell_of(home)
    alone.TextLine, angle = [line], next(angle for own, angle in text_regions_in(page.page) if own is home)
    return line_data(region_of(alone, angle).lines[0], angle)
