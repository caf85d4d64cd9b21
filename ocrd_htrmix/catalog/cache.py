"""Converts another project's model once, and keeps the result in the user's cache folder."""

import atexit
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from platformdirs import user_cache_path

from ocrd_htrcore.networks.store import DESCRIPTION, StoredModel, read_model
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import atomic_folder

_VERSION = b"2"  # raise it when conversion changes


def converted(source: Path, name: str, files: list[Path]) -> StoredModel:
    digest = hashlib.sha256(_VERSION)
    for file in files:
        digest.update(file.read_bytes())
    folder = _home() / digest.hexdigest()[:20] / name
    if not (folder / DESCRIPTION).exists():
        _convert(source, folder)
    return replace(read_model(folder), origin=source.resolve())


def _home() -> Path:
    home = user_cache_path("htrmix").absolute()
    with suppress(OSError):
        home.mkdir(parents=True, exist_ok=True)
    if not os.access(home, os.W_OK):  # as for an unknown user in Docker
        home = Path(tempfile.mkdtemp())
        atexit.register(shutil.rmtree, home, ignore_errors=True)
    return home


def _convert(source: Path, folder: Path) -> None:
    """In a process of its own, so that the caller holds no TensorFlow and can still fork."""
    try:
        with atomic_folder(folder) as draft:
            command = [sys.executable, "-m", "ocrd_htrmix.catalog.convert", str(source.absolute()), str(draft)]
            done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
            if done.returncode:
                raise InputError(done.stderr.strip().rpartition("\n")[2] or f"model {source}: cannot convert it")
    except OSError:
        if not (folder / DESCRIPTION).exists():  # else another process was quicker
            raise
