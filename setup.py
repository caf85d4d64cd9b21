"""The version comes from ocrd-tool.json, as OCR-D asks; all else is in pyproject.toml."""

import json
from pathlib import Path

from setuptools import setup

setup(version=json.loads(Path(__file__).with_name("ocrd-tool.json").read_text(encoding="utf-8"))["version"])
