"""Keeps other sites and other users of the machine out of the editor."""

import secrets
from collections.abc import Iterable

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BYTES = 2**20  # of a request
_HOSTS = "127.0.0.1", "localhost"
_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "private, no-cache",
}


class Guard:
    """Every address starts with a secret. A cookie would not do, since all ports of a host get to see it."""

    def __init__(self, app: ASGIApp, secret: str) -> None:
        self._app, self._root = app, f"/{secret}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_encoded(_HEADERS.items())]
            await send(message)

        if refusal := self._refusal(scope, Headers(scope=scope)):
            await PlainTextResponse(*refusal)(scope, receive, send_guarded)
        else:
            await self._app({**scope, "root_path": self._root}, receive, send_guarded)

    def _refusal(self, scope: Scope, headers: Headers) -> tuple[str, int] | None:
        host, start = headers.get("host", ""), scope["path"][: len(self._root) + 1]
        if host.partition(":")[0] not in _HOSTS or headers.get("origin", f"http://{host}") != f"http://{host}":
            return "The editor serves its own pages only.", 403
        if not secrets.compare_digest(start.encode(errors="replace"), f"{self._root}/".encode()):
            return "Open the address that 'marginalia edit' has printed. It changes with each start.", 403
        length = headers.get("content-length", "0")
        if "transfer-encoding" in headers or not length.isdigit() or int(length) > MOST_BYTES:
            return f"A request must state its length, of at most {MOST_BYTES} bytes.", 413
        return None


def _encoded(headers: Iterable[tuple[str, str]]) -> list[tuple[bytes, bytes]]:
    return [(name.encode(), value.encode()) for name, value in headers]
