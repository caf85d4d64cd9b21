"""The one way in which we ask a server for something: with limits, time-outs and retries."""

import io
import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import BinaryIO, TypeVar
from urllib.parse import unquote, urlsplit

import requests
import urllib3
from ocrd_utils import config

from .errors import InputError
from .files import is_url

Result = TypeVar("Result")

AT_ONCE = 4  # requests of one command; a library's server has other guests
MAX_DOCUMENT_BYTES = 64 * 2**20  # of a METS, manifest, PAGE or ALTO file
MAX_IMAGE_BYTES = 512 * 2**20
_TIMEOUTS = 10.0, 60.0  # seconds to connect, and of silence after that
_LONGEST_ANSWER = 900  # seconds; else a server that trickles would hold us for ever
_RETRIES = 3
_FIRST_PAUSE = 0.5  # seconds; each further one is twice as long
_LONGEST_PAUSE = 300  # seconds that a server may ask us to wait
_FAILURES_IN_A_ROW = 8  # after which the rest of a book is not asked for
_PASSING = 408, 429, 500, 502, 503, 504  # statuses that may be gone at the next try
_BLOCK = 2**18
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype html|html|head|body)\b", re.I)

_threads = threading.local()
_not_before: dict[str, float] = {}  # by server, on the monotonic clock
_logins: dict[str, tuple[str, str]] = {}  # by server


class Unreachable(InputError):
    """The server failed or did not answer, as opposed to refusing this one address."""


class Refused(InputError):
    """The server answered that it has no such thing for us."""


def without_login(url: str) -> str:
    return re.sub(r"^(\w+://)[^/?#]*@", r"\1", url)


def keep_login(url: str) -> str:
    """Returns the address without its user and password, which then serve for that server and are written nowhere."""
    if login := re.match(r"\w+://([^/?#:]*):?([^/?#]*)@", url):
        _logins[_server_of(url)] = unquote(login[1]), unquote(login[2])
    return without_login(url)


def fetch_document(url: str) -> tuple[bytes, str]:
    """The content, and the address that it came from after redirects."""
    address = fetch_into(stream := io.BytesIO(), url, MAX_DOCUMENT_BYTES)
    return stream.getvalue(), address


def fetch_file(url: str, file: Path, limit: int) -> None:
    """After an error, `file` may hold a part."""
    with file.open("wb") as stream:
        fetch_into(stream, url, limit)


