"""Importing torchvision takes a third of the time if it leaves out torch's compiler, of which it wants one function."""

import importlib
import sys
from types import SimpleNamespace
from typing import Any

_COMPILER = "torch._dynamo.utils"


def import_torchvision() -> None:
    importlib.import_module("torch")
    if _COMPILER in sys.modules:
        return
    sys.modules[_COMPILER] = SimpleNamespace(is_compile_supported=_is_compile_supported)  # type: ignore[assignment]
    try:
        importlib.import_module("torchvision")
    finally:
        del sys.modules[_COMPILER]


def _is_compile_supported(device_type: str) -> Any:
    return importlib.import_module(_COMPILER).is_compile_supported(device_type)
