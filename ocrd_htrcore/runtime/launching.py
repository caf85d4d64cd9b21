"""Starts a command. Importing OCR-D takes most of the time of a single page, so nothing is imported before."""

import gc
from importlib import import_module


def launch(module: str, command: str) -> None:
    """Imports make many objects that stay, and which the collector would go through again and again."""
    gc.disable()
    run = getattr(import_module(module), command)
    gc.freeze()
    gc.enable()
    run()
