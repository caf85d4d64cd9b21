"""The Processing Server knows only the tools in core's `ocrd-all-tool.json`."""

import json
from importlib.resources import files
from pathlib import Path

from ocrd_htrcore.runtime.files import read_text, write_atomically
from ocrd_htrcore.workspace.tools import ocrd_tools


def register_tools() -> Path:
    """Merge ours into that file, and return its path."""
    registry = Path(str(files("ocrd") / "ocrd-all-tool.json"))
    known = json.loads(read_text(registry)) if registry.exists() else {}
    write_atomically(registry, json.dumps(known | ocrd_tools(), indent=1).encode())
    return registry
