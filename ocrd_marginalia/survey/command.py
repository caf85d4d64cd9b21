"""`marginalia survey`: brings a survey up to date with its input, one book after the other."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.digests import digest_of
from ocrd_htrcore.runtime.faults import cause_of
from ocrd_htrcore.runtime.fetching import Patience
from ocrd_htrcore.runtime.files import is_url, write_atomically

from ..book.record import SURVEY
from ..run.output import claimed
from ..sources.books import GivenBook, place_from
from ..sources.finding import Shelf
from .finds import CROPS, Outcome
from .inspection import PageInspector
from .journal import JOURNALS, Journal, JournalPage, add_outcome
from .pages import GivenPage, contents_of
from .pipeline import Pipeline, Task
from .screening import ScreenedDetector
from .tables import GALLERY, write_views

_SPOOL = ".downloads"


def survey_books(inputs: Sequence[str], output: Path, detector: ScreenedDetector, workers: int | None) -> int:
    """Returns the number of pages and books that failed."""
    with claimed(output, SURVEY):
        write_atomically(output / SURVEY, b"")
        survey = _Survey(PageInspector(detector, output), output)
        (output / _SPOOL).mkdir(exist_ok=True)
        pipeline = Pipeline(survey.inspector, workers or detector.workers, output / _SPOOL)
        try:
            with closing(pipeline.outcomes(survey.tasks(Shelf(inputs, output)))) as outcomes:
                for task, outcome in outcomes:
                    survey.note(task.book, task.key, outcome)
        finally:
            shutil.rmtree(output / _SPOOL, ignore_errors=True)
            totals = write_views(survey.journals(), output)
    counts = survey.counts
    earlier = f", {counts['earlier']} done before" if counts["earlier"] else ""
    say(f"{counts['new']} pages surveyed{earlier}; {counts['failed']} pages and {counts['bad']} books failed.")
    say(f"Handwritten notes on {totals.pages_with_notes} of {totals.pages} pages. Gallery: {output / GALLERY}")
    return counts["failed"] + counts["bad"]


class _Survey:
    """Decides what is left to do, and notes what comes of it."""

    def __init__(self, inspector: PageInspector, folder: Path) -> None:
        self.inspector, self._folder, self.counts = inspector, folder, Counter[str]()
        self._given: dict[str, None] = {}  # the books' keys, in their order

    def tasks(self, shelf: Shelf) -> Iterator[Task]:
        for book in shelf:
            if (key := digest_of(place_from(self._folder, book.place))) not in self._given:
                self._given[key] = None
                yield from self._open(book, key)

    def _open(self, book: GivenBook, key: str) -> list[Task]:
        """A book that cannot be opened now keeps what is known of it."""
        earlier = Journal.load(self._file(key)) or Journal(book.place, self._link(book.place))
        try:
            description, given = contents_of(book)
        except Exception as error:  # whatever it is, it costs this book only
            earlier.error = cause_of(error, book.place)
            say(f"Error: {earlier.error}")
            self.counts["bad"] += 1
            earlier.save(self._file(key))
            return []
        journal = Journal(
            book.place, earlier.link, description.title, description.identifier, pages=list(map(self._entry, given))
        )
        tasks, patience = {}, Patience()
        for entry, page in zip(journal.pages, given, strict=True):
            outcome = earlier.outcomes.get(entry.key)
            if outcome and self._is_current(outcome, page):
                journal.outcomes[entry.key] = outcome
            else:
                tasks[entry.key] = Task(key, entry.key, page, patience)
        self.counts["earlier"] += len(journal.outcomes)
        journal.save(self._file(key))
        kept = {self._folder / find.crop for outcome in journal.outcomes.values() for find in outcome.finds}
        for crop in set((self._folder / CROPS / key).glob("*")) - kept:
            crop.unlink()
        for task in (task for task in tasks.values() if not task.page.image):
            cause = f"{book.place}: page {task.page.label} has no image with an http or https address"
            self.note(key, task.key, Outcome(error=cause))
        return [task for task in tasks.values() if task.page.image]

    def _entry(self, page: GivenPage) -> JournalPage:
        link = page.image and self._link(page.image)
        link += f"#page={page.scan.number + 1}" if page.scan and page.scan.number is not None else ""
        return JournalPage(digest_of(link or page), page.label, page.identifier, page.image, link)

    def _link(self, place: str) -> str:
        return place if is_url(place) else "./" + quote(os.fsencode(place_from(self._folder, place)))

    def _is_current(self, outcome: Outcome, page: GivenPage) -> bool:
        has_crops = all((self._folder / find.crop).exists() for find in outcome.finds)
        return has_crops and self.inspector.setup.is_current(outcome.stamp, [page.scan.file] if page.scan else [])

    def note(self, book: str, key: str, outcome: Outcome) -> None:
        add_outcome(self._file(book), key, outcome)
        self.counts["failed" if outcome.error else "new"] += 1
        if outcome.error:
            say(f"Error: {outcome.error}")

    def journals(self) -> Iterator[Journal]:
        """Books of earlier calls stay, after those of this one, unless they never had a page."""
        others = sorted(file.stem for file in (self._folder / JOURNALS).glob("*.jsonl") if file.stem not in self._given)
        for key in *self._given, *others:
            if (journal := Journal.load(self._file(key))) and (journal.pages or key in self._given):
                yield journal

    def _file(self, key: str) -> Path:
        return self._folder / JOURNALS / f"{key}.jsonl"
