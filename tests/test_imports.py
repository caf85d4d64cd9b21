import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
OCRD = {"ocrd", "ocrd_models", "ocrd_validators", "page", "run", "report", "export", "cli", "recognize"}
FORBIDDEN = {
    "ocrd_htrmix": {"ocrd_marginalia"},
    "ocrd_htrmix/networks": OCRD | {"engines", "decoding", "training", "foreign", "cv2"},
    "ocrd_htrmix/decoding": OCRD | {"engines", "training", "networks"},
    "ocrd_htrmix/engines": OCRD | {"training", "adapting"},
    "ocrd_htrmix/synthesis": OCRD | {"engines", "training", "torch"},
    "ocrd_htrmix/training": OCRD | {"adapting"},
    "ocrd_marginalia/detection": OCRD | {"training", "synthesis"},
    "ocrd_marginalia/segmentation": OCRD | {"training", "synthesis"},
    "ocrd_marginalia/synthesis": OCRD,
}


def imported_names(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        modules += [node.module] if isinstance(node, ast.ImportFrom) and node.module else []
        yield from (part for module in modules for part in module.split("."))


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_imports_go_one_way(folder):
    found = {(file.name, name) for file in (ROOT / folder).rglob("*.py") for name in imported_names(file)}
    assert found and {(file, name) for file, name in found if name in FORBIDDEN[folder]} == set()
