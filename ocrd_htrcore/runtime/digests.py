"""Digests by which changed files are told from unchanged ones."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

_BLOCK = 2**20


def digest_of(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:20]


def state_of(files: Iterable[Path]) -> str:
    """Changes whenever one of the files is written or replaced, and costs no reading."""
    return digest_of([_state(file) for file in files])


def content_of(files: Iterable[Path]) -> str:
    return digest_of([_content(file.absolute(), _state(file)) for file in files])


def _state(file: Path) -> tuple[int, ...]:
    try:
        facts = file.stat()
    except OSError:
        return ()
    return facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns, facts.st_ino


@lru_cache(256)  # a PDF or a model serves many pages
def _content(file: Path, state: tuple[int, ...]) -> str:
    digest = hashlib.sha256()
    with suppress(OSError), file.open("rb") as stream:  # whoever needs the file will name the fault
        while block := stream.read(_BLOCK):
            digest.update(block)
    return digest.hexdigest()
