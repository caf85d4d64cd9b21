"""`marginalia edit`: checks the workspace, serves it on the loopback address, and leaves it in order."""

import errno
import html
import logging
import secrets
import signal
import socket
import tempfile
import threading
import time
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn

from ocrd_htrcore.page.documents import read_head
from ocrd_htrcore.page.metadata import labels_of, steps_in
from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import PARTIAL
from ocrd_htrmix.catalog.finding import AUTO
from ocrd_htrmix.recognizer import Recognizer

from ..book.adapted import ADAPTED_MODEL, base_for
from ..book.book import Book
from ..book.copies import CorrectedCopy, check_target
from .adapting import Adapter
from .guard import Guard
from .pages import check_copy
from .reading import Models
from .routes import make_app
from .summaries import Summaries
from .views import renew_views
from .workspace import EditedBook

_HOST = "127.0.0.1"
_PAUSE = 2.0  # seconds between two looks at the workspace, and without an edit before the next
_WATCH_SHARE, _LONGEST_PAUSE = 0.02, 15.0  # in a large book, looking takes no more than that share of a core
_log = logging.getLogger(__name__)


class Editor:
    """Listens from the start, and answers while `serving`."""

    def __init__(self, book: Book, group: str, port: int, models: Models, finetune_options: Sequence[str] = ()) -> None:
        _check_workspace(book, group)
        self._socket, secret = _listening(port), secrets.token_urlsafe(24)
        self.address = f"http://{_HOST}:{self._socket.getsockname()[1]}/{secret}/"
        renew_views(book)
        self._edited = EditedBook(book, group, models)
        self._edited.follow_mets()
        self._summaries = Summaries(self._edited)
        self._summaries.renew(book.pages)
        self._adapter = Adapter(self._edited, self._summaries, finetune_options)
        app = Guard(make_app(self._edited, self._summaries, self._adapter), secret)
        config = uvicorn.Config(app, log_config=None, access_log=False, lifespan="off", ws="none", proxy_headers=False)
        self._server, self._ending = uvicorn.Server(config), threading.Event()

    @contextmanager
    def serving(self) -> Iterator[None]:
        jobs = self._watch, lambda: self._server.run([self._socket])
        threads = [threading.Thread(target=job, daemon=True) for job in jobs]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._adapter.stop()
            self._ending.set()
            self._server.should_exit = True
            for thread in threads:
                thread.join()
            self._edited.follow_mets()
            renew_views(self._edited.book)

    def _watch(self) -> None:
        """Takes up what other programs change. It gives way to a person who is typing."""
        last_error, pause = "", _PAUSE
        while not self._ending.wait(pause):
            start = time.thread_time()
            try:
                if self._is_quiet():
                    self._edited.follow_mets()
                self._summaries.renew(page for page in list(self._edited.book.pages) if self._is_quiet())
            except (InputError, OSError) as error:
                if str(error) != last_error:
                    _log.warning("%s", last_error := str(error))
            pause = min(max(_PAUSE, (time.thread_time() - start) / _WATCH_SHARE), _LONGEST_PAUSE)

    def _is_quiet(self) -> bool:
        return not self._ending.is_set() and time.monotonic() - self._edited.last_used > _PAUSE


def serve(book: Book, group: str, port: int, model: str | None, language: str | None, device: str, opens: bool) -> None:
    """Until the process is interrupted or told to end."""
    options = ["--base", base] if (base := base_for(model, book.folder)) else []
    editor = Editor(book, group, port, models_for(book, model, language, device), options)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with editor.serving(), tempfile.TemporaryDirectory() as private, suppress(KeyboardInterrupt):
        say(f"Editing {book.folder.resolve()} at {editor.address}")
        say("Each change is saved at once. Ctrl+C ends the editor.")
        if opens:
            _open_in_browser(editor.address, Path(private))
        threading.Event().wait()


def models_for(book: Book, model: str | None, language: str | None, device: str) -> Models:
    """Without `model`, those of the book's last reading if they can be found, and its adapted one."""
    if model:
        return Models(model, language or AUTO, device)
    head = read_head(next(iter(book.pages.values())).reading)
    steps = [] if head is None else [step for step in steps_in(head) if step.get("value") == Recognizer.tool]
    used = [own for step in steps if (own := labels_of(step, "parameters")).get("model") != ADAPTED_MODEL] or [{}]
    try:
        models = Models(used[-1].get("model", AUTO), language or used[-1].get("language", AUTO), device)
    except InputError:
        models = Models(AUTO, language or AUTO, device)
    with suppress(InputError):  # there is none, or its training was stopped
        models.use(book.folder.resolve() / ADAPTED_MODEL)
    return models


def _open_in_browser(address: str, private: Path) -> None:
    """Through a file, since other users can see a browser's command line."""
    file = private / "editor.html"
    file.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(address)}">', encoding="utf-8")
    threading.Thread(target=webbrowser.open, args=[file.as_uri()], daemon=True).start()


def _check_workspace(book: Book, group: str) -> None:
    for folder in filter(Path.is_dir, (book.folder, book.folder / group)):
        try:
            tempfile.NamedTemporaryFile(prefix=".", suffix=PARTIAL, dir=folder).close()
        except OSError as error:
            cause = f"cannot write there: {error.strerror}"
            raise InputError(f"{folder.resolve()}: {cause}; edit a copy, or look at it with 'report'") from None
    check_target(book, group)
    for page, versions in book.pages.items():
        check_copy(CorrectedCopy(book, page, group), versions)


def _listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else "is not open to this user"
        raise InputError(f"port {port}: {cause}; choose another with --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # else each answer waits 40 ms for an ACK
    return listener
