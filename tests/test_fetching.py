"""The one fetcher, against a server that misbehaves."""

import gzip
import io
import threading
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from library import LOGIN_PAGE, open_library, reply
from PIL import Image

from ocrd_htrcore.runtime import fetching
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.fetching import Patience, Unreachable, fetch_document, fetch_into, keep_login
from ocrd_htrcore.workspace.mets import Listed


@pytest.fixture
def library():
    with open_library() as own:
        own.put("/a", b"content")
        yield own


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """They pass on a clock of the test's own."""
    waited = []
    monkeypatch.setattr(fetching, "_not_before", {})
    monkeypatch.setattr(fetching, "_logins", {})
    monkeypatch.setattr(fetching, "_wait", lambda seconds: seconds and waited.append(seconds))
    monkeypatch.setattr(fetching, "time", SimpleNamespace(monotonic=lambda: sum(waited), time=time.time))
    return waited


def test_passing_faults_are_tried_again_after_growing_pauses(library, pauses):
    library.answers["/a"] = [reply(503), lambda request: None, reply(200, b"cut short", Content_Length=99)]
    assert fetch_document(f"{library.url}/a")[0] == b"content" and pauses == [0.5, 1, 2]


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_holds_back_every_request_to_that_server(library, pauses, monkeypatch, as_date):
    monkeypatch.setenv("OCRD_DOWNLOAD_RETRIES", "0")
    library.answers["/b"] = [reply(429, Retry_After=formatdate(time.time() + 200, usegmt=True) if as_date else 200)]
    with pytest.raises(Unreachable, match="429"):
        fetch_document(f"{library.url}/b")
    assert fetch_document(f"{library.url}/a") and 150 < sum(pauses) <= 200


@pytest.mark.parametrize(
    ("answer", "message", "requests"),
    [
        (reply(404), "answers 404 Not Found", 1),
        (reply(500), "answers 500", 4),
        (reply(429, Retry_After=86400), "asks us to wait 86,4", 1),
        (reply(200, LOGIN_PAGE), "may want a login", 1),
        (reply(200, Content_Length=2**40), "larger than the limit of 1 MiB", 1),
        (reply(200, b"x" * 2**21, Content_Length=None), "larger than the limit", 1),
        (reply(200, gzip.compress(b"x" * 2**24), Content_Encoding="gzip"), "larger than the limit", 1),
        (reply(302, Location="file:///no/such/file"), "no http or https address", 1),
        (reply(302, Location="/a"), "redirects", 31),
    ],
    ids=range(9),
)
def test_a_bad_answer_is_named_in_one_line(library, answer, message, requests):
    library.answers["/a"] = [answer] * 40
    with pytest.raises(InputError, match=f"^{library.url}/a: .*{message}.*$"):
        fetch_into(stream := io.BytesIO(), f"{library.url}/a", 2**20)
    assert len(library.asked) == requests and stream.tell() <= 2**20


def test_a_silent_server_times_out_and_a_redirects_body_is_not_waited_for(library, monkeypatch):
    monkeypatch.setenv("OCRD_DOWNLOAD_RETRIES", "0")
    over = threading.Event()
    library.answers["/b"] = [lambda request: reply(302, Location="/a", Content_Length=2**40)(request) or over.wait()]
    assert fetch_document(f"{library.url}/b") == (b"content", f"{library.url}/a")
    monkeypatch.setenv("OCRD_DOWNLOAD_TIMEOUT", "0.05")
    library.answers["/b"] = [lambda request: over.wait()]
    with pytest.raises(Unreachable, match="does not answer in time"):
        fetch_document(f"{library.url}/b")
    over.set()


def test_a_login_serves_only_its_own_server(library):
    with open_library() as other:
        library.answers["/b"] = [reply(302, Location=other.put("/a", b"content"))]
        assert keep_login(library.url.replace("//", "//me:secret@")) == library.url
        fetch_document(f"{library.url}/b")
        fetch_document(f"{other.url}/a")
    assert library.headers[0]["Authorization"] and not any(own["Authorization"] for own in other.headers)


def test_a_server_that_keeps_failing_is_given_up(library):
    library.answers["/a"], patience = [reply(503)] * 200, Patience()
    for _ in range(30):
        with pytest.raises(Unreachable) as error:
            patience.ask("page", lambda: fetch_document(f"{library.url}/a"))
    assert "not asked for" in str(error.value) and len(library.asked) == 8 * 4


def test_a_download_that_is_no_image_is_not_kept(library, tmp_path):
    file = Listed("a", "IMG", "image/jpeg", tmp_path / "a.jpg", f"{library.url}/a")
    with pytest.raises(InputError, match=f"^{library.url}/a: not an image"):
        file.fetch()
    assert not list(tmp_path.iterdir())
    library.put("/a", Image.new("L", (9, 9)))
    assert Image.open(file.fetch()).size == (9, 9)