@contextmanager
def named_by_address(file: Path, url: str) -> Iterator[None]:
    """Errors about a download name its address, since the file means nothing to the user."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error).replace(str(file), without_login(url))) from None


def fetch_into(stream: BinaryIO, url: str, limit: int) -> str:
    """Returns the address after redirects. `limit` is in bytes, after any decompression."""
    name, server = without_login(url), _server_of(url)
    if not is_url(url):
        raise InputError(f"{name}: is no http or https address")
    retries = os.environ.get("OCRD_DOWNLOAD_RETRIES", "")  # core's own reader refuses 0
    for attempt in range((int(retries) if retries.isdecimal() else _RETRIES) + 1):
        _wait(_FIRST_PAUSE * 2 ** (attempt - 1) if attempt else 0)
        while (pause := _not_before.get(server, 0) - time.monotonic()) > 0:
            if pause > _LONGEST_PAUSE:
                raise Unreachable(f"{name}: the server asks us to wait {pause:,.0f} s; run again later")
            _wait(pause)
        try:
            with _ask(url) as response:
                if response.status_code == 200:
                    _copy_body(response, stream, name, limit)
                    return without_login(response.url)
                cause = f"the server answers {response.status_code} {response.reason}"
                if response.status_code not in _PASSING:
                    raise Refused(f"{name}: {cause}")
                _not_before[server] = max(_not_before.get(server, 0), time.monotonic() + _asked_pause(response))
        except requests.exceptions.SSLError as error:
            raise Unreachable(f"{name}: no secure connection: {_first_cause(error)}") from None
        except (requests.Timeout, urllib3.exceptions.TimeoutError):
            cause = "the server does not answer in time"
        except (requests.ConnectionError, urllib3.exceptions.ProtocolError, urllib3.exceptions.SSLError) as error:
            cause = f"the connection failed: {_first_cause(error)}"
        except requests.exceptions.InvalidSchema:
            raise InputError(f"{name}: redirects to something that is no http or https address") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError) as error:
            raise InputError(f"{name}: cannot download it: {str(error).replace(url, name)}") from None
    raise Unreachable(f"{name}: {cause}")


@contextmanager
def download_threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """When the block is left, as by Ctrl-C, they do not wait out their pauses."""
    ending = threading.Event()
    pool = ThreadPoolExecutor(count, initializer=setattr, initargs=(_threads, "ending", ending))
    try:
        yield pool
    finally:
        ending.set()
        pool.shutdown(cancel_futures=True)


def _wait(seconds: float) -> None:
    if getattr(_threads, "ending", threading.Event()).wait(seconds):
        raise InputError("interrupted")


def _server_of(url: str) -> str:
    try:
        return "://".join(urlsplit(without_login(url).lower())[:2])
    except ValueError:
        return ""


def _ask(url: str) -> requests.Response:
    # A connection must serve neither two threads nor, after a fork, two processes.
    if getattr(_threads, "process", None) != os.getpid():
        _threads.process, _threads.session = os.getpid(), requests.Session()
        _threads.session.headers["User-Agent"] = "ocrd_marginalia"
        _threads.session.hooks["response"] = [_drop_redirect_body]
    timeout = config.OCRD_DOWNLOAD_TIMEOUT if config.is_set("OCRD_DOWNLOAD_TIMEOUT") else _TIMEOUTS
    return _threads.session.get(url, stream=True, timeout=timeout, auth=_logins.get(_server_of(url)))


def _drop_redirect_body(response: requests.Response, **_: object) -> None:
    """requests would read all of it, however long."""
    if response.is_redirect:
        response.raw.close()


def _copy_body(response: requests.Response, stream: BinaryIO, name: str, limit: int) -> None:
    too_large = InputError(f"{name}: is larger than the limit of {limit / 2**20:,.0f} MiB")
    if (stated := response.headers.get("Content-Length", "")).isdecimal() and int(stated) > limit:
        raise too_large
    stream.seek(0)
    stream.truncate()
    deadline, start = time.monotonic() + _LONGEST_ANSWER, b""
    while block := response.raw.read1(_BLOCK, decode_content=True):
        if len(start) < 1024 and _WEB_PAGE.match(start := start + block[:1024]):
            raise Refused(f"{name}: the server sent a web page instead; it may want a login")
        if stream.tell() + len(block) > limit:
            raise too_large
        if time.monotonic() > deadline:
            raise Unreachable(f"{name}: the answer takes longer than the limit of {_LONGEST_ANSWER} s")
        _wait(0)
        stream.write(block)


def _asked_pause(response: requests.Response) -> float:
    """`Retry-After` is a number of seconds or a date."""
    asked = response.headers.get("Retry-After", "").strip()
    try:
        return int(asked) if asked.isdecimal() else parsedate_to_datetime(asked).timestamp() - time.time()
    except ValueError:
        return 0


def _first_cause(error: BaseException) -> str:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or str(error)


class Patience:
    """Gives up on a book whose server keeps failing, since each of its pages would wait out all retries."""

    def __init__(self) -> None:
        self._failures = 0

    def ask(self, name: str, download: Callable[[], Result]) -> Result:
        if self._failures >= _FAILURES_IN_A_ROW:
            raise Unreachable(f"{name}: not asked for, since the server failed for {_FAILURES_IN_A_ROW} pages in a row")
        try:
            result = download()
        except Unreachable:
            self._failures += 1
            raise
        self._failures = 0
        return result
