"""Keeps what the overview and the search know of each page in step with the workspace, and the text files too."""

import threading
from collections.abc import Iterable

from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import write_atomically

from ..layout.content import Page
from ..layout.extraction import page_of
from ..run.views import text_file
from ..web.content import Data, key_of, summary_of
from ..web.pages import shown_summary
from ..web.report import collection_of, texts_of
from .pages import versions_now
from .views import is_result
from .workspace import EditedBook


class Summaries:
    """Each change of a page raises `revision`, so that a browser can ask for what it has missed."""

    def __init__(self, edited: EditedBook) -> None:
        self._edited, self._lock, self._title = edited, threading.Lock(), edited.book.title
        self.by_page: dict[str, Data] = {}
        self._states: dict[str, str] = {}
        self._revisions: dict[str, int] = {}
        self._failed: dict[str, str] = {}
        self.revision = 0

    def renew(self, page_ids: Iterable[str]) -> None:
        for page_id in page_ids:
            with self._lock:
                if page_id in self._edited.book.pages and (state := self._edited.state(page_id)) != self._states.get(
                    page_id
                ):
                    self._renew(page_id, state)

    def _renew(self, page_id: str, state: str) -> None:
        try:
            summary = shown_summary(page_id, state, self._edited.site) or summary_of(self._read(page_id))
            self.by_page = self.by_page | {page_id: summary}  # a new one, since other threads may be going through it
            self._failed.pop(page_id, None)
        except InputError as error:
            self._failed[page_id] = str(error)
        self.revision += 1
        self._states[page_id], self._revisions[page_id] = state, self.revision

    def _read(self, page_id: str) -> Page:
        book = self._edited.book
        if page_id in self._edited.recent_pages():
            page = self._edited.content(page_id)[0]
        else:
            page = page_of(versions_now(book, page_id).current().get_Page(), page_id, book.names[page_id])
        for own in book.record.pages if book.record and is_result(book) else []:
            if own.id == page_id:
                write_atomically(text_file(book.folder, own), page.text.encode())
        return page

    def collection(self) -> Data:
        revision = self.revision
        return collection_of(self._edited.book, self._title, self.by_page, dict(self._failed)) | {"revision": revision}

    def texts(self) -> Data:
        return texts_of(self.by_page)

    def since(self, revision: int) -> Data:
        """The counts and texts of the pages that have changed."""
        latest, changed = self.revision, [page for page, own in list(self._revisions.items()) if own > revision]
        known = {key_of(page): self.by_page[page] for page in changed if page in self.by_page}
        pages = {key: {"counts": own["counts"], "texts": own["texts"]} for key, own in known.items()}
        return {"revision": latest, "pages": pages}
