import os
import shutil
from pathlib import Path

import pytest
from helpers import make_workspace, process, regions_xml
from hypothesis import settings

from ocrd_htrmix.processor import Recognize
from ocrd_marginalia.synthesis.samples import sample_page

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def sample():
    return sample_page(0)


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("SHARED", "../shared")).resolve()
    if not (folder / "data").is_dir():
        pytest.skip("no real data; set SHARED")
    return folder


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(scope="session")
def read_once(tmp_path_factory, sample):
    folder = make_workspace(tmp_path_factory.mktemp("read"), sample.grey, regions_xml(sample.zones, text=False))
    process(folder, Recognize, "IN", "OCR-D-OCR")
    return folder


@pytest.fixture
def read_book(read_once, tmp_path, monkeypatch):
    """The working directory: a workspace with the sample page, read into OCR-D-OCR."""
    monkeypatch.chdir(shutil.copytree(read_once, tmp_path / "book"))
    return tmp_path / "book"
