"""Reading text, and writing files and folders so that a kill never leaves half of one."""

import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote

from .errors import InputError

PARTIAL = ".partial"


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
    partial = file.with_name(f".{secrets.token_hex(8)}{PARTIAL}")  # of its own, since others may write the same file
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
    with tempfile.TemporaryDirectory(prefix=".", suffix=PARTIAL, dir=parent) as scratch:
        (draft := Path(scratch, folder.resolve().name)).mkdir()
        yield draft
        draft.rename(folder.resolve())


def write_atomically(file: Path, content: bytes) -> None:
    with atomic_file(file) as stream:
        stream.write(content)


def files_in(folder: Path) -> list[Path]:
    return sorted(filter(Path.is_file, folder.glob("*")))


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def spellings_of(name: str) -> list[str]:
    """The paths that a reference to a local file may mean: as it stands, as a URL, or as Windows writes it."""
    path = re.sub("^file:(//localhost|//)?", "", name)
    return list(dict.fromkeys([name, path, unquote(path), path.replace("\\", "/")]))


def copy_atomically(source: Path, target: Path) -> None:
    """The copy keeps the time of the last change."""
    with source.open("rb") as stream, atomic_file(target) as copy:
        shutil.copyfileobj(stream, copy)
    os.utime(target, ns=(source.stat().st_atime_ns, source.stat().st_mtime_ns))


def walk(folder: Path, enter: Callable[[Path], bool] = lambda folder: True) -> Iterator[Path]:
    """The files at any depth, without hidden ones. Links to folders are followed, but no folder is visited twice."""
    visited = set()

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot list the folder: {error.strerror}")

    for place, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        visited.add(os.path.realpath(place))
        inner = [Path(place, name) for name in sorted(folders) if not name.startswith(".")]
        # A link that leads back up would bring in what lies beside the folder.
        inner = [own for own in inner if own.resolve() not in folder.resolve().parents]
        fresh = {os.path.realpath(own): own for own in sorted(inner, key=lambda own: not own.is_symlink())}
        folders[:] = sorted(own.name for real, own in fresh.items() if real not in visited and enter(own))
        visited.update(fresh)
        yield from (Path(place, name) for name in sorted(files) if not name.startswith("."))
