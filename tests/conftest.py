import os
from pathlib import Path

import pytest
from hypothesis import settings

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
