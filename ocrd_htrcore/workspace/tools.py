"""What `ocrd-tool.json` says of this package and its three processors."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from ..runtime.files import read_text

TOOL_FILE = Path(__file__).parents[1] / "ocrd-tool.json"


@cache
def _described() -> dict[str, Any]:
    return json.loads(read_text(TOOL_FILE))


def ocrd_tools() -> dict[str, Any]:
    return _described()["tools"]


def own_version() -> str:
    return _described()["version"]
