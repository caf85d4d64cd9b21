"""Keeps the workers busy: the next scans are downloaded while they look at the present ones."""

import itertools
import secrets
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ocrd_htrcore.runtime.console import progress_bar
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.faults import cause_of
from ocrd_htrcore.runtime.fetching import AT_ONCE, Patience, download_threads, named_by_address
from ocrd_htrcore.runtime.hardware import core_count
from ocrd_htrcore.runtime.workers import forked

from ..sources.scans import ScanFile
from .downloads import download_scan
from .finds import CROPS, Outcome
from .inspection import PageInspector
from .pages import GivenPage

_AHEAD = 4  # pages in hand for each worker and each connection


@dataclass(frozen=True)
class Task:
    """A page that has yet to be looked at."""

    book: str  # the key of its journal
    key: str
    page: GivenPage
    patience: Patience  # that of its book


class Pipeline:
    """Holds a bounded number of pages, however many there are. A download lies in `spool` until it has been seen."""

    def __init__(self, inspector: PageInspector, workers: int, spool: Path) -> None:
        self._inspector, self._workers, self._spool = inspector, workers, spool
        self._connections = threading.Semaphore(AT_ONCE)

    def outcomes(self, tasks: Iterator[Task]) -> Generator[tuple[Task, Outcome], None, None]:
        """If a worker is killed, the pages in hand are done one by one, so that only the guilty one fails."""
        while lost := (yield from self._until_killed(tasks, self._workers, _AHEAD * (self._workers + AT_ONCE))):
            suspects = iter(lost)
            while guilty := (yield from self._until_killed(suspects, 1, 1)):
                error = f"{guilty[0].page.image}: its worker was killed, perhaps for lack of memory"
                yield guilty[0], Outcome(error=error)

    def _until_killed(
        self, tasks: Iterator[Task], workers: int, ahead: int
    ) -> Generator[tuple[Task, Outcome], None, list[Task]]:
        """Returns the tasks that were in hand when a worker was killed."""
        if (first := next(tasks, None)) is None:
            return []
        tasks, pending = itertools.chain([first], tasks), deque[tuple[Task, "Future[Outcome]"]]()
        with forked(self._work, workers, 1 if "torch" in sys.modules else max(1, core_count() // workers)) as submit:
            prepared = [submit(0) for _ in range(workers)]  # this forks them, before any thread is started
            with download_threads(ahead) as threads, progress_bar("surveying pages", None) as advance:
                while True:
                    more = itertools.islice(tasks, ahead - len(pending))
                    pending.extend((task, threads.submit(self._outcome, task, submit)) for task in more)
                    if not pending:
                        return []
                    try:
                        prepared[0].result()
                        outcome = pending[0][1].result()
                    except BrokenProcessPool:
                        if ahead == 1 and prepared[0].exception():
                            raise InputError(
                                "a worker was killed as it loaded the model, perhaps for lack of memory"
                            ) from None
                        return [task for task, _ in pending]
                    yield pending.popleft()[0], outcome
                    advance()

    def _work(self, arguments: Any) -> Outcome | None:
        """In a worker. Without arguments it only loads the model."""
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # its parent ends it
        self._inspector.detector.prepare()
        return self._inspector(*arguments) if arguments else None

    def _outcome(self, task: Task, submit: Callable[[Any], "Future[Any]"]) -> Outcome:
        """In a thread of the parent."""
        page, file, address = task.page, self._spool / secrets.token_hex(8), ""
        try:
            if not page.scan:
                with self._connections:
                    address = task.patience.ask(page.image, partial(download_scan, page, file))
            with named_by_address(file, address) if address else nullcontext():
                return submit((page.scan or ScanFile(file), bool(address), f"{CROPS}/{task.book}/{task.key}")).result()
        except BrokenProcessPool:
            raise
        except Exception as error:  # whatever it is, it costs this page only
            return Outcome(error=cause_of(error, page.image))
        finally:
            file.unlink(missing_ok=True)
