"""Makes sure that an output folder is ours to write, and that one command writes it at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import Timeout

from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import PARTIAL
from ocrd_htrcore.workspace.locking import lock_on


@contextmanager
def claimed(output: Path, marker: str) -> Iterator[None]:
    """An empty folder, or an earlier output of the kind that holds the file `marker`."""
    if not (output / marker).exists() and (
        output.is_file() or any(not own.name.endswith((PARTIAL, ".lock")) for own in output.glob("*"))
    ):
        raise InputError(f"{output}: exists and is not empty; choose a new folder")
    output.mkdir(parents=True, exist_ok=True)
    lock = lock_on(output / marker)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        say(f"Waiting for the other run into {output} to end")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
