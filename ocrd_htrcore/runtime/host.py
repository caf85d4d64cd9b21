"""Keeps the libraries that we import from changing the process that uses our API."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image

# By OpenCV, threadpoolctl and torch, and by us for ONNX Runtime.
_SET_ON_IMPORT = "LD_LIBRARY_PATH", "KMP_DUPLICATE_LIB_OK", "TORCHINDUCTOR_CACHE_DIR", "ORT_DISABLE_TELEMETRY"


@contextmanager
def keeping_host_settings() -> Iterator[None]:
    """Importing OCR-D also lifts Pillow's guard against decompression bombs."""
    limit, variables = Image.MAX_IMAGE_PIXELS, {name: os.environ.get(name) for name in _SET_ON_IMPORT}
    try:
        yield
    finally:
        Image.MAX_IMAGE_PIXELS = limit
        for name, value in variables.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
