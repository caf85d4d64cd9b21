"""Reading text, and writing files and folders so that a kill never leaves half of one."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .errors import InputError


def read_text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{file}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None


@contextmanager
def atomic_file(file: Path) -> Iterator[BinaryIO]:
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{file.name}.partial")  # the next attempt replaces what a kill leaves here
    try:
        with partial.open("wb") as stream:
            yield stream
        partial.replace(file)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(file)) from None
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def atomic_folder(folder: Path) -> Iterator[Path]:
    """Yields a draft that then becomes `folder`, which must be absent or empty."""
    parent = folder.absolute().parent
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", suffix=".partial", dir=parent) as scratch:
        (draft := Path(scratch, folder.resolve().name)).mkdir()
        yield draft
        draft.rename(folder.resolve())


def write_atomically(file: Path, content: bytes) -> None:
    with atomic_file(file) as stream:
        stream.write(content)
