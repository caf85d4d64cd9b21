"""The descriptions of our three processors."""

import json
from pathlib import Path
from typing import Any

from ..runtime.files import read_text

TOOL_FILE = Path(__file__).parents[1] / "ocrd-tool.json"


def ocrd_tools() -> dict[str, Any]:
    return json.loads(read_text(TOOL_FILE))["tools"]
